#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <type_traits>
#include <vector>

namespace arbiter {

/// Bytes that are only appended to, in chunks, so that growing never copies them. It takes fields as an
/// ArchiveWriter does.
class ByteLog {
 public:
  static constexpr size_t kChunkBytes = 32 << 10;

  template <class... Fields>
  void operator()(const Fields&... fields) {
    constexpr size_t kBytes = (sizeof(Fields) + ...);
    static_assert((std::is_trivially_copyable_v<Fields> && ...) && kBytes <= kChunkBytes);
    if (free_ < kBytes) [[unlikely]]
      start_chunk();
    std::byte* at = next_;
    next_ += kBytes, free_ -= kBytes, size_ += kBytes;
    ((std::memcpy(at, &fields, sizeof(Fields)), at += sizeof(Fields)), ...);
  }

  size_t size() const { return size_; }
  /// About how much it can take without a page fault.
  size_t spare_bytes() const { return spare_.size() * kChunkBytes; }
  /// Takes the page faults of at least so many bytes now.
  void add_spare(size_t bytes) {
    for (size_t added = 0; added < bytes; added += kChunkBytes)
      spare_.push_back(std::make_unique<std::byte[]>(kChunkBytes));
  }

  /// All of it in one array. It must not be appended to again.
  std::vector<std::byte> take() {
    std::vector<std::byte> all;
    all.reserve(size_);
    if (!chunks_.empty()) chunks_.back().size -= free_;
    for (Chunk& chunk : chunks_) {
      all.insert(all.end(), chunk.bytes.get(), chunk.bytes.get() + chunk.size);
      chunk.bytes.reset();
    }
    *this = {};
    return all;
  }

 private:
  struct Chunk {
    std::unique_ptr<std::byte[]> bytes;
    size_t size = kChunkBytes;
  };

  void start_chunk() {
    if (!chunks_.empty()) chunks_.back().size -= free_;
    if (spare_.empty()) spare_.push_back(std::make_unique_for_overwrite<std::byte[]>(kChunkBytes));
    chunks_.push_back({std::move(spare_.back())});
    spare_.pop_back();
    next_ = chunks_.back().bytes.get();
    free_ = kChunkBytes;
  }

  std::vector<Chunk> chunks_;
  std::vector<std::unique_ptr<std::byte[]>> spare_;
  std::byte* next_ = nullptr;
  size_t free_ = 0, size_ = 0;
};

}  // namespace arbiter
