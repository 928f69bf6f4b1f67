#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace arbiter::wire {

struct HostPort {
  std::string host;  // Never empty. An IPv6 address has lost its brackets.
  uint16_t port = 0;
};

/// Nothing unless it is HOST:PORT, with a port from 0 to 65535.
std::optional<HostPort> split_address(std::string_view address);

}  // namespace arbiter::wire
