#pragma once
// A byte stream of size-prefixed FlatBuffers, both ways.

#include <cstdint>
#include <span>
#include <stdexcept>
#include <vector>

#include "schema/protocol_generated.h"

namespace arbiter::wire {

inline constexpr uint32_t kProtocolVersion = 1;

using Bytes = std::vector<uint8_t>;

/// The other end broke the protocol, and the connection must close.
class ProtocolError : public std::runtime_error {
 public:
  ProtocolError(Reason reason, const std::string& text) : std::runtime_error(text), reason_(reason) {}
  Reason reason() const { return reason_; }

 private:
  Reason reason_;
};

/// Cuts a stream into messages, however it was split on its way. If next() is called until it returns null
/// after each feed(), it never holds more than one message and one feed.
template <class Root>
class MessageReader {
 public:
  explicit MessageReader(uint32_t max_message_bytes) : max_message_bytes_(max_message_bytes) {}

  /// For the messages that are still to be read.
  void limit(uint32_t max_message_bytes) { max_message_bytes_ = max_message_bytes; }

  void feed(std::span<const uint8_t> bytes);
  /// The next whole message, verified and with its union's value present, or null. It lasts until the next
  /// call of either function. Its enums, floats and text are still unchecked. Throws ProtocolError.
  const Root* next();

 private:
  uint32_t max_message_bytes_;
  Bytes stream_;
  size_t read_ = 0;
  Bytes aligned_;
};

extern template class MessageReader<ToServer>;
extern template class MessageReader<ToClient>;

/// Appends the builder's finished buffer to `out`, and clears the builder.
void flush(flatbuffers::FlatBufferBuilder& builder, Bytes& out);

/// Each finishes a message, appends it to `out`, and clears the builder for the next.
template <class Table>
void write_to_server(flatbuffers::FlatBufferBuilder& builder, flatbuffers::Offset<Table> message,
                     Bytes& out) {
  static_assert(ClientMessageTraits<Table>::enum_value != ClientMessage::NONE);
  builder.FinishSizePrefixed(
      CreateToServer(builder, ClientMessageTraits<Table>::enum_value, message.Union()));
  flush(builder, out);
}

template <class Table>
void write_to_client(flatbuffers::FlatBufferBuilder& builder, flatbuffers::Offset<Table> message,
                     Bytes& out) {
  static_assert(ServerMessageTraits<Table>::enum_value != ServerMessage::NONE);
  builder.FinishSizePrefixed(
      CreateToClient(builder, ServerMessageTraits<Table>::enum_value, message.Union()));
  flush(builder, out);
}

}  // namespace arbiter::wire
