#include "scene/level_probe.hpp"

#include <algorithm>
#include <array>

#include "physics/shapes/compound.hpp"
#include "physics/shapes/height_field.hpp"

namespace arbiter::scene {
namespace {

constexpr float kHalfRoot2 = 0.70710678F;
constexpr std::array<Vec3, 8> kCompass{{{1, 0, 0},
                                        {kHalfRoot2, 0, kHalfRoot2},
                                        {0, 0, 1},
                                        {-kHalfRoot2, 0, kHalfRoot2},
                                        {-1, 0, 0},
                                        {-kHalfRoot2, 0, -kHalfRoot2},
                                        {0, 0, -1},
                                        {kHalfRoot2, 0, -kHalfRoot2}}};

bool is_solid_and_static(const room::BodyDescription& body) {
  return body.def.motion == physics::Motion::fixed && !body.def.surface.trigger;
}

/// Which sides of the triangles through a point a ray meets there. Both, where a surface is doubled.
struct Sides {
  bool front = false, back = false;
};

void find_sides(const physics::Shape& shape, const Transform& pose, Vec3 world_point, Vec3 world_direction,
                Sides& sides) {
  const Vec3 point = to_local(pose, world_point), direction = unrotate(pose.rotation, world_direction);
  const float reach = 0.001F + 1e-6F * max_component(abs(world_point));
  if (const auto* compound = std::get_if<physics::CompoundRef>(&shape)) {
    (*compound)->find(box_around(point, splat(reach)), [&](uint32_t index) {
      const physics::Child& child = (*compound)->children()[index];
      find_sides(child.shape, child.pose, point, direction, sides);
    });
  }
  if (!physics::is_mesh(shape)) return;
  const auto* instance = std::get_if<physics::MeshInstance>(&shape);
  const Vec3 scale = instance ? instance->scale : splat(1), unscale{1 / scale.x, 1 / scale.y, 1 / scale.z};
  const Aabb box = box_around(point * unscale, abs(unscale) * reach);
  const auto visit = [&](const physics::TriangleBatch& near) {
    for (uint32_t i = 0; i < near.count; ++i) {
      const auto [a, b, c] = near[i].corners;
      const Vec3 normal = normalize(cross(b - a, c - a) * unscale);
      const float facing = dot(normal, direction);
      if (std::abs(dot(normal, point - a * scale)) > reach || std::abs(facing) < 0.01F) continue;
      (facing > 0 ? sides.back : sides.front) = true;
    }
    return true;
  };
  instance ? instance->mesh->find(box, visit) : std::get<physics::HeightFieldRef>(shape)->find(box, visit);
}

/// Adds about `count` points, spread over the shape as its detail is.
void sample(const physics::Shape& shape, const Transform& pose, size_t count, std::vector<Vec3>& points) {
  if (const auto* compound = std::get_if<physics::CompoundRef>(&shape)) {
    const std::span<const physics::Child> children = (*compound)->children();
    for (const physics::Child& child : children)
      sample(child.shape, pose * child.pose, count / children.size() + 1, points);
  } else if (const auto* instance = std::get_if<physics::MeshInstance>(&shape)) {
    const std::span<const Vec3> vertices = instance->mesh->vertices();
    for (size_t i = 0; i < vertices.size(); i += vertices.size() / count + 1) {
      points.push_back(pose * (vertices[i] * instance->scale));
    }
  } else if (const auto* field = std::get_if<physics::HeightFieldRef>(&shape)) {
    const physics::HeightField::Grid& grid = (*field)->grid();
    const auto steps = static_cast<uint32_t>(std::sqrt(count));
    for (uint32_t row = 0; row <= steps; ++row) {
      for (uint32_t column = 0; column <= steps; ++column)
        points.push_back(pose *
                         (*field)->point(column * (grid.columns - 1) / steps, row * (grid.rows - 1) / steps));
    }
  } else {
    const bool plane = std::holds_alternative<physics::Plane>(shape);
    const Aabb box = plane ? box_around(pose.position, splat(10)) : physics::bounds(shape, pose);
    points.insert(points.end(), {box.min, box.max});
  }
}

}  // namespace

bool LevelProbe::is_in(const room::RoomDescription& room) {
  return std::ranges::any_of(room.bodies, is_solid_and_static);
}

LevelProbe::LevelProbe(const room::RoomDescription& room, physics::Shape shape)
    : room_(room),
      shape_(std::move(shape)),
      filter_(room.player.body.def.surface.filter),
      world_(room.world) {
  for (const room::BodyDescription& body : room.bodies) {
    world_.add_body(body.def);
    bounds_ = merge(bounds_, physics::bounds(body.def.shape, body.def.pose));
  }
}

bool LevelProbe::is_ground(physics::BodyId id) const {
  ++work_;
  return is_solid_and_static(body(id)) && physics::meets(body(id).def.surface.filter, filter_);
}

std::optional<LevelProbe::Hit> LevelProbe::cast(Vec3 origin, Vec3 direction, float max_distance) const {
  const auto accept = [this](physics::BodyId id) { return is_ground(id); };
  const auto hit = world_.raycast({origin, direction, max_distance}, {filter_.mask, {}, accept});
  if (!hit) return {};
  Sides sides;
  find_sides(body(hit->body).def.shape, body(hit->body).def.pose, hit->point, direction, sides);
  return Hit{*hit, sides.back && !sides.front};
}

LevelProbe::Surroundings LevelProbe::look_around(Vec3 position) const {
  Surroundings around;
  for (const Vec3 direction : kCompass) {
    if (const auto hit = cast(position, direction, kInfinity))
      (hit->from_behind ? around.backs : around.fronts) += 1.F / kCompass.size();
  }
  return around;
}

bool LevelProbe::is_clear(Vec3 position) const {
  std::vector<physics::BodyId> found;
  const Aabb box = physics::bounds(shape_);
  const bool probe_with_box = physics::has_mesh_or_plane(shape_);
  world_.overlap(probe_with_box ? physics::Box{box.half_size()} : shape_, {position, {}}, {filter_.mask},
                 found);
  work_ += found.size();
  return found.empty();
}

bool LevelProbe::has_anything_under(Vec3 position) const {
  return world_.raycast({position, {0, -1, 0}}, {filter_.mask}).has_value();
}

const room::BodyDescription* LevelProbe::wall_at(Vec3 position) const {
  // Half of the body's core: a player that is only a little sunk into the floor is lifted out of it.
  const physics::InnerSphere core = physics::inner_sphere(shape_);
  const auto accept = [this](physics::BodyId id) { return is_ground(id); };
  std::vector<physics::BodyId> found;
  world_.overlap(physics::Sphere{max(core.radius / 2, 0.01F)}, {position + core.center, {}},
                 {filter_.mask, {}, accept}, found);
  if (!found.empty()) return &body(found.front());

  // A closed mesh is hollow, and from within it shows only backs. That is no fault if it is the whole level.
  const std::optional<Hit> roof = cast(position, {0, 1, 0}, kInfinity);
  if (!roof) return nullptr;
  Aabb enclosure;
  for (const Vec3 direction : kCompass) {
    const std::optional<Hit> hit = cast(position, direction, kInfinity);
    if (!hit || !hit->from_behind) return nullptr;
    enclosure = merge(enclosure, hit->point);
  }
  const Vec3 inner = enclosure.half_size(), outer = bounds_.half_size();
  return inner.x * inner.z < 0.5F * outer.x * outer.z ? &body(roof->body) : nullptr;
}

Aabb LevelProbe::busy_area() const {
  std::vector<Vec3> points;
  float top = -kInfinity;
  for (const room::BodyDescription& body : room_.bodies) {
    if (!is_solid_and_static(body)) continue;
    sample(body.def.shape, body.def.pose, 4096 / room_.bodies.size() + 8, points);
    const float highest = physics::bounds(body.def.shape, body.def.pose).max.y;
    top = max(top, highest < physics::kPlaneExtent_m / 2 ? highest : body.def.pose.position.y);
  }
  Aabb area;
  const size_t outliers = points.size() / 50;
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::sort(points, {}, [axis](Vec3 point) { return point[axis]; });
    area.min[axis] = points[outliers][axis];
    area.max[axis] = points[points.size() - 1 - outliers][axis];
  }
  area.max.y = top;
  if (room_.world.planar) area.min.z = area.max.z = 0;
  return area;
}

}  // namespace arbiter::scene
