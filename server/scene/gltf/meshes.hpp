#pragma once

#include "scene/geometry/model.hpp"
#include "scene/gltf/file.hpp"

namespace arbiter::scene::gltf {

/// A file's meshes, each decoded when it is first needed. Points and lines are left out.
class Meshes {
 public:
  explicit Meshes(File& file) : file_(file), soups_(file.root()["meshes"].item_count()) {}

  /// The mesh that the number `index` refers to. Throws Error.
  const Soup& get(Json index);
  /// By their index in the file; null for those that nobody has asked for.
  const std::vector<std::shared_ptr<const Soup>>& decoded() const { return soups_; }

 private:
  void add_primitive(Soup& soup, Json primitive);
  const std::vector<Vec3>& positions(Json index);
  void count(uint64_t triangles, uint64_t vertices, Json at);

  File& file_;
  std::vector<std::shared_ptr<const Soup>> soups_;
  // The primitives of a mesh often share one array of positions.
  uint32_t last_accessor_ = UINT32_MAX;
  std::vector<Vec3> last_positions_;
  uint64_t triangles_ = 0, vertices_ = 0;
};

}  // namespace arbiter::scene::gltf
