#include "host/room_scene.hpp"

#include <fmt/format.h>

#include "base/bad_input.hpp"
#include "recording/format/header_codec.hpp"

namespace arbiter::host {
namespace {

// The host's keys among a recording's settings.
constexpr const char* kInterestRadius = "interest_radius_m";
constexpr const char* kInterestMargin = "interest_margin_m";
constexpr const char* kMinSpeed = "min_collision_speed_mps";
constexpr const char* kMinImpulse = "min_collision_impulse_ns";
constexpr const char* kSession = "session";
constexpr const char* kSeed = "seed";

double setting_of(const recording::Setup& setup, const char* key, double otherwise = 0) {
  const auto found = setup.settings.find(key);
  return found == setup.settings.end() ? otherwise : found->second;
}

}  // namespace

ServerRun ServerRun::of(const recording::Setup& setup) {
  return {static_cast<uint32_t>(setting_of(setup, kSession)),
          static_cast<uint32_t>(setting_of(setup, kSeed))};
}

std::shared_ptr<const recording::Setup> setup_of(std::string name, scene::Scene scene, ServerRun run,
                                                 const Limits& limits) {
  if (const size_t bodies = scene.room.bodies.size(); bodies > limits.max_bodies)
    throw BadInput(fmt::format("the scene has {} bodies, over the limit of {}", bodies, limits.max_bodies));
  recording::Setup setup{.room = std::move(scene.room),
                         .script = std::move(scene.script),
                         .settings = {{kSession, run.id}, {kSeed, run.seed}},
                         .scene_name = std::move(name)};
  if (std::isfinite(scene.interest.radius_m)) {
    setup.settings[kInterestRadius] = scene.interest.radius_m;
    setup.settings[kInterestMargin] = scene.interest.margin_m;
  }
  if (const auto [speed, impulse] = scene.collision_events; speed > 0 || impulse > 0) {
    setup.settings[kMinSpeed] = speed;
    setup.settings[kMinImpulse] = impulse;
  }
  return std::make_shared<const recording::Setup>(std::move(setup));
}

bool same_setup(const recording::Setup& a, const recording::Setup& b) {
  return recording::encode_header({}, a, "", 0) == recording::encode_header({}, b, "", 0);
}

RoomScene::RoomScene(const Settings& settings, std::shared_ptr<const recording::Setup> given,
                     std::shared_ptr<const recording::Recording> replayed,
                     std::shared_ptr<replication::GeometryStore> store)
    : setup(std::move(given)),
      replay(std::move(replayed)),
      replication{.tick_rate = setup->room.world.tick_rate,
                  .interest_radius_m = static_cast<float>(setting_of(*setup, kInterestRadius, HUGE_VAL)),
                  .interest_margin_m = static_cast<float>(setting_of(*setup, kInterestMargin)),
                  .least_impact = {static_cast<float>(setting_of(*setup, kMinSpeed)),
                                   static_cast<float>(setting_of(*setup, kMinImpulse))},
                  .steps_per_metre = settings.steps_per_metre,
                  .max_backlog_bytes = settings.limits.max_backlog_bytes},
      geometry(std::move(store)) {
  if (replay || settings.limits.max_rooms == 1 || !room::Prototype::saves_memory(setup->room)) return;
  prototype.emplace(setup->room);
  prototype_replicator.emplace(prototype->whole(), replication, geometry).freeze();
}

}  // namespace arbiter::host
