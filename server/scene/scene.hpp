#pragma once
// Scene files and levels, read into plain descriptions. docs/reference/scenes.md is the reference.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"
#include "room/command.hpp"

namespace arbiter::scene {

inline constexpr uint32_t kMaxRequestSteps = 4096;  // With each copy that `repeat` makes.

/// How much of the world a player is told about.
struct Interest {
  float radius_m = kInfinity;
  float margin_m = 0;  // A body in view stays so until it is this far past the radius.
};

/// Players and spectators hear nothing of a contact that begins below either of these.
struct CollisionEvents {
  float min_speed_mps = 0;
  float min_impulse_ns = 0;
};

struct Totals {
  uint64_t triangles = 0;          // Of every mesh as its file gives it, with instances counted.
  uint64_t dropped_triangles = 0;  // Those of no area.
  Aabb bounds;                     // Of the levels and bodies, save planes.
};

struct Scene {
  room::RoomDescription room;
  std::vector<room::ScriptStep> script;  // By tick, and in the file's order within one.
  Interest interest;
  CollisionEvents collision_events;
  Totals totals;
  std::vector<std::string> warnings;  // One line each, for the caller to log.
};

/// Told what a load is about to do, such as "reading town.glb".
using Progress = std::function<void(std::string_view stage)>;

// Each of these throws BadInput. Any number of threads may call them at once.

/// Loads a scene file (.json) or a level on its own (.glb, .gltf, .obj).
Scene load(const std::filesystem::path& file, const Progress& progress = {});

/// Reads a scene file's text. `file` names it in errors, and is what its paths are relative to.
Scene parse(std::string_view text, const std::filesystem::path& file, const Progress& progress = {});

/// Reads a list of steps, like a scene's `script`. They may name bodies that only the rules create.
std::vector<room::ScriptStep> parse_script(std::string_view text, const std::filesystem::path& file,
                                           const physics::WorldSettings& world);

/// Reads one step of a controller's request: a script's step without its `tick`. A spawn with `repeat` gives
/// a command for each copy. The step need not be trusted: no file is opened, the work follows the length of
/// the text, and the commands are within a room's limits.
std::vector<room::Command> read_request_step(Json step, const physics::WorldSettings& world = {});

/// The corners of a mesh file's triangles in its world space; all of its points if it has no triangles.
std::vector<Vec3> load_points(const std::filesystem::path& file);

/// The JSON Schema of scene files.
std::string json_schema();

}  // namespace arbiter::scene
