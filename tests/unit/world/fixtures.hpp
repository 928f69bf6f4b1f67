#pragma once

#include <random>

#include "physics/simd/level.hpp"
#include "physics/world.hpp"
#include "tests/support/catch.hpp"

namespace arbiter::physics::testing {

inline constexpr float kGravity = 9.81F;

inline BodyDef ball(Vec3 position, float radius = 0.5F) {
  return {.shape = Sphere{radius}, .pose = {position}};
}
inline BodyDef crate(Vec3 position, Vec3 half_size = splat(0.5F)) {
  return {.shape = Box{half_size}, .pose = {position}};
}

inline BodyDef slab(Vec3 position = {0, -1, 0}, Vec3 half_size = {100, 1, 100}) {
  return {.shape = Box{half_size}, .motion = Motion::fixed, .pose = {position}};
}

inline void run(World& world, int steps) {
  for (int i = 0; i < steps; ++i) world.step();
}

inline Vec3 position(const World& world, BodyId body) { return world.state(body).pose.position; }

/// The same numbers from every standard library.
class Dice {
 public:
  explicit Dice(uint32_t seed) : engine_(seed) {}
  uint32_t below(uint32_t limit) { return static_cast<uint32_t>(engine_() % limit); }
  float between(float low, float high) {
    return low + (high - low) * static_cast<float>(below(1 << 24)) / (1 << 24);
  }
  Vec3 within(Vec3 half) {
    return {between(-half.x, half.x), between(-half.y, half.y), between(-half.z, half.z)};
  }

 private:
  std::mt19937 engine_;
};

/// Runs `body` at each SIMD level that this CPU has.
inline void at_every_simd_level(const auto& body) {
  for (const SimdLevel level :
       {SimdLevel::baseline, SimdLevel::avx2, SimdLevel::avx512, SimdLevel::neon, SimdLevel::automatic}) {
    if (select_simd(level)) body();
  }
}

}  // namespace arbiter::physics::testing
