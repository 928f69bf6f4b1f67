#include "schema/address.hpp"

#include "tests/support/catch.hpp"

namespace arbiter::wire {

TEST_CASE("an address is split at its last colon") {
  const auto parts = [](std::string_view address) {
    const HostPort split = split_address(address).value();
    return split.host + ' ' + std::to_string(split.port);
  };
  CHECK(parts("example.com:7777") == "example.com 7777");
  CHECK(parts("127.0.0.1:0") == "127.0.0.1 0");
  CHECK(parts("[::1]:65535") == "::1 65535");
}

TEST_CASE("an address needs a host, and a port that is a number in range") {
  for (const char* bad : {"", "7777", ":7777", "[]:7777", "[::1]", "a:", "a:65536", "a:-1", "a: 1", "a:1/"}) {
    CAPTURE(bad);
    CHECK_FALSE(split_address(bad).has_value());
  }
}

}  // namespace arbiter::wire
