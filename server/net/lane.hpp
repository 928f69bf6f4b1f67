#pragma once

#include <atomic>
#include <boost/asio/basic_waitable_timer.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <mutex>
#include <thread>

#include "net/clock.hpp"
#include "net/listener.hpp"

namespace arbiter::net {

namespace asio = boost::asio;
using ErrorCode = boost::system::error_code;
using Socket = asio::basic_stream_socket<asio::ip::tcp, asio::io_context::executor_type>;
using Timer = asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, asio::io_context::executor_type>;

class Connection;

/// Counts its holder for as long as it is held.
struct Uncount {
  void operator()(std::atomic<uint32_t>* count) const { --*count; }
};
using Ticket = std::unique_ptr<std::atomic<uint32_t>, Uncount>;

inline Ticket take_ticket(std::atomic<uint32_t>& count) {
  ++count;
  return Ticket(&count);
}

/// What the lanes of one listener share.
struct Port {
  Service service;
  std::atomic<uint32_t> sockets = 0;
  std::atomic<uint32_t> closing = 0;  // Links that were closed, and whose sockets are still open.
};

/// One network thread. A socket stays on its lane, so its handlers need no locks.
class Lane {
 public:
  explicit Lane(Port& port) : port_(port) {}

  void start();
  void stop();

  /// From any thread. All that is asked before the lane wakes costs one wake-up, not one each.
  void flush_soon(std::shared_ptr<Connection> connection);

  Port& port() { return port_; }
  asio::io_context& context() { return context_; }

 private:
  void flush();

  Port& port_;
  asio::io_context context_{1};
  std::mutex mutex_;
  std::vector<std::shared_ptr<Connection>> waiting_, flushing_;  // Each connection at most once.
  std::thread thread_;
};

/// A socket that has just been accepted.
struct Arrival {
  Lane& lane;
  Socket socket;
  Ticket ticket;
  Clock::time_point deadline;  // Of the handshake.
};

}  // namespace arbiter::net
