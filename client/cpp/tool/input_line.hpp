#pragma once

#include "arbiter/client/session.hpp"

namespace arbiter::client::tool {

/// Reads one JSON object with any of `move`, `look`, `jump` and `buttons`. Nothing for a blank line.
/// Throws std::invalid_argument with the cause.
std::optional<Input> parse_input(std::string_view line);

}  // namespace arbiter::client::tool
