// Raw TCP, and telling it from HTTP.

#include <algorithm>
#include <boost/asio/read.hpp>
#include <boost/asio/write.hpp>

#include "net/connection.hpp"

namespace arbiter::net {
namespace {

class TcpConnection final : public Connection {
 public:
  explicit TcpConnection(Arrival& arrival) : Connection(arrival), socket_(std::move(arrival.socket)) {}

 private:
  void read_some(asio::mutable_buffer buffer) override {
    socket_.async_read_some(
        buffer, [this, alive = shared_from_this()](ErrorCode error, size_t bytes) { on_read(error, bytes); });
  }

  void write_all(asio::const_buffer buffer) override {
    asio::async_write(socket_, buffer,
                      [this, alive = shared_from_this()](ErrorCode error, size_t) { on_written(error); });
  }

  void finish_writing() override {
    ErrorCode ignored;
    std::ignore = socket_.shutdown(Socket::shutdown_send, ignored);
  }

  Socket& socket() override { return socket_; }

  Socket socket_;
};

/// A socket whose protocol is not yet known.
struct Stranger {
  explicit Stranger(Arrival from)
      : arrival(std::move(from)), timer(arrival.socket.get_executor(), arrival.deadline) {}

  /// An HTTP method starts with three capitals. As the size of a message they would be over 4 MiB.
  bool speaks_http() const {
    return std::ranges::all_of(first_bytes, [](uint8_t byte) { return byte >= 'A' && byte <= 'Z'; });
  }

  Arrival arrival;
  Timer timer;
  std::array<uint8_t, 3> first_bytes{};
};

}  // namespace

void serve_socket(Arrival arrival) {
  const auto stranger = std::make_shared<Stranger>(std::move(arrival));
  stranger->timer.async_wait([stranger](ErrorCode cancelled) {
    ErrorCode ignored;
    if (!cancelled) std::ignore = stranger->arrival.socket.cancel(ignored);
  });
  const auto on_read = [stranger](ErrorCode error, size_t bytes) {
    stranger->timer.cancel();
    if (!error && stranger->speaks_http()) {
      serve_http(std::move(stranger->arrival), stranger->first_bytes);
    } else {  // Even one that is out of time, which is then told so.
      std::make_shared<TcpConnection>(stranger->arrival)->start({stranger->first_bytes.data(), bytes});
    }
  };
  asio::async_read(stranger->arrival.socket, asio::buffer(stranger->first_bytes), on_read);
}

}  // namespace arbiter::net
