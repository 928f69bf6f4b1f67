#include "net/connection.hpp"

namespace arbiter::net {
namespace {

/// Closing a socket that still has bytes to read resets it, and the client may then lose the reason.
/// So a closed link waits this long for the client to hang up.
constexpr std::chrono::seconds kLinger{5};

}  // namespace

Connection::Connection(Arrival& arrival)
    : lane_(arrival.lane),
      ticket_(std::move(arrival.ticket)),
      timer_(arrival.lane.context().get_executor(), arrival.deadline) {}

void Connection::send(std::span<const host::Packet> packets) {
  std::unique_lock lock(mutex_);
  if (closing_ || dropped_) return;
  for (const host::Packet& packet : packets) {
    queued_bytes_ += packet->size();
    queue_.push_back(packet);
  }
  ask_for_flush(lock);
}

void Connection::close() {
  std::unique_lock lock(mutex_);
  if (closing_ || dropped_) return;
  closing_ = take_ticket(lane_.port().closing);
  ask_for_flush(lock);
}

void Connection::ask_for_flush(std::unique_lock<std::mutex>& lock) {
  if (std::exchange(flush_asked_, true)) return;
  lock.unlock();
  lane_.flush_soon(shared_from_this());
}

void Connection::start(std::span<const uint8_t> first_bytes) {
  receiver_ = lane_.port().service.accept(weak_from_this());
  timer_.async_wait([self = shared_from_this()](ErrorCode cancelled) {
    if (!cancelled && self->receiver_) self->receiver_->end_handshake();
  });
  receiver_->receive(first_bytes, now());
  read_some(asio::buffer(incoming_));
}

void Connection::on_read(ErrorCode error, size_t bytes) {
  if (error) return drop();
  if (receiver_) receiver_->receive({incoming_.data(), bytes}, now());
  read_some(asio::buffer(incoming_));
}

void Connection::flush() {
  std::unique_lock lock(mutex_);
  flush_asked_ = false;
  if (dropped_) return;
  const bool closing = closing_ != nullptr;
  const bool busy = !writing_.empty();
  if (!busy) writing_.swap(queue_);
  lock.unlock();

  if (closing) linger();
  if (busy) return;
  if (!writing_.empty()) {
    buffers_.clear();
    for (const host::Packet& packet : writing_) buffers_.emplace_back(packet->data(), packet->size());
    write_all(buffers_);
  } else if (closing && !std::exchange(finished_, true)) {
    finish_writing();
  }
}

void Connection::on_written(ErrorCode error) {
  // The client's last words may still be unread, so it is left to the reader to drop the connection.
  if (error) return close();
  queued_bytes_ -= asio::buffer_size(buffers_);
  writing_.clear();
  flush();
}

void Connection::linger() {
  if (std::exchange(lingering_, true)) return;
  timer_.expires_after(kLinger);
  timer_.async_wait([self = shared_from_this()](ErrorCode cancelled) {
    if (!cancelled) self->drop();
  });
}

void Connection::drop() {
  ErrorCode ignored;
  std::ignore = socket().close(ignored);
  timer_.cancel();
  receiver_.reset();
  ticket_.reset();
  const std::lock_guard lock(mutex_);
  dropped_ = true;
  queue_.clear();
  closing_.reset();
}

}  // namespace arbiter::net
