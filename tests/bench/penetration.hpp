#pragma once

#include "tests/bench/scene.hpp"

namespace arbiter::bench {

/// How deep two ideal, sharp-edged shapes overlap, in metres; not positive if they are apart.
/// It shares no code with any engine's collision detection.
float penetration(const Body& a, const Body& b);

}  // namespace arbiter::bench
