#include "schema/framing.hpp"

#include <cstring>

namespace arbiter::wire {

template <class Root>
void MessageReader<Root>::feed(std::span<const uint8_t> bytes) {
  stream_.erase(stream_.begin(), stream_.begin() + static_cast<ptrdiff_t>(read_));
  read_ = 0;
  stream_.insert(stream_.end(), bytes.begin(), bytes.end());
}

template <class Root>
const Root* MessageReader<Root>::next() {
  constexpr size_t kPrefixBytes = sizeof(uint32_t);
  constexpr size_t kAlignment = sizeof(uint64_t);
  const size_t available = stream_.size() - read_;
  if (available < kPrefixBytes) return nullptr;

  const uint8_t* start = stream_.data() + read_;
  uint32_t size = 0;
  std::memcpy(&size, start, kPrefixBytes);
  if (size > max_message_bytes_) {
    throw ProtocolError(Reason::oversized, "a message of " + std::to_string(size) +
                                               " bytes is over the limit of " +
                                               std::to_string(max_message_bytes_));
  }
  const size_t total = kPrefixBytes + size;
  if (available < total) return nullptr;

  if (read_ % kAlignment != 0) {
    aligned_.assign(start, start + total);
    start = aligned_.data();
  }
  read_ += total;

  // A table takes at least 4 bytes, so an honest message cannot hold more than this.
  const auto max_tables = static_cast<flatbuffers::uoffset_t>(total / 4);
  flatbuffers::Verifier verifier(start, total, /*max_depth=*/16, max_tables);
  if (!verifier.VerifySizePrefixedBuffer<Root>(nullptr)) {
    throw ProtocolError(Reason::malformed, "a message is not a valid FlatBuffer");
  }
  const Root* root = flatbuffers::GetSizePrefixedRoot<Root>(start);
  if (root->message() == nullptr) throw ProtocolError(Reason::malformed, "a message is empty");
  return root;
}

template class MessageReader<ToServer>;
template class MessageReader<ToClient>;

void flush(flatbuffers::FlatBufferBuilder& builder, Bytes& out) {
  out.insert(out.end(), builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize());
  builder.Clear();
}

}  // namespace arbiter::wire
