#pragma once

#include <span>

#include "host/link.hpp"
#include "physics/world.hpp"
#include "room/description.hpp"
#include "scene/json.hpp"

namespace arbiter::host {

/// Shows a viewer what snapshots do not: the octrees' cells, and the points of contact.
/// Anyone may ask, so each answer is bounded, and is given again for a while before another is made.
class Inspector {
 public:
  static constexpr size_t kMaxItems = 8192;

  static bool is_asked_for(std::span<const scene::Json> steps);

  /// The results, in JSON. `world` is null for a recording. Throws scene::Error.
  const std::string& inspect(scene::Json step, const room::RoomDescription& room, const physics::World* world,
                             Time now);

 private:
  struct Answer {
    std::string json;
    Time good_until = Time::min();
  };

  Answer octree_, contacts_;
};

}  // namespace arbiter::host
