#pragma once

#include <chrono>

#include "host/link.hpp"

namespace arbiter::net {

using Clock = std::chrono::steady_clock;

inline host::Time now() { return Clock::now().time_since_epoch(); }

}  // namespace arbiter::net
