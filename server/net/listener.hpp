#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "host/link.hpp"

namespace arbiter::net {

struct Page {
  std::string content_type;
  std::string body;
};

/// What a port serves. The functions are called on the network's threads.
struct Service {
  /// A game client has connected, over raw TCP or WebSocket.
  std::function<std::unique_ptr<host::Receiver>(std::weak_ptr<host::Link>)> accept;
  /// The answer to an HTTP GET. The path is as the client wrote it, less the query.
  std::function<std::optional<Page>(std::string_view path)> page;

  host::Time handshake_timeout{};  // From connecting to the hello, or to the end of an HTTP request.
  uint32_t max_sockets = 0;        // Any more are closed unread.
};

/// One port for raw TCP, WebSocket and HTTP, told apart by their first bytes.
class Listener {
 public:
  /// Takes the port, so that a server fails before it has touched a file. Throws std::invalid_argument for
  /// what is not HOST:PORT, and std::runtime_error if the port cannot be had.
  Listener(const std::string& address, uint32_t threads);
  /// Stops first. No link may outlive its listener.
  ~Listener();

  void start(Service service);
  /// Gives the links that were closed up to a second to deliver their last words, then drops everything.
  void stop();

  /// HOST:PORT, with the port that was really taken.
  std::string address() const;
  /// Where a browser on this machine finds the pages.
  std::string url() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace arbiter::net
