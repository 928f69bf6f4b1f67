#pragma once

#include "scene/gltf/meshes.hpp"
#include "scene/gltf/nodes.hpp"
#include "scene/warnings.hpp"

namespace arbiter::scene::gltf {

/// An open glTF or GLB file. Every fault throws Error.
class Asset {
 public:
  Asset(std::string bytes, const std::filesystem::path& path, Warnings& warnings);

  /// Whether its scene has motions, colliders or triggers. Then they alone collide, and not what is drawn.
  bool has_rigid_bodies() const;
  /// The meshes that its scene draws.
  Model scene_model();
  /// The meshes at and below a node, with that node at `to`.
  Model subtree_model(uint32_t node, const Affine& to);
  /// Adds a warning that names the node.
  void warn(uint32_t node, std::string_view text);

  const File& file() const { return file_; }
  const Nodes& nodes() const { return nodes_; }
  Meshes& meshes() { return meshes_; }

 private:
  void warn_of_extensions();
  void place(Model& model, uint32_t node, const Affine& to, bool collides);
  std::vector<Affine> read_instances(Json attributes);

  Warnings& warnings_;
  File file_;
  Nodes nodes_;
  Meshes meshes_;
  uint64_t visits_ = 0, placed_triangles_ = 0;
};

}  // namespace arbiter::scene::gltf
