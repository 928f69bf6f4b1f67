#include "scene/gltf/meshes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "scene/gltf/accessor.hpp"
#include "scene/gltf/draco.hpp"
#include "scene/limits.hpp"

namespace arbiter::scene::gltf {
namespace {

constexpr uint32_t kList = 4, kStrip = 5, kFan = 6;  // The modes below these are points and lines.

uint32_t triangles_in(uint32_t mode, uint32_t corners) {
  return mode == kList ? corners / 3 : std::max(corners, 2U) - 2;
}

std::vector<physics::TriangleIndices> assemble(uint32_t mode, std::span<const uint32_t> corners) {
  std::vector<physics::TriangleIndices> triangles(triangles_in(mode, static_cast<uint32_t>(corners.size())));
  for (size_t i = 0; i < triangles.size(); ++i) {
    if (mode == kList) triangles[i] = {corners[3 * i], corners[3 * i + 1], corners[3 * i + 2]};
    if (mode == kStrip) triangles[i] = {corners[i], corners[i + 1 + i % 2], corners[i + 2 - i % 2]};
    if (mode == kFan) triangles[i] = {corners[0], corners[i + 1], corners[i + 2]};
  }
  return triangles;
}

}  // namespace

const Soup& Meshes::get(Json index) {
  const Json mesh = file_.find("meshes", index);
  std::shared_ptr<const Soup>& known = soups_[index.whole()];
  if (!known) {
    Soup soup;
    for (const Json primitive : mesh["primitives"].items()) add_primitive(soup, primitive);
    known = std::make_shared<const Soup>(std::move(soup));
  }
  return *known;
}

void Meshes::add_primitive(Soup& soup, Json primitive) {
  const uint32_t mode = primitive["mode"] ? primitive["mode"].index(kFan + 1, "modes") : kList;
  const Json position = primitive["attributes"]["POSITION"], indices = primitive["indices"];
  if (mode < kList || !position) return;
  const Json counted = file_.find("accessors", indices ? indices : position).required("count");
  count(triangles_in(mode, counted.whole()), 0, counted);

  if (const Json draco = primitive["extensions"]["KHR_draco_mesh_compression"]) {
    const Soup decoded = decode_draco(file_, draco, file_.find("accessors", position));
    // The accessor's count is only a claim, which the compressed data can exceed.
    const uint64_t claimed = triangles_in(mode, counted.whole());
    count(std::max<uint64_t>(decoded.triangles.size(), claimed) - claimed, decoded.points.size(), draco);
    return add_triangles(soup, decoded.points, decoded.triangles);
  }

  const std::vector<Vec3>& points = positions(position);
  std::vector<uint32_t> corners;
  if (indices) {
    corners = read_indices(file_, file_.find("accessors", indices));
  } else {
    corners.resize(points.size());
    std::iota(corners.begin(), corners.end(), 0);
  }
  for (const uint32_t corner : corners) {
    if (corner < points.size()) continue;
    primitive.fail(fmt::format("index {} is out of range: there are {} vertices", corner, points.size()));
  }
  add_triangles(soup, points, assemble(mode, corners));
}

const std::vector<Vec3>& Meshes::positions(Json index) {
  if (index.whole() != last_accessor_) {
    const Json accessor = file_.find("accessors", index);
    last_positions_ = read_vectors(file_, accessor);
    last_accessor_ = index.whole();
    count(0, last_positions_.size(), accessor);
  }
  return last_positions_;
}

void Meshes::count(uint64_t triangles, uint64_t vertices, Json at) {
  triangles_ += triangles;
  vertices_ += vertices;
  if (triangles_ > kMaxTriangles)
    at.fail(fmt::format("this takes the file past {} triangles, the limit", kMaxTriangles));
  // Reading one array for many meshes counts each time, so this bounds the work and not the memory.
  if (vertices_ > kMaxPlacedTriangles)
    at.fail(fmt::format("this takes the file past {} vertices read, the limit", kMaxPlacedTriangles));
}

}  // namespace arbiter::scene::gltf
