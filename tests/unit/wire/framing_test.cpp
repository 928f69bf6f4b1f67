#include "schema/framing.hpp"

#include "tests/support/catch.hpp"

namespace arbiter::wire {

TEST_CASE("messages come out whole, however the stream is split") {
  flatbuffers::FlatBufferBuilder builder;
  Bytes stream;
  // An Ack's length is no multiple of 8, so the Pings after it lie misaligned.
  for (uint32_t i = 1; i <= 6; ++i) {
    write_to_server(builder, CreateAck(builder, i), stream);
    write_to_server(builder, CreatePing(builder, uint64_t{i} << 40), stream);
  }
  for (size_t piece = 1; piece <= stream.size(); piece += 1 + piece / 8) {
    MessageReader<ToServer> reader(64);
    std::vector<uint64_t> heard;
    for (size_t at = 0; at < stream.size(); at += piece) {
      reader.feed(std::span(stream).subspan(at, std::min(piece, stream.size() - at)));
      while (const ToServer* message = reader.next()) {
        const Ping* ping = message->message_as_Ping();
        heard.push_back(ping ? ping->time_us() >> 40 : message->message_as_Ack()->snapshot());
      }
    }
    REQUIRE(heard == std::vector<uint64_t>{1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6});
  }
}

TEST_CASE("a bad message is refused with its cause, and a long one before it has come") {
  const auto refusal = [](const Bytes& bytes) {
    MessageReader<ToServer> reader(64);
    reader.feed(bytes);
    reader.next();
  };
  CHECK_THROWS_WITH(refusal({65, 0, 0, 0}), "a message of 65 bytes is over the limit of 64");
  CHECK_THROWS_WITH(refusal({0, 0, 0, 0}), "a message is not a valid FlatBuffer");
  CHECK_THROWS_WITH(refusal({8, 0, 0, 0, 200, 0, 0, 0, 1, 2, 3, 4}), "a message is not a valid FlatBuffer");

  flatbuffers::FlatBufferBuilder builder;
  builder.FinishSizePrefixed(CreateToServer(builder, ClientMessage::Ack));
  Bytes empty;
  flush(builder, empty);
  CHECK_THROWS_WITH(refusal(empty), "a message is empty");
}

}  // namespace arbiter::wire
