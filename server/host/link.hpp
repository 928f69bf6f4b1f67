#pragma once
// Where the host meets a network, real or fake. A connection is a stream of bytes each way.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace arbiter::host {

/// A moment on a clock that never goes back. The host is told the time, and never reads it.
using Time = std::chrono::nanoseconds;

/// Whole messages. Many clients may be sent the same packet.
using Packet = std::shared_ptr<const std::vector<uint8_t>>;

/// The way to one client. Any thread may call these, and none of them waits.
class Link {
 public:
  virtual ~Link() = default;

  /// The packets go out in one write.
  virtual void send(std::span<const Packet> packets) = 0;
  /// Ends the connection once what was sent has gone out.
  virtual void close() = 0;
  /// What was sent, and the operating system has not yet taken.
  virtual size_t queued_bytes() const = 0;
};

/// The way from one client, for one thread at a time. Destroying it says that the connection is gone.
class Receiver {
 public:
  virtual ~Receiver() = default;

  /// The next bytes of the stream, split anywhere.
  virtual void receive(std::span<const uint8_t> bytes, Time now) = 0;
  /// Sends the client away, unless it has said hello.
  virtual void end_handshake() = 0;
};

}  // namespace arbiter::host
