// HTTP and WebSocket. Beast is slow to compile, so no other file includes it.

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket.hpp>

#include "net/connection.hpp"
#include "net/pages.hpp"

namespace arbiter::net {

/// Beast calls this, by argument-dependent lookup, to end a WebSocket.
template <class Handler>
void async_teardown(boost::beast::role_type role, Stream& stream, Handler&& handler) {
  boost::beast::websocket::async_teardown(role, stream.next_layer(), std::forward<Handler>(handler));
}

namespace {

namespace http = boost::beast::http;
namespace websocket = boost::beast::websocket;

using WebSocket = websocket::stream<Stream, /*deflateSupported=*/false>;

/// Browsers send the cookies of every other program on the same host name.
constexpr uint32_t kMaxHeaderBytes = 32 * 1024;
constexpr std::chrono::seconds kDownloadTime{60};

/// A client that offers subprotocols hangs up unless one is chosen, and some engines always offer one. They
/// all mean the same here.
std::string choose_subprotocol(const std::string& offered) {
  http::token_list names(offered);
  for (const char* preferred : {"arbiter", "binary"}) {
    const auto found = std::find(names.begin(), names.end(), preferred);
    if (found != names.end()) return preferred;
  }
  return names.begin() == names.end() ? "" : std::string(*names.begin());
}

/// Whether an Accept-Encoding names it, with a weight above 0 (RFC 9110, 12.5.3).
bool accepts_gzip(const std::string& accepted) {
  http::ext_list codings(accepted);
  const auto gzip = codings.find("gzip");
  return gzip != codings.end() &&
         std::none_of(gzip->second.begin(), gzip->second.end(), [](const auto& parameter) {
           return boost::beast::iequals(parameter.first, "q") &&
                  parameter.second.find_first_not_of("0.") == std::string_view::npos;
         });
}

/// The frames carry the same stream of bytes as raw TCP does.
class WebSocketConnection final : public Connection {
 public:
  WebSocketConnection(AcceptedSocket& accepted, std::unique_ptr<WebSocket> stream)
      : Connection(accepted), stream_(std::move(stream)) {
    stream_->binary(true);
    stream_->auto_fragment(false);
    stream_->read_message_max(0);  // Frames are never held whole, and the host limits what is in them.
    stream_->control_callback([this](auto, auto) { on_empty_frame(); });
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

  Socket& socket() override { return stream_->next_layer().next_layer(); }

  std::unique_ptr<WebSocket> stream_;
};

/// One request and its response.
class HttpExchange : public std::enable_shared_from_this<HttpExchange> {
 public:
  explicit HttpExchange(AcceptedSocket accepted)
      : accepted_(std::move(accepted)), timer_(accepted_.stream.get_executor(), accepted_.deadline) {}

  void start(std::span<const uint8_t> first_bytes) {
    give_up_when_time_is_out();
    const asio::const_buffer first(first_bytes.data(), first_bytes.size());
    buffer_.commit(asio::buffer_copy(buffer_.prepare(first.size()), first));
    parser_.header_limit(kMaxHeaderBytes);
    http::async_read_header(accepted_.stream, buffer_, parser_,
                            [self = shared_from_this()](ErrorCode error, size_t) { self->route(error); });
  }

 private:
  void route(ErrorCode error) {
    Port& port = accepted_.io_thread.port();
    if (out_of_time_) return accepted_.refuse(wire::Reason::timed_out, "no HTTP request came in time");
    if (!error && accepted_.may_be_proxy()) {
      const std::string hops = joined_values("X-Forwarded-For");
      accepted_.client = forwarded_client(hops, port.proxies).value_or(accepted_.client);
    }
    if (!accepted_.attribute()) return;
    if (error)
      return respond(refusal_page(accepted_, 400, {wire::Reason::malformed, "that is not an HTTP request"}));

    const auto& request = parser_.get();
    if (websocket::is_upgrade(request)) {
      if (port.origins.allow(request[http::field::origin], request[http::field::host])) return upgrade();
      return respond(refusal_page(accepted_, 403,
                                  {wire::Reason::unauthorized, "a page of that origin may not connect"}));
    }
    if (request.method() != http::verb::get && request.method() != http::verb::head) {
      response_.set(http::field::allow, "GET, HEAD");
      return respond(text_page(405, "only GET and HEAD are served"));
    }
    respond(page_for(accepted_, request.target(), request[http::field::authorization]));
  }

  /// The values of a repeated field, as one list (RFC 9110, 5.3).
  std::string joined_values(std::string_view name) const {
    std::string list;
    const auto [first, last] = parser_.get().equal_range(name);
    for (auto field = first; field != last; ++field)
      list.append(list.empty() ? "" : ",").append(field->value());
    return list;
  }

  void respond(Page page) {
    response_.result(page.status);
    if (response_.result() == http::status::unauthorized)
      response_.set(http::field::www_authenticate, "Bearer");
    response_.keep_alive(false);
    response_.set(http::field::content_type, page.content_type);
    response_.set(http::field::cache_control, "no-cache");
    response_.set("X-Content-Type-Options", "nosniff");
    page_ = std::move(page);
    std::string_view body = page_.body.empty() ? page_.shared_body : page_.body;
    if (!page_.gzipped_body.empty()) {
      response_.set(http::field::vary, "Accept-Encoding");
      if (accepts_gzip(joined_values("Accept-Encoding"))) {
        response_.set(http::field::content_encoding, "gzip");
        body = page_.gzipped_body;
      }
    }
    response_.content_length(body.size());
    if (parser_.get().method() != http::verb::head) response_.body() = {body.data(), body.size()};
    timer_.expires_after(kDownloadTime);
    give_up_when_time_is_out();
    http::async_write(accepted_.stream, response_, [alive = shared_from_this()](ErrorCode, size_t) {});
  }

  void upgrade() {
    stream_ = std::make_unique<WebSocket>(std::move(accepted_.stream));
    if (std::string chosen = choose_subprotocol(joined_values("Sec-WebSocket-Protocol")); !chosen.empty()) {
      stream_->set_option(
          websocket::stream_base::decorator([name = std::move(chosen)](websocket::response_type& response) {
            response.set(http::field::sec_websocket_protocol, name);
          }));
    }
    stream_->async_accept(parser_.get(), [self = shared_from_this()](ErrorCode error) {
      if (!error) std::make_shared<WebSocketConnection>(self->accepted_, std::move(self->stream_))->start({});
    });
  }

  void give_up_when_time_is_out() {
    timer_.async_wait([weak = weak_from_this()](ErrorCode cancelled) {
      if (const auto self = weak.lock(); self && !cancelled) self->give_up();
    });
  }

  void give_up() {
    out_of_time_ = true;
    ErrorCode ignored;
    std::ignore = (stream_ ? stream_->next_layer() : accepted_.stream).next_layer().close(ignored);
  }

  AcceptedSocket accepted_;
  Timer timer_;
  boost::beast::flat_buffer buffer_;
  http::request_parser<http::empty_body> parser_;
  Page page_;
  http::response<http::span_body<const char>> response_;
  std::unique_ptr<WebSocket> stream_;
  bool out_of_time_ = false;
};

}  // namespace

void serve_http(AcceptedSocket accepted, std::span<const uint8_t> first_bytes) {
  std::make_shared<HttpExchange>(std::move(accepted))->start(first_bytes);
}

}  // namespace arbiter::net
