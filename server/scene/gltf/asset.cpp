#include "scene/gltf/asset.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "scene/gltf/accessor.hpp"
#include "scene/text.hpp"

namespace arbiter::scene::gltf {
namespace {

/// Parts of the names of the extensions that we read, or that only concern how things look and sound.
constexpr auto kHarmless = std::to_array<std::string_view>(
    {"KHR_physics_rigid_bodies", "KHR_implicit_shapes", "KHR_draco_mesh_compression", "_meshopt_compression",
     "KHR_mesh_quantization", "EXT_mesh_gpu_instancing", "material", "texture", "light", "technique",
     "animation", "audio", "xmp", "KHR_node_", "MSFT_lod"});
/// Likewise, of other ways to describe physics.
constexpr auto kOtherPhysics =
    std::to_array<std::string_view>({"OMI_physics", "OMI_collider", "_rigid_bodies", "_collision_"});

bool holds_any(std::string_view name, std::span<const std::string_view> parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return name.find(part) != std::string_view::npos; });
}

bool is_deformed(Json node, Json mesh) {
  const std::vector<Json> weights = (node["weights"] ? node : mesh)["weights"].items();
  return node["skin"] || std::ranges::any_of(weights, [](Json weight) { return weight.number() != 0; });
}

}  // namespace

Asset::Asset(std::string bytes, const std::filesystem::path& path, Warnings& warnings)
    : warnings_(warnings), file_(std::move(bytes), path), nodes_(read_nodes(file_)), meshes_(file_) {
  warn_of_extensions();
  if (const uint32_t scenes = file_.root()["scenes"].item_count(); scenes > 1) {
    warnings_.add(fmt::format("{}: it has {} scenes, and only its default, number {}, is loaded",
                              file_.source(), scenes, file_.root()["scene"].whole()));
  }
}

void Asset::warn_of_extensions() {
  for (const Json extension : file_.root()["extensionsUsed"].items()) {
    if (holds_any(extension.string(), kHarmless) || !holds_any(extension.string(), kOtherPhysics)) continue;
    warnings_.add(fmt::format(
        "{}: {} is not read; bodies come from KHR_physics_rigid_bodies, or else the visible meshes collide",
        file_.source(), printable(extension.string(), 80)));
    break;
  }
  // One that hides the geometry itself leaves accessors with no data, and those are errors.
  for (const Json extension : file_.root()["extensionsRequired"].items()) {
    if (holds_any(extension.string(), kHarmless) || holds_any(extension.string(), kOtherPhysics)) continue;
    warnings_.add(fmt::format("{}: the required extension {} is unknown, and is ignored", file_.source(),
                              printable(extension.string(), 80)));
  }
}

void Asset::warn(uint32_t node, std::string_view text) {
  const Json name = nodes_.all[node].json["name"];
  const std::string named = name.kind() == Json::Kind::string ? " (" + in_quotes(name.string()) + ")" : "";
  warnings_.add(fmt::format("{}: nodes[{}]{}: {}", file_.source(), node, named, text));
}

bool Asset::has_rigid_bodies() const {
  return std::ranges::any_of(nodes_.all, [](const Node& node) {
    const Json physics = physics_of(node);
    return node.in_scene && (physics["motion"] || physics["collider"] || physics["trigger"]);
  });
}

Model Asset::scene_model() {
  const bool collides = !has_rigid_bodies();
  Model model;
  for (uint32_t i = 0; i < nodes_.all.size(); ++i) {
    if (nodes_.all[i].in_scene) place(model, i, nodes_.all[i].world, collides);
  }
  model.meshes = meshes_.decoded();
  return model;
}

Model Asset::subtree_model(uint32_t node, const Affine& to) {
  Model model;
  for (std::vector<std::pair<uint32_t, Affine>> open{{node, to}}; !open.empty();) {
    const auto [at, where] = open.back();
    open.pop_back();
    place(model, at, where, true);
    for (const uint32_t child : nodes_.all[at].children)
      open.emplace_back(child, where * nodes_.all[child].local);
  }
  model.meshes = meshes_.decoded();
  return model;
}

void Asset::place(Model& model, uint32_t node, const Affine& to, bool collides) {
  const Json json = nodes_.all[node].json, mesh = json["mesh"];
  const Json instancing = json["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
  const std::vector<Affine> instances =
      mesh && instancing ? read_instances(instancing) : std::vector<Affine>(1);
  visits_ += instances.size();
  if (visits_ > kMaxPlacements)
    json.fail(fmt::format("past the limit of {} nodes and instances", kMaxPlacements));
  if (!mesh) return;

  const size_t triangles = meshes_.get(mesh).triangles.size();
  if (triangles == 0) return;
  placed_triangles_ += triangles * instances.size();
  if (placed_triangles_ > kMaxPlacedTriangles) {
    json.fail(fmt::format("past the limit of {} triangles, with instances counted", kMaxPlacedTriangles));
  }
  if (collides && is_deformed(json, file_.find("meshes", mesh)))
    warn(node, "its skin and morph weights are not applied");
  for (const Affine& instance : instances) {
    model.placements.push_back({mesh.whole(), to * instance, static_cast<bool>(instancing)});
  }
}

std::vector<Affine> Asset::read_instances(Json attributes) {
  std::optional<uint32_t> count;
  for (const Json attribute : attributes.members()) {
    const Json given = file_.find("accessors", attribute).required("count");
    if (given.whole() > kMaxPlacements)
      given.fail(fmt::format("past the limit of {} instances", kMaxPlacements));
    if (count && given.whole() != count)
      attribute.fail("its count differs from that of the other attributes");
    count = given.whole();
  }
  const auto read = [&]<class Value>(std::string_view name, auto reader, Value otherwise) {
    const Json index = attributes[name];
    return index ? reader(file_, file_.find("accessors", index))
                 : std::vector<Value>(count.value_or(1), otherwise);
  };
  const std::vector<Vec3> positions = read("TRANSLATION", read_vectors, Vec3{});
  const std::vector<Quat> rotations = read("ROTATION", read_rotations, Quat{});
  const std::vector<Vec3> scales = read("SCALE", read_vectors, Vec3{1, 1, 1});

  std::vector<Affine> instances(positions.size());
  for (size_t i = 0; i < instances.size(); ++i)
    instances[i] = to_affine({positions[i], rotations[i]}, scales[i]);
  return instances;
}

}  // namespace arbiter::scene::gltf
