#pragma once

#include <functional>
#include <memory>

#include "host/host.hpp"
#include "net/site.hpp"

namespace arbiter::net {

/// Lists are divided by commas or blanks.
struct PortSettings {
  /// PEM files: the certificate with its chain, and its key. With them, only probes are served in the clear.
  std::string tls_certificate, tls_key;
  /// The origins that may open a WebSocket, besides the server's own host: "https://example.com", or "*".
  std::string allowed_origins;
  /// Addresses and networks that the limit for one address does not apply to.
  std::string exempt_addresses = "127.0.0.1,::1";
  /// The addresses that may name the real client. By default, the private ones.
  std::string trusted_proxies = "127.0.0.1,::1,10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,fc00::/7";
  std::shared_ptr<Site> site = std::make_shared<Site>();
  /// It admits the rules' process, and nobody else.
  bool rules_port = false;
};

struct Page {
  std::string content_type;
  std::string body;
  uint16_t status = 200;
  /// In place of the body, so that a thousand slow downloads do not hold a thousand copies.
  std::string_view shared_body;
  std::shared_ptr<const void> owner;  // Of that, unless it is built in.
  std::string_view gzipped_body;      // The same compressed, if the build has done that.
};

enum class Access : uint8_t {
  /// For anyone: even in the clear where the port has TLS, and even when it is full.
  probe,
  /// With a join secret, only for the bearer of a monitor's token.
  monitor,
};

/// The answer to an HTTP GET, which is made on a network thread.
struct Route {
  std::string path;
  Access access = Access::monitor;
  std::function<Page()> answer;
};

/// One port for raw TCP, WebSocket and HTTP, with or without TLS, told apart by their first bytes.
class Listener {
 public:
  /// Takes the port, so that a server fails before it has touched a file. Throws std::invalid_argument for
  /// a bad address or setting, and std::runtime_error if the port cannot be had.
  Listener(const std::string& address, const PortSettings& settings, uint32_t threads);
  /// Stops first. No link may outlive its listener.
  ~Listener();

  /// Serves game clients, the viewer and the routes. The host must last until the listener has stopped.
  void start(host::Host& host, std::vector<Route> routes);
  /// Gives the links that were closed up to a second to deliver their Goodbyes, then drops everything.
  void stop();

  /// HOST:PORT, with the port that was really taken.
  std::string address() const;
  /// Where a browser on this machine finds the pages.
  std::string url() const;
  /// How many are open, of every kind.
  uint32_t sockets() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace arbiter::net
