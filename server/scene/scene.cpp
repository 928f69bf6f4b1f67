#include "scene/scene.hpp"

#include <fmt/core.h>

#include <map>

#include "base/key_reader.hpp"
#include "room/names.hpp"
#include "scene/level.hpp"
#include "scene/script.hpp"
#include "scene/spawn_points.hpp"

namespace arbiter::scene {
namespace {

void take_name(Json at, const std::string& name, Names& names) {
  if (!names.take(name)) at["name"].fail(fmt::format("the name {} is taken", in_quotes(name)));
}

/// The levels' bodies come first, but the names that the scene file gives are taken before theirs.
void add_bodies(const SceneKeys& keys, Resolver& resolver, MeshFiles& files, Assembly& assembly) {
  Scene& scene = assembly.scene;
  std::vector<room::BodyDescription> own;
  for (const BodyKeys& body : keys.bodies) {
    for (room::BodyDescription& copy :
         resolver.bodies(body, physics::kMaxBodies - own.size(), scene.totals)) {
      take_name(body.at, copy.name, assembly.body_names);
      add_bounds(scene.totals, copy.def);
      own.push_back(std::move(copy));
    }
  }
  for (const JointKeys& joint : keys.joints) take_name(joint.at, joint.name, assembly.joint_names);
  for (const LevelKeys& level : keys.levels) {
    if (!level.name) continue;
    require(level.at, room::check_name(*level.name));
    take_name(level.at, *level.name, assembly.body_names);
  }

  for (const LevelKeys& level : keys.levels) {
    require_scale(level.at, level.scale);
    require(level.at, physics::check_position(level.pose.position));
    const LevelPlacement placement{level.pose, level.scale, resolve_surface(level.at, {}), level.name};
    located(level.at["file"], [&] { add_level(portable_path(level.file), placement, files, assembly); });
    if (scene.room.bodies.size() + own.size() > physics::kMaxBodies) {
      level.at.fail(fmt::format("past the limit of {} bodies", physics::kMaxBodies));
    }
  }
  scene.room.bodies.insert(scene.room.bodies.end(), std::move_iterator(own.begin()),
                           std::move_iterator(own.end()));
  for (const BodyKeys& body : keys.bodies) {
    const std::string& ignored = body.body.ignore;
    const uint32_t id = room::number_in(ignored);
    if (!ignored.empty() && !assembly.body_names.contains(ignored) &&
        (id == 0 || id > scene.room.bodies.size()))
      body.at["ignore"].fail("there is no body named " + in_quotes(ignored));
  }
}

void add_joints(std::span<const JointKeys> joints, const Resolver& resolver, room::RoomDescription& room) {
  if (joints.empty()) return;
  std::map<std::string, Vec3> positions;
  for (size_t i = 0; i < room.bodies.size(); ++i) {
    const room::BodyDescription& body = room.bodies[i];
    positions[fmt::format("#{}", i + 1)] = body.def.pose.position;
    if (!body.name.empty()) positions[body.name] = body.def.pose.position;
  }
  const auto position_of = [&](const std::string& body) {
    return positions.contains(body) ? std::optional(positions.at(body)) : std::nullopt;
  };
  for (const JointKeys& joint : joints) {
    for (const Json end : {joint.at["a"], joint.at["b"]}) {
      if (end && !position_of(std::string(end.string())))
        end.fail("there is no body named " + in_quotes(end.string()));
    }
    if (room.joints.size() >= physics::kMaxJoints)
      joint.at.fail(fmt::format("past the limit of {} joints", physics::kMaxJoints));
    room.joints.push_back(resolver.joint(joint, position_of));
  }
}

room::PlayerSettings resolve_player(Json at, room::PlayerSettings player, Resolver& resolver) {
  player.body = resolver.player_body(at["body"], player.control);
  require(at, room::check(player));
  return player;
}

Interest resolve_interest(const InterestKeys& keys) {
  if (keys.radius <= 0) keys.at["radius"].fail("must be positive");
  if (keys.margin && *keys.margin < 0) keys.at["margin"].fail("must not be negative");
  return {keys.radius, keys.margin.value_or(keys.radius / 10)};
}

CollisionEvents resolve_collision_events(const CollisionEventKeys& keys) {
  if (keys.min_speed < 0) keys.at["min_speed"].fail("must not be negative");
  if (keys.min_impulse < 0) keys.at["min_impulse"].fail("must not be negative");
  return {keys.min_speed, keys.min_impulse};
}

/// The least capsule that holds both the default ball and the default walker.
physics::Shape any_default_player() {
  const auto half_size = [](room::Control control) {
    return physics::bounds(room::PlayerSettings::default_body(control).def.shape).half_size();
  };
  const Vec3 half = max(half_size(room::Control::roll), half_size(room::Control::walk));
  return physics::Capsule{half.x, half.y - half.x};
}

/// A bare level does not say who will play it, so its points suit either default body if there is room.
Scene finish(Assembly& assembly, Json given_points, bool bare_level, const Progress& progress) {
  room::RoomDescription& room = assembly.scene.room;
  std::vector<Vec3>& points = room.player.spawn_points;
  if (progress) progress("looking at where players spawn");
  if (points.empty()) {
    if (bare_level) points = find_spawn_points(room, any_default_player());
    if (points.empty()) points = find_spawn_points(room, room.player.body.def.shape);
  } else {
    for (const SpawnProblem& problem : fit_spawn_points(room)) {
      assembly.warnings.add(given_points.item(problem.index), problem.text);
    }
  }
  assembly.scene.warnings = assembly.warnings.lines();
  return std::move(assembly.scene);
}

Scene load_bare_level(const std::filesystem::path& file, const Progress& progress) {
  Assembly assembly;
  room::RoomDescription& room = assembly.scene.room;
  MeshFiles files({}, room.world.octree, assembly.warnings, progress);
  add_level(file, {}, files, assembly);
  if (room.bodies.size() > physics::kMaxBodies) {
    throw BadInput(fmt::format("{}: past the limit of {} bodies", shown(file), physics::kMaxBodies));
  }
  room.world.kill_height = min(room.world.kill_height, assembly.scene.totals.bounds.min.y - 100);

  Scene scene = finish(assembly, {}, /*bare_level=*/true, progress);
  if (scene.room.player.spawn_points.empty()) {
    scene.warnings.push_back(shown(file) + ": no open floor was found for players to spawn on; is y up?");
  }
  return scene;
}

}  // namespace

Scene load(const std::filesystem::path& file, const Progress& progress) {
  const std::string extension = extension_of(file);
  if (extension != ".json" && extension != ".jsonc") return load_bare_level(file, progress);
  return parse(read_file(file, kMaxSceneFileBytes), file, progress);
}

Scene parse(std::string_view text, const std::filesystem::path& file, const Progress& progress) {
  const JsonDocument document(to_utf8(std::string(text), file), shown(file));
  const auto keys = read_json<SceneKeys>(document.root());
  require(keys.at["world"], physics::check(keys.world));

  Assembly assembly;
  Scene& scene = assembly.scene;
  MeshFiles files(file.parent_path(), keys.world.octree, assembly.warnings, progress);
  Resolver resolver(keys.world, &files, assembly.warnings);
  scene.room.world = keys.world;
  scene.room.player = resolve_player(keys.at["player"], keys.player, resolver);
  if (keys.interest) scene.interest = resolve_interest(*keys.interest);
  if (keys.collision_events) scene.collision_events = resolve_collision_events(*keys.collision_events);
  add_bodies(keys, resolver, files, assembly);
  add_joints(keys.joints, resolver, scene.room);
  scene.script = resolve_script(keys.script, resolver);
  require_names(keys.script, scene);
  return finish(assembly, keys.at["player"]["spawn_points"], /*bare_level=*/false, progress);
}

std::vector<room::ScriptStep> parse_script(std::string_view text, const std::filesystem::path& file,
                                           const physics::WorldSettings& world) {
  const JsonDocument document(to_utf8(std::string(text), file), shown(file));
  Warnings unheard;
  MeshFiles files(file.parent_path(), world.octree, unheard, {});
  Resolver resolver(world, &files, unheard);
  return resolve_script(read_json<std::vector<StepKeys>>(document.root()), resolver);
}

std::vector<room::Command> read_request_step(Json step, const physics::WorldSettings& world) {
  Warnings unheard;
  return Resolver(world, nullptr, unheard)
      .commands(step, read_json<CommandKeys>(step).command, kMaxRequestSteps);
}

std::vector<Vec3> load_points(const std::filesystem::path& file) {
  Warnings unheard;
  return MeshFile(file, unheard).points();
}

}  // namespace arbiter::scene
