// HTTP and WebSocket. Beast is slow to compile, so no other file includes it.

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket.hpp>

#include "net/connection.hpp"

namespace arbiter::net {
namespace {

namespace http = boost::beast::http;
namespace websocket = boost::beast::websocket;

using WebSocket = websocket::stream<Socket, /*deflateSupported=*/false>;

/// Browsers send the cookies of every other program on the same host name.
constexpr uint32_t kMaxHeaderBytes = 32 * 1024;
constexpr std::chrono::seconds kDownloadTime{60};

/// The frames carry the same stream of bytes as raw TCP does.
class WebSocketConnection final : public Connection {
 public:
  WebSocketConnection(Arrival& arrival, std::unique_ptr<WebSocket> stream)
      : Connection(arrival), stream_(std::move(stream)) {
    stream_->binary(true);
    stream_->auto_fragment(false);
    stream_->read_message_max(0);  // Frames are never held whole, and the host limits what is in them.
  }

 private:
  void read_some(asio::mutable_buffer buffer) override {
    stream_->async_read_some(
        buffer, [this, alive = shared_from_this()](ErrorCode error, size_t bytes) { on_read(error, bytes); });
  }

  void write_all(asio::const_buffer buffer) override {
    stream_->async_write(buffer,
                         [this, alive = shared_from_this()](ErrorCode error, size_t) { on_written(error); });
  }

  void finish_writing() override {
    stream_->async_close(websocket::close_code::normal, [alive = shared_from_this()](ErrorCode) {});
  }

  Socket& socket() override { return stream_->next_layer(); }

  std::unique_ptr<WebSocket> stream_;
};

/// One request and its response.
class Exchange : public std::enable_shared_from_this<Exchange> {
 public:
  explicit Exchange(Arrival arrival)
      : arrival_(std::move(arrival)), timer_(arrival_.socket.get_executor(), arrival_.deadline) {}

  void start(std::span<const uint8_t> first_bytes) {
    give_up_when_time_is_out();
    const asio::const_buffer first(first_bytes.data(), first_bytes.size());
    buffer_.commit(asio::buffer_copy(buffer_.prepare(first.size()), first));
    parser_.header_limit(kMaxHeaderBytes);
    http::async_read_header(arrival_.socket, buffer_, parser_,
                            [self = shared_from_this()](ErrorCode error, size_t) { self->route(error); });
  }

 private:
  void route(ErrorCode error) {
    if (error) return refuse(http::status::bad_request);
    const auto& request = parser_.get();
    if (websocket::is_upgrade(request)) return upgrade();
    if (request.method() != http::verb::get && request.method() != http::verb::head) {
      response_.set(http::field::allow, "GET, HEAD");
      return refuse(http::status::method_not_allowed);
    }
    const std::string_view target(request.target().data(), request.target().size());
    std::optional<Page> page = arrival_.lane.port().service.page(target.substr(0, target.find('?')));
    if (!page) return refuse(http::status::not_found);
    respond(http::status::ok, std::move(*page));
  }

  void refuse(http::status status) {
    respond(status, {"text/plain; charset=utf-8", std::string(http::obsolete_reason(status)) + "\n"});
  }

  void respond(http::status status, Page page) {
    response_.result(status);
    response_.keep_alive(false);
    response_.set(http::field::content_type, page.content_type);
    response_.set(http::field::cache_control, "no-cache");
    response_.set("X-Content-Type-Options", "nosniff");
    response_.content_length(page.body.size());
    if (parser_.get().method() != http::verb::head) response_.body() = std::move(page.body);
    timer_.expires_after(kDownloadTime);
    give_up_when_time_is_out();
    http::async_write(arrival_.socket, response_, [alive = shared_from_this()](ErrorCode, size_t) {});
  }

  void upgrade() {
    stream_ = std::make_unique<WebSocket>(std::move(arrival_.socket));
    stream_->async_accept(parser_.get(), [self = shared_from_this()](ErrorCode error) {
      if (!error) std::make_shared<WebSocketConnection>(self->arrival_, std::move(self->stream_))->start({});
    });
  }

  void give_up_when_time_is_out() {
    timer_.async_wait([weak = weak_from_this()](ErrorCode cancelled) {
      if (const auto self = weak.lock(); self && !cancelled) self->give_up();
    });
  }

  void give_up() {
    ErrorCode ignored;
    std::ignore = (stream_ ? stream_->next_layer() : arrival_.socket).close(ignored);
  }

  Arrival arrival_;
  Timer timer_;
  boost::beast::flat_buffer buffer_;
  http::request_parser<http::empty_body> parser_;
  http::response<http::string_body> response_;
  std::unique_ptr<WebSocket> stream_;
};

}  // namespace

void serve_http(Arrival arrival, std::span<const uint8_t> first_bytes) {
  std::make_shared<Exchange>(std::move(arrival))->start(first_bytes);
}

}  // namespace arbiter::net
