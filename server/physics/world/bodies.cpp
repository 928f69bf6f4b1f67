#include "physics/world/bodies.hpp"

#include <algorithm>

#include "physics/limits.hpp"
#include "physics/shapes/compound.hpp"
#include "physics/shapes/mass.hpp"
#include "physics/tuning.hpp"

namespace arbiter::physics {
namespace {

Vec3 reciprocals(Vec3 v) { return {1 / v.x, 1 / v.y, 1 / v.z}; }

/// Close to exp(-damping * seconds), which libm may round differently on another CPU.
float retention(float damping, float seconds) {
  const float x = damping * seconds;
  return 1 / (1 + x + 0.5F * x * x);
}

bool precesses(Vec3 moments) {
  return is_finite(moments) && max_component(moments) > 1.0001F * min_component(moments);
}

bool has_surface_effect(const Material& material) {
  return material.rolling_resistance > 0 || material.surface_velocity != Vec3{};
}

bool has_surface_effect(const BodyDef& def) {
  const auto* compound = std::get_if<CompoundRef>(&def.shape);
  const auto in_child = [](const Child& child) {
    return child.material && has_surface_effect(*child.material);
  };
  return has_surface_effect(def.surface.material) ||
         (compound != nullptr && std::ranges::any_of((*compound)->children(), in_child));
}

}  // namespace

Vec3 clamp_length(Vec3 v, float most) {
  if (!is_finite(v)) return {};
  const float largest = max_component(abs(v));
  if (largest > most) v *= most / largest;  // So that the squares cannot overflow.
  const float size = length(v);
  return size > most ? v * (most / size) : v;
}

Bodies::Bodies(const WorldSettings& settings) : step_s_(1 / settings.tick_rate), planar_(settings.planar) {
  resize(1);
}

void Bodies::resize(uint32_t slots) {
  serials.resize(slots);
  cold.resize(slots);
  motions.resize(slots);
  inertias.resize(slots);
  extents.resize(slots);
  sleep_starts.resize(slots);
  rejected.resize(slots);
  in_solver.resize(slots, kImmovable);
}

BodyId Bodies::add(const BodyDef& def) {
  auto slot = static_cast<uint32_t>(serials.size());
  if (free_slots.empty()) {
    resize(slot + 1);
  } else {
    slot = free_slots.back();
    free_slots.pop_back();
  }
  assert(serials[slot] == 0 && !is_awake(slot));
  serials[slot] = ++last_serial;
  describe(slot, def);
  return id(slot);
}

void Bodies::remove(uint32_t slot) {
  assert(serials[slot] != 0);
  if (is_awake(slot)) remove_awake(slot);
  if (cold[slot].has_triggers) --trigger_count;
  set_vehicle(slot, {});
  serials[slot] = 0;
  cold[slot] = {};
  free_slots.push_back(slot);
}

void Bodies::describe(uint32_t slot, const BodyDef& def) {
  const auto* compound = std::get_if<CompoundRef>(&def.shape);
  Body& body = cold[slot];
  body = {.shape = def.shape,
          .motion = def.motion,
          .has_solids = !def.surface.trigger && (compound == nullptr || (*compound)->has_solids()),
          .has_triggers = def.surface.trigger || (compound != nullptr && (*compound)->has_triggers()),
          .stay_events = def.stay_events,
          .surface = def.surface,
          .fixed_rotation = def.fixed_rotation || def.axis_aligned,
          .axis_aligned = def.axis_aligned,
          .group = def.group,
          .has_child_materials = compound != nullptr && (*compound)->has_materials()};
  if (body.has_triggers) ++trigger_count;
  has_surface_effects = has_surface_effects || has_surface_effect(def);
  motions[slot] = {};
  inertias[slot] = {};
  extents[slot] = {};
  sleep_starts[slot] = {};
  rejected[slot] = DirectPriority::none;

  if (def.motion == Motion::dynamic) set_mass_properties(slot, def);
  if (def.motion == Motion::kinematic) body.local_center = def.center_of_mass.value_or(Vec3{});
  body.is_centered = body.local_center == Vec3{};
  set_extents(slot);
  set_vehicle(slot, def.vehicle);
  set_pose(slot, def.pose);
  set_velocity(slot, def.velocity, def.angular_velocity);
}

void Bodies::describe_again(uint32_t slot, const BodyDef& def) {
  const Body old = cold[slot];
  if (old.has_triggers) --trigger_count;
  describe(slot, def);
  cold[slot].level_pairs = old.level_pairs;
  cold[slot].ignored = old.ignored;
}

void Bodies::set_mass_properties(uint32_t slot, const BodyDef& def) {
  const MassProperties shape = mass_properties(def.shape);
  Body& body = cold[slot];
  body.mass = def.mass.value_or(clamp(def.density * shape.volume, kMinMass_kg, kMaxMass_kg));
  body.local_center = def.center_of_mass.value_or(shape.center);
  if (!body.fixed_rotation) {
    const Vec3 per_kg = max(shape.inertia / max(shape.volume, 1e-20F), splat(1e-8F));
    body.moments = def.inertia.value_or(max(per_kg, splat(max_component(per_kg) * tuning::kMinInertiaRatio)) *
                                        body.mass);
  }
  inertias[slot] = {.inverse_inertia = reciprocals(body.moments),
                    .inverse_mass = 1 / body.mass,
                    .axes = def.inertia ? normalize(def.inertia_axes) : shape.axes,
                    .uneven_inertia = !planar_ && precesses(body.moments) ? body.moments : Vec3{},
                    .linear_retention = retention(def.linear_damping, step_s_),
                    .angular_retention = retention(def.angular_damping, step_s_)};
  motions[slot].gravity_scale = body.gravity_scale = std::isinf(body.mass) ? 0 : def.gravity_scale;
}

void for_each_inner_sphere(const Body& body, FunctionRef<void(InnerSphere, const Surface&)> visit) {
  const auto* compound = std::get_if<CompoundRef>(&body.shape);
  if (compound == nullptr) return visit(inner_sphere(body.shape), body.surface);
  for (const Child& child : (*compound)->children()) {
    if (child.trigger) continue;
    const InnerSphere ball = inner_sphere(child.shape);
    visit({child.pose * ball.center, ball.radius}, surface_of(child, body.surface));
  }
}

void Bodies::set_extents(uint32_t slot) {
  Body& body = cold[slot];
  const Aabb box = bounds(body.shape);
  const auto* sphere = std::get_if<Sphere>(&body.shape);
  const auto* capsule = std::get_if<Capsule>(&body.shape);
  const float convex_radius = sphere != nullptr ? sphere->radius : capsule != nullptr ? capsule->radius : 0;
  float thinnest = max_component(box.half_size());
  for_each_inner_sphere(body,
                        [&](InnerSphere ball, const Surface&) { thinnest = min(thinnest, ball.radius); });
  extents[slot] = {.offset = box.center() - body.local_center,
                   .convex_radius = convex_radius,
                   .half_size = box.half_size() - splat(convex_radius),
                   .sleep_speed = body.motion == Motion::dynamic ? tuning::kSleepSpeed_mps : 0,
                   .inner_radius = thinnest};
  if (body.motion == Motion::fixed) return;
  extents[slot].radius = outer_radius(body.shape, body.local_center);
  motions[slot].turn_radius = max(extents[slot].radius - convex_radius, 0);
}

Vehicle& Bodies::vehicle(uint32_t slot) {
  assert(cold[slot].is_vehicle);
  return *std::ranges::lower_bound(vehicles, slot, {}, &Vehicle::slot);
}

/// Adds, replaces or removes the body's vehicle, and extends its bounds over the wheels.
void Bodies::set_vehicle(uint32_t slot, const Boxed<VehicleDef>& def) {
  auto place = std::ranges::lower_bound(vehicles, slot, {}, &Vehicle::slot);
  const bool was_vehicle = place != vehicles.end() && place->slot == slot;
  cold[slot].is_vehicle = def.has_value();
  if (!def) {
    if (was_vehicle) vehicles.erase(place);
    return;
  }
  if (!was_vehicle) place = vehicles.insert(place, {.slot = slot});
  describe_vehicle(*place, *def, cold[slot].mass, cold[slot].local_center);

  BodyExtent& extent = extents[slot];
  const Aabb wheels = reach_of_wheels(*place);
  const Aabb box = merge(box_around(extent.offset, extent.half_size + splat(extent.convex_radius)), wheels);
  extent.offset = box.center();
  extent.half_size = box.half_size();
  extent.convex_radius = 0;
  extent.radius = motions[slot].turn_radius =
      max(extent.radius, length(max(abs(wheels.min), abs(wheels.max))));
}

void Bodies::set_pose(uint32_t slot, const Transform& pose) {
  const Body& body = cold[slot];
  BodyMotion& motion = motions[slot];
  motion.rotation = body.axis_aligned ? Quat{} : pose.rotation;
  motion.center = pose.position + rotate(motion.rotation, body.local_center);
  if (!planar_ || body.motion != Motion::dynamic) return;

  const Vec3 z = unrotate(motion.rotation * inertias[slot].axes, {0, 0, 1});
  float moment = 0;
  for (int axis = 0; axis < 3; ++axis)
    moment += std::abs(z[axis]) > 1e-4F ? z[axis] * z[axis] * body.moments[axis] : 0;
  inertias[slot].inverse_inertia = splat(1 / moment);
}

void Bodies::set_velocity(uint32_t slot, Vec3 velocity, Vec3 angular_velocity) {
  if (cold[slot].motion == Motion::fixed) return;
  if (cold[slot].fixed_rotation) angular_velocity = {};
  if (planar_) velocity.z = angular_velocity.x = angular_velocity.y = 0;
  motions[slot].velocity = clamp_length(velocity, kMaxSpeed_mps);
  motions[slot].angular_velocity = clamp_length(angular_velocity, kMaxSpin_radps);
}

Vec3 Bodies::spin_from(uint32_t slot, Vec3 angular_impulse) const {
  const Quat axes = motions[slot].rotation * inertias[slot].axes;
  return rotate(axes, inertias[slot].inverse_inertia * unrotate(axes, clamp_length(angular_impulse, 1e18F)));
}

float Bodies::inverse_mass_at(uint32_t slot, Vec3 anchor) const {
  const BodyInertia& inertia = inertias[slot];
  const Vec3 arm = unrotate(inertia.axes, anchor);
  return inertia.inverse_mass +
         max_component(inertia.inverse_inertia * (splat(length_squared(arm)) - arm * arm));
}

void Bodies::add_awake(uint32_t slot) {
  assert(serials[slot] != 0 && cold[slot].motion != Motion::fixed);
  awake.push_back(slot);
  in_solver[slot] = static_cast<SolverBody>(awake.size()) | (is_dynamic(slot) ? 0 : kReadOnly);
}

void Bodies::remove_awake(uint32_t slot) {
  const SolverBody place = in_solver[slot] & ~kReadOnly;
  assert(is_awake(slot) && awake[place - 1] == slot);
  const uint32_t last = awake[place - 1] = awake.back();
  in_solver[last] = place | (in_solver[last] & kReadOnly);
  in_solver[slot] = kImmovable;
  awake.pop_back();
}

}  // namespace arbiter::physics
