#include <fmt/format.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include "cli/load_scene.hpp"
#include "cli/options.hpp"
#include "cli/output.hpp"
#include "scene/survey.hpp"

namespace arbiter::cli {
namespace {

std::string triple(Vec3 v) { return fmt::format("[{},{},{}]", v.x, v.y, v.z); }

std::string octree_json(const physics::OctreeStats& octree) {
  return fmt::format(R"({{"nodes":{},"leaves":{},"depth":{},"fullest_leaf":{}}})", octree.nodes,
                     octree.leaves, octree.depth, octree.fullest_leaf);
}

std::string strings_json(std::span<const std::string> strings) {
  rapidjson::StringBuffer text;
  rapidjson::Writer writer(text);
  writer.StartArray();
  for (const std::string& string : strings) writer.String(string.c_str());
  writer.EndArray();
  return text.GetString();
}

void print_check_json(const scene::Scene& scene, const scene::Survey& survey) {
  const Aabb bounds = scene.totals.bounds.empty() ? Aabb{{}, {}} : scene.totals.bounds;
  std::vector<std::string> spawn_points;
  spawn_points.reserve(scene.room.player.spawn_points.size());
  for (const Vec3 point : scene.room.player.spawn_points) spawn_points.push_back(triple(point));

  print(fmt::format(R"({{"triangles":{},"dropped_triangles":{},"stored_triangles":{},"stored_vertices":{},)",
                    scene.totals.triangles, scene.totals.dropped_triangles, survey.stored_triangles,
                    survey.stored_vertices));
  print(fmt::format(R"("bounds":{{"min":{},"max":{}}},)", triple(bounds.min), triple(bounds.max)));
  print(fmt::format(R"("bodies":{},"dynamic":{},"kinematic":{},"static":{},"triggers":{},)",
                    scene.room.bodies.size(), survey.dynamic_bodies, survey.kinematic_bodies,
                    survey.static_bodies, survey.triggers));
  print(fmt::format(R"("joints":{},"script_steps":{},"meshes":{},"hulls":{},"geometry_bytes":{},)",
                    scene.room.joints.size(), scene.script.size(), survey.meshes, survey.hulls,
                    survey.geometry_bytes));
  print(fmt::format(R"("mesh_octrees":{},"body_octree":{},)", octree_json(survey.mesh_octrees),
                    octree_json(survey.body_octree)));
  print(fmt::format("\"spawn_points\":[{}],\"warnings\":{}}}\n", fmt::join(spawn_points, ","),
                    strings_json(scene.warnings)));
}

void print_check_text(const scene::Scene& scene, const scene::Survey& survey) {
  const auto row = [](std::string_view title, const std::string& text) {
    print(fmt::format("{:<14}{}\n", title, text));
  };
  const auto point = [](Vec3 v) { return fmt::format("({:.5g}, {:.5g}, {:.5g})", v.x, v.y, v.z); };
  const auto octree = [](const physics::OctreeStats& stats) {
    return fmt::format("{} nodes and {} leaves, {} deep, with at most {} in a leaf", stats.nodes,
                       stats.leaves, stats.depth, stats.fullest_leaf);
  };
  const Aabb& bounds = scene.totals.bounds;
  const Vec3 size = bounds.max - bounds.min;
  const std::vector<Vec3>& spawns = scene.room.player.spawn_points;

  row("bodies",
      fmt::format("{}: {} dynamic, {} kinematic and {} static; {} of them triggers", scene.room.bodies.size(),
                  survey.dynamic_bodies, survey.kinematic_bodies, survey.static_bodies, survey.triggers));
  row("joints", fmt::format("{}", scene.room.joints.size()));
  if (!scene.script.empty())
    row("script", fmt::format("{} steps, up to tick {}", scene.script.size(), scene.script.back().tick));
  if (!bounds.empty()) {
    row("bounds", fmt::format("{} to {}: {:.5g} by {:.5g} by {:.5g} m", point(bounds.min), point(bounds.max),
                              size.x, size.y, size.z));
  }
  row("triangles",
      fmt::format("{}, of which {} have no area", scene.totals.triangles, scene.totals.dropped_triangles));
  if (survey.meshes > 0) {
    row("meshes",
        fmt::format("{} in {} places, holding {} triangles and {} vertices after welding", survey.meshes,
                    survey.mesh_instances, survey.stored_triangles, survey.stored_vertices));
    row("mesh octrees", octree(survey.mesh_octrees));
  }
  if (survey.hulls > 0) row("hulls", fmt::format("{}", survey.hulls));
  if (survey.static_bodies > 1) row("body octree", octree(survey.body_octree));
  row("memory", fmt::format("{:.2f} MB of geometry", static_cast<double>(survey.geometry_bytes) / 1e6));
  row("spawn points",
      spawns.empty() ? "none" : fmt::format("{}, the first at {}", spawns.size(), point(spawns.front())));
  row("warnings", fmt::format("{}", scene.warnings.size()));
  for (const std::string& warning : scene.warnings) print("  " + warning + '\n');
}

}  // namespace

Action declare_check(Options& options) {
  struct Values {
    std::string file;
    bool json = false;
  };
  const auto values = std::make_shared<Values>();
  options.add("FILE", values->file, "A scene (.json) or a level (.glb, .gltf, .obj)").required();
  options.add("--json", values->json, "Print the report as one line of JSON");
  return [values] {
    const scene::Scene scene = load_with_progress(values->file);
    (values->json ? print_check_json : print_check_text)(scene, scene::survey(scene.room));
    return kExitSuccess;
  };
}

}  // namespace arbiter::cli
