#include "schema/address.hpp"

#include <charconv>

namespace arbiter::wire {

std::optional<HostPort> split_address(std::string_view address) {
  const size_t colon = address.rfind(':');
  if (colon == std::string_view::npos) return {};
  std::string_view host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);

  uint16_t port = 0;
  const char* const end = address.data() + address.size();
  const std::from_chars_result parsed = std::from_chars(address.data() + (colon + 1), end, port);
  if (host.empty() || parsed.ec != std::errc{} || parsed.ptr != end) return {};
  return HostPort{std::string(host), port};
}

}  // namespace arbiter::wire
