#pragma once

#include <vector>

#include "physics/shapes/surface.hpp"
#include "scene/gltf/file.hpp"
#include "scene/warnings.hpp"

namespace arbiter::scene::gltf {

/// The materials and collision filters of KHR_physics_rigid_bodies.
class Surfaces {
 public:
  /// `defaults` serves whatever has no material or filter. Filters take their layer bits from the top of
  /// `free_layers`, and clear them there.
  Surfaces(const File& file, const physics::Surface& defaults, uint32_t& free_layers, Warnings& warnings);

  /// Of a collider or a trigger. Throws Error.
  physics::Material material(Json owner) const;
  physics::Filter filter(Json owner) const;

 private:
  Json extension_;
  physics::Surface defaults_;
  std::vector<physics::Filter> filters_;
};

}  // namespace arbiter::scene::gltf
