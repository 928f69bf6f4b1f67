#include "scene/request.hpp"

#include "scene/format/scene_keys.hpp"
#include "scene/resolver.hpp"

namespace arbiter::scene {

std::vector<Step> read_request_step(Json step, const physics::WorldSettings& world) {
  const CommandKeys keys = read_command_keys(step);
  const auto* const ray = std::get_if<RaycastKeys>(&keys.command);
  Warnings unheard;
  std::vector<Step> steps;
  for (room::Command& command : Resolver(world, nullptr, unheard).commands(keys, kMaxRequestSteps)) {
    steps.push_back({0, std::move(command), ray ? ray->as_seen_by : ""});
  }
  return steps;
}

}  // namespace arbiter::scene
