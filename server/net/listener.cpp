#include "net/listener.hpp"

#include <charconv>
#include <deque>
#include <sstream>

#include "net/connection.hpp"

namespace arbiter::net {
namespace {

using namespace std::chrono_literals;
using Endpoint = asio::ip::tcp::endpoint;
using Acceptor = asio::basic_socket_acceptor<asio::ip::tcp, asio::io_context::executor_type>;

/// Out of descriptors, accept() would fail again at once.
constexpr auto kPauseAfterFailedAccept = 50ms;
constexpr auto kLastWordsTime = 1s;

Endpoint resolve(asio::io_context& context, const std::string& address) {
  const size_t colon = address.rfind(':');
  const char* const end = address.data() + address.size();
  uint16_t port = 0;
  const std::from_chars_result parsed = std::from_chars(address.data() + (colon + 1), end, port);
  if (colon == std::string::npos || colon == 0 || parsed.ec != std::errc{} || parsed.ptr != end) {
    throw std::invalid_argument("cannot listen on '" + address +
                                "': expected HOST:PORT with a port up to 65535, such as 127.0.0.1:7777");
  }
  std::string host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);

  ErrorCode error;
  const auto found = asio::ip::tcp::resolver(context).resolve(host, "0", {}, error);
  if (error) throw std::invalid_argument("cannot listen on '" + address + "': " + error.message());
  return {found.begin()->endpoint().address(), port};
}

std::string text_of(const Endpoint& endpoint) { return (std::ostringstream() << endpoint).str(); }

}  // namespace

struct Listener::State {
  void accept() {
    Lane& lane = lanes[accepted++ % lanes.size()];
    acceptor->async_accept(lane.context(), [this, &lane](ErrorCode error, Socket socket) {
      if (error) {
        pause->expires_after(kPauseAfterFailedAccept);
        return pause->async_wait([this](ErrorCode) { accept(); });
      }
      if (port.sockets < port.service.max_sockets) admit(lane, std::move(socket));
      accept();
    });
  }

  void admit(Lane& lane, Socket socket) {
    ErrorCode ignored;  // A socket that is already dead fails its first read.
    std::ignore = socket.set_option(asio::ip::tcp::no_delay(true), ignored);
    std::ignore = socket.set_option(Socket::keep_alive(true), ignored);
    Arrival arrival{lane, std::move(socket), take_ticket(port.sockets),
                    Clock::now() + port.service.handshake_timeout};
    asio::post(lane.context(), [moved = std::move(arrival)]() mutable { serve_socket(std::move(moved)); });
  }

  Port port;
  std::deque<Lane> lanes;
  std::optional<Acceptor> acceptor;
  std::optional<Timer> pause;
  Endpoint endpoint;
  size_t accepted = 0;
};

Listener::Listener(const std::string& address, uint32_t threads) : state_(std::make_unique<State>()) {
  for (uint32_t i = 0; i < threads; ++i) state_->lanes.emplace_back(state_->port);
  asio::io_context& context = state_->lanes.front().context();
  const Endpoint wanted = resolve(context, address);
  try {
    state_->endpoint = state_->acceptor.emplace(context.get_executor(), wanted).local_endpoint();
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error("cannot listen on " + address + ": " + error.code().message());
  }
  state_->pause.emplace(context.get_executor());
}

Listener::~Listener() {
  stop();
  state_->pause.reset();
  state_->acceptor.reset();
  // The first lane's pending accept holds a socket of another lane, so the first must go first.
  while (!state_->lanes.empty()) state_->lanes.pop_front();
}

void Listener::start(Service service) {
  state_->port.service = std::move(service);
  state_->accept();
  for (Lane& lane : state_->lanes) lane.start();
}

void Listener::stop() {
  const auto deadline = Clock::now() + kLastWordsTime;
  while (state_->port.closing > 0 && !state_->lanes.front().context().stopped() && Clock::now() < deadline) {
    std::this_thread::sleep_for(1ms);
  }
  for (Lane& lane : state_->lanes) lane.stop();
}

std::string Listener::address() const { return text_of(state_->endpoint); }

std::string Listener::url() const {
  const Endpoint& endpoint = state_->endpoint;
  const bool any = endpoint.address().is_unspecified();
  return "http://" + (any ? "localhost:" + std::to_string(endpoint.port()) : text_of(endpoint)) + "/";
}

}  // namespace arbiter::net
