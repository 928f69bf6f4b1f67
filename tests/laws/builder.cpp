#include "tests/laws/builder.hpp"

#include "physics/narrowphase/collide.hpp"
#include "physics/shapes/mass.hpp"
#include "tests/bench/descriptions.hpp"

namespace arbiter::laws {
namespace {

using namespace bench;

constexpr float kLeastSide_m = 0.01F, kGreatestSide_m = 50;
constexpr int kPlacesTried = 30;

/// A prism, or the stump of a pyramid.
Polyhedron stump(Vec3 half, uint16_t sides, float taper) {
  Polyhedron hull;
  for (const float y : {-1.0F, 1.0F}) {
    for (uint16_t i = 0; i < sides; ++i) {
      // Points of a circle, by the tangent of half the angle.
      const float t = 4 * ((static_cast<float>(i) + 0.5F) / static_cast<float>(sides)) - 2;
      const Vec3 rim = rotate(turn_about({0, 1, 0}, t * (1 + t * t) * 1.2F), {1, 0, 0}) * (y > 0 ? taper : 1);
      hull.vertices.push_back(Vec3{rim.x, y, rim.z} * half);
    }
  }
  for (uint16_t i = 0; i < sides; ++i) hull.corners.push_back(sides - 1 - i);
  for (uint16_t i = 0; i < sides; ++i) hull.corners.push_back(sides + i);
  hull.face_sizes = {sides, sides};
  for (int i = 0; i < sides; ++i) {
    const int next = (i + 1) % sides;
    for (const int corner : {i, next, sides + next, sides + i})
      hull.corners.push_back(static_cast<uint16_t>(corner));
    hull.face_sizes.push_back(4);
  }
  return hull;
}

}  // namespace

Quat turn_about(Vec3 axis, float angle) {
  const Vec3 v = axis * (angle / 2);
  return normalize(Quat{v.x, v.y, v.z, 1});
}

Builder::Builder(uint64_t seed)
    : dice(seed),
      size(dice.chance(0.6F) ? dice.spread(0.2F, 2) : dice.spread(0.02F, 20)),
      mass_ratio_(dice.one_of({1.0F, 10.0F, 50.0F, 1000.0F})) {
  Scene& scene = trial.scene;
  scene.tick_rate = dice.one_of({20.0F, 30.0F, 50.0F, 60.0F, 60.0F, 60.0F, 120.0F, 144.0F, 240.0F});
  scene.friction = dice.one_of({0.6F, 0.6F, 0.3F, 1.0F, 0.0F});
  scene.restitution = dice.one_of({0.0F, 0.0F, 0.0F, 0.3F, 0.8F, 1.0F});
  scene.sleep = scene.careful = true;
  scene.pairs_per_body = 64;
}

float Builder::radius_of(uint32_t body) const {
  return physics::outer_radius(shape_of(trial.scene, trial.scene.bodies[body].shape), {});
}

void Builder::run_for(float seconds) {
  trial.scene.steps = static_cast<uint32_t>(std::ceil(seconds * 2) * trial.scene.tick_rate / 2);
}

void Builder::add_room(float half_width, float height, float thickness) {
  const Aabb room = *(trial.room = {{-half_width, 0, -half_width}, {half_width, height, half_width}});
  if (dice.chance(0.4F)) return add_mesh_room(room);
  std::vector<Body>& bodies = trial.scene.bodies;
  const int tiles = dice.one_of({1, 4});
  const float tile = half_width / static_cast<float>(tiles);
  for (int i = 0; i < tiles; ++i) {
    for (int j = 0; j < tiles; ++j) {
      const Vec3 middle{static_cast<float>(2 * i + 1) * tile - half_width, -thickness / 2,
                        static_cast<float>(2 * j + 1) * tile - half_width};
      bodies.push_back({.shape = Box{{tile, thickness / 2, tile}}, .pose = {middle}, .density = 0});
    }
  }
  add_walls(half_width, height, thickness);
}

void Builder::add_walls(float half_width, float height, float thickness) {
  const Aabb room = *(trial.room = {{-half_width, 0, -half_width}, {half_width, height, half_width}});
  for (const Vec3 out : {Vec3{0, 1, 0}, {1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}}) {
    const Vec3 half =
        (room.half_size() + splat(thickness)) * (splat(1) - abs(out)) + abs(out) * (thickness / 2);
    const Vec3 middle = room.center() + out * (room.half_size() + splat(thickness / 2));
    trial.scene.bodies.push_back({.shape = Box{half}, .pose = {middle}, .density = 0});
  }
}

/// Each side is a grid that faces inwards.
void Builder::add_mesh_room(const Aabb& room) {
  Ground& mesh = trial.scene.ground.emplace();
  const uint32_t cells = dice.one_of({1U, 4U, 16U});
  for (const Vec3 in : {Vec3{0, 1, 0}, {0, -1, 0}, {1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}}) {
    const Vec3 u{in.z, in.x, in.y}, v = cross(in, u);
    const auto first = static_cast<uint32_t>(mesh.vertices.size());
    const auto along = [&](uint32_t i) { return static_cast<float>(2 * i) / static_cast<float>(cells) - 1; };
    for (uint32_t j = 0; j <= cells; ++j) {
      for (uint32_t i = 0; i <= cells; ++i) {
        mesh.vertices.push_back(room.center() + (u * along(i) + v * along(j) - in) * room.half_size());
        if (i == cells || j == cells) continue;
        const uint32_t at = first + j * (cells + 1) + i, above = at + cells + 1;
        mesh.indices.insert(mesh.indices.end(), {at, at + 1, above + 1, at, above + 1, above});
      }
    }
  }
}

Vec3 Builder::any_sides() {
  const float longest = clamp(size * dice.spread(0.4F, 2.5F), kLeastSide_m, kGreatestSide_m);
  const float proportion = dice.chance(0.6F) ? 3 : 100;
  const auto side = [&] { return max(longest / dice.spread(1, proportion), kLeastSide_m); };
  const float thin = side();
  return dice.one_of({Vec3{thin, longest, thin}, Vec3{longest, thin, longest}, Vec3{longest, thin, side()}});
}

Solid Builder::model(Model parts) {
  trial.scene.models.push_back(std::move(parts));
  return ModelIndex{static_cast<uint32_t>(trial.scene.models.size() - 1)};
}

Solid Builder::any_solid(Outline outline) {
  const Vec3 half = any_sides() / 2;
  switch (outline == Outline::round ? 4 + dice.below(3) : dice.below(outline == Outline::angular ? 4 : 7)) {
    case 0:
    case 1:
      return Box{half};
    case 2: {
      const auto sides = static_cast<uint16_t>(4 + dice.below(3));
      return model({{stump(half, sides, dice.between(0.3F, 1)), {}}});
    }
    case 3: {
      const Vec3 head = any_sides() / 4 + splat(kLeastSide_m / 4);
      return model({{Box{half}, {}}, {Box{head}, {dice.between(0, half.x), half.y + head.y, 0}}});
    }
    case 4:
      return Sphere{max(half.x, half.y / 2)};
    case 5:
      return Capsule{min(half.x, half.y), max(half.x, half.y)};
    default:
      return Cylinder{half.x, half.y};
  }
}

Body Builder::weighed(Solid shape) {
  const float mass = 20 * size * size * size * dice.spread(1, mass_ratio_);
  return {.shape = shape, .density = mass / physics::mass_properties(shape_of(trial.scene, shape)).volume};
}

Body Builder::any_body(Outline outline) {
  Body body = weighed(any_solid(outline));
  if (dice.chance(0.8F)) body.pose.rotation = dice.rotation();
  return body;
}

bool Builder::try_to_add(const Body& body, std::optional<uint32_t> ignored) {
  Scene& scene = trial.scene;
  const physics::Shape shape = shape_of(scene, body.shape);
  if (trial.room && !contains(*trial.room, physics::bounds(shape, body.pose))) return false;
  for (uint32_t i = 0; i < scene.bodies.size(); ++i) {
    const physics::Shape other = shape_of(scene, scene.bodies[i].shape);
    if (i != ignored && physics::overlaps({other, {}, scene.bodies[i].pose}, shape, body.pose, UINT32_MAX))
      return false;
  }
  scene.bodies.push_back(body);
  return true;
}

void Builder::scatter(uint32_t count, const Aabb& box, float speed, Outline outline) {
  for (uint32_t i = 0; i < count; ++i) {
    Body body = any_body(outline);
    body.velocity = dice.within(splat(speed));
    body.angular_velocity = dice.within(splat(dice.chance(0.5F) ? min(2 * speed / size, 30) : 0));
    for (int tries = 0; tries < kPlacesTried; ++tries) {
      body.pose.position = box.center() + dice.within(box.half_size());
      if (try_to_add(body)) break;
    }
  }
}

void Builder::add_linkage(uint32_t count, Vec3 root, bool hung, bool motors) {
  std::vector<Body>& bodies = trial.scene.bodies;
  const auto first = static_cast<uint32_t>(bodies.size());
  Body start = any_body();
  start.pose.position = root;
  if (!try_to_add(start)) return;
  if (hung) add_joint({}, first, root + dice.direction() * radius_of(first), motors);

  const uint32_t layout = dice.below(3);  // A star, a chain or any tree.
  for (uint32_t tries = 0; bodies.size() < first + count && tries < kPlacesTried * count; ++tries) {
    const auto child = static_cast<uint32_t>(bodies.size());
    const uint32_t parent = layout == 0 ? first : layout == 1 ? child - 1 : first + dice.below(child - first);
    Body body = any_body();
    const Vec3 from = bodies[parent].pose.position, way = dice.vector(0.5F, 1.5F);
    const Vec3 anchor = from + way * radius_of(parent);
    body.pose.position = anchor + way * physics::outer_radius(shape_of(trial.scene, body.shape), {});
    if (try_to_add(body, parent)) add_joint(parent, child, anchor, motors);
  }

  const auto last = static_cast<uint32_t>(bodies.size() - 1);
  if (motors || last < first + 2 || trial.scene.joints.back().parent == first || dice.chance(0.8F)) return;
  add_joint(first, last, (bodies[first].pose.position + bodies[last].pose.position) / 2, false);
  trial.scene.joints.back().collide = true;
}

void Builder::add_joint(std::optional<uint32_t> parent, uint32_t child, Vec3 anchor, bool motors) {
  using enum Joint::Type;
  const std::vector<Body>& bodies = trial.scene.bodies;
  const Transform holder = parent ? bodies[*parent].pose : Transform{};
  Joint joint{parent,
              child,
              to_local(holder, anchor),
              to_local(bodies[child].pose, anchor),
              dice.one_of({ball, ball, hinge, hinge, fixed, slider, distance}),
              dice.direction()};
  if (joint.type == distance) {
    joint.in_child = joint.in_child * dice.between(0, 0.5F);
    joint.max = length(bodies[child].pose * joint.in_child - anchor);
    joint.min = dice.chance(0.5F) ? joint.max : 0;
  } else if (joint.type == slider || (joint.type != fixed && dice.chance(0.5F))) {
    const float range = joint.type == slider ? size : 1.5F;
    joint.max = range * dice.between(0.1F, 1);
    if (joint.type != ball) joint.min = -range * dice.between(0, 1);
  }
  if (motors && (joint.type == hinge || joint.type == slider)) {
    joint.motor_speed = dice.between(-3, 3) * (joint.type == slider ? pace() / 2 : 1);
    const float weight = 200 * size * size * size * dice.spread(1, 10 * mass_ratio_);
    joint.motor_force = dice.chance(0.5F) ? kInfinity : weight * (joint.type == slider ? 1 : size);
  }
  trial.scene.joints.push_back(joint);
}

}  // namespace arbiter::laws
