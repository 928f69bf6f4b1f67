// One port for three protocols, and clients that misbehave on it.

#include <limits>

#include "remote.hpp"

namespace arbiter::test {
namespace {

std::string fetch(const ServerProcess& server, const std::string& request_line) {
  const Line line(server.address());
  line.write(request_line + " HTTP/1.1\r\nHost: localhost\r\n\r\n");
  return line.read_to_end();
}

TEST_CASE("the port serves what is built in over HTTP, and nothing else") {
  const ServerProcess server({});
  const std::string page = fetch(server, "GET /?room=red");
  CHECK(page.starts_with("HTTP/1.1 200"));
  CHECK(has(page, ARBITER_VIEWER ? "text/html" : "without its viewer"));
  CHECK(fetch(server, "HEAD /").ends_with("\r\n\r\n"));
  CHECK(fetch(server, "GET /../index.html").starts_with("HTTP/1.1 404"));
  CHECK(fetch(server, "POST /").starts_with("HTTP/1.1 405"));
  CHECK(fetch(server, "GET no such thing").starts_with("HTTP/1.1 400"));
  CHECK(has(server.log(), "http://" + server.address()) == bool{ARBITER_VIEWER});
}

TEST_CASE("a bad client is told why it is closed, while an honest one plays on") {
  const Carrier carrier = GENERATE(Carrier::tcp, Carrier::websocket);
  ServerProcess server({});
  Party party(server.address());
  Remote& honest = party.join(player("ann"));

  const auto reason_for = [&](const std::string& bytes) {
    Remote& broken = party.join(player(""), carrier);
    broken.send(bytes);
    party.wait_for("a goodbye", [&] { return broken.closed(); });
    return broken.reason();
  };
  CHECK(reason_for(std::string("\x08\0\0\0garbage!", 12)) == "malformed");
  // The reason must arrive though much of what was sent is never parsed.
  CHECK(reason_for(std::string(200'000, '\x7F')) == "oversized");
  CHECK(reason_for(as_text(input_message(1, 0, {std::numeric_limits<float>::quiet_NaN(), 0, 0}))) ==
        "malformed");

  party.wait_for_tick(honest, honest.world().tick + 6);
  CHECK(honest.joined());
  CHECK(has(server.log(), "not finite"));
}

TEST_CASE("a handshake that never ends is closed") {
  const ServerProcess server({"--handshake-timeout", "0.2"});
  const Line silent(server.address()), half_hello(server.address()), half_request(server.address());
  half_hello.write(std::string("\x40\0\0\0\x01", 5));
  half_request.write("GET / HTTP/1.1\r\nHo");
  CHECK(has(silent.read_to_end(), "no Hello came in time"));
  CHECK(has(half_hello.read_to_end(), "no Hello came in time"));
  CHECK(half_request.read_to_end().empty());
}

TEST_CASE("a client that stops reading is dropped with the reason, and the others miss nothing") {
  const ServerProcess server({"--max-queued-bytes", "1000000"}, with_secret());
  Party party(server.address());
  Remote& game = party.join(controller());
  Remote& deaf = party.join(spectator());
  deaf.reading = false;

  // Enough to fill the operating system's buffers first.
  std::string messages = "[";
  for (int i = 0; i < 16; ++i) messages += R"({"message": {"text": ")" + std::string(16'000, 'x') + "\"}},";
  size_t sent = 0;
  for (; sent < 10'000 && !has(server.log(), "too far behind"); sent += 16) party.must(game, messages + "]");
  CHECK(game.notes.size() == sent);

  deaf.reading = true;
  party.wait_for("the goodbye", [&] { return deaf.closed(); });
  CHECK(deaf.reason() == "too_slow");
}

}  // namespace
}  // namespace arbiter::test
