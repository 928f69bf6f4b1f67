#include "scene/gltf/colliders.hpp"

#include <fmt/core.h>

#include "fitting/fit.hpp"
#include "scene/geometry/convex_parts.hpp"
#include "scene/scene.hpp"
#include "scene/text.hpp"

namespace arbiter::scene::gltf {
namespace {

/// Stands for an infinite side of a plane that is not a half-space.
constexpr float kOpenPlaneSize_m = 20'000;

bool nearly_equal(float a, float b) { return std::abs(a - b) <= 1e-4F * max(a, b); }

/// Points on a circle in the xy plane, from the x axis. `count` is a power of two, from 4: halving angles
/// needs only square roots, which every CPU rounds alike.
std::vector<Vec3> circle(size_t count) {
  std::vector<Vec3> points{{1, 0, 0}, {0, 1, 0}, {-1, 0, 0}, {0, -1, 0}};
  while (points.size() < count) {
    std::vector<Vec3> finer;
    for (size_t i = 0; i < points.size(); ++i) {
      finer.insert(finer.end(), {points[i], normalize(points[i] + points[(i + 1) % points.size()])});
    }
    points = std::move(finer);
  }
  return points;
}

void add_disc(std::vector<Vec3>& points, float y, float radius, size_t corners) {
  for (const Vec3 on : circle(corners)) points.push_back({on.x * radius, y, on.y * radius});
}

void add_ball(std::vector<Vec3>& points, float y, float radius) {
  for (const Vec3 on : circle(16)) {
    if (on.x >= 0) add_disc(points, y + on.y * radius, on.x * radius, 16);
  }
}

physics::Child hull_child(std::vector<Vec3> points, const Affine& to) {
  for (Vec3& point : points) point = to.linear * point;
  return {fitting::make_hull(points).hull, {to.origin, {}}};
}

float size_or(Json json, float otherwise) {
  if (json.number(otherwise) < 0) json.fail("must not be negative");
  return json.number(otherwise);
}

}  // namespace

std::vector<physics::Child> Colliders::build(uint32_t node, Json geometry, const Affine& to_body,
                                             physics::Motion motion) {
  const Use use{node, to_body, split(to_body), motion};
  if (use.where.scale == Vec3{}) return {};
  try {
    if (const Json shape = geometry["shape"]) {
      return implicit(
          use, find_in(asset_.file().root()["extensions"]["KHR_implicit_shapes"]["shapes"], "shapes", shape));
    }
    const Soup& soup = soup_of(node, geometry);
    if (soup.triangles.empty()) {
      asset_.warn(node, "its geometry has no triangles, and is left out");
      return {};
    }
    const bool dynamic = motion == physics::Motion::dynamic;
    return from_soup(use, soup,
                     geometry["convexHull"].boolean() ? Form::hull
                     : dynamic                        ? Form::parts
                                                      : Form::surface);
  } catch (const Error&) {
    throw;
  } catch (const std::invalid_argument& error) {
    geometry.fail(error.what());
  }
}

std::vector<physics::Child> Colliders::implicit(const Use& use, Json shape) {
  const std::string_view type = shape.required("type").string();
  if (type == "sphere" || type == "capsule" || type == "cylinder") return round(use, type, shape[type]);
  if (type == "plane") return plane(use, shape[type]);
  if (type != "box") shape["type"].fail("unknown shape " + in_quotes(type));

  const Vec3 half = shape[type]["size"].vector({1, 1, 1}) / 2;
  if (min_component(half) <= 0) shape[type]["size"].fail("must be positive");
  if (use.where.exact) return {{physics::Box{half * abs(use.where.scale)}, use.where.pose}};
  std::vector<Vec3> corners(8);
  for (int i = 0; i < 8; ++i)
    corners[i] = half * Vec3{i & 1 ? 1.F : -1.F, i & 2 ? 1.F : -1.F, i & 4 ? 1.F : -1.F};
  return {hull_child(std::move(corners), use.to_body)};
}

std::vector<physics::Child> Colliders::round(const Use& use, std::string_view type, Json sizes) {
  const bool sphere = type == "sphere", cylinder = type == "cylinder";
  const float top = sphere ? size_or(sizes["radius"], 0.5F) : size_or(sizes["radiusTop"], 0.25F);
  const float bottom = sphere ? top : size_or(sizes["radiusBottom"], 0.25F);
  const float half_height = sphere ? 0 : size_or(sizes["height"], 0.5F) / 2;

  const Vec3 scale = abs(use.where.scale);
  const bool stays_round =
      use.where.exact && nearly_equal(scale.x, scale.z) && (cylinder || nearly_equal(scale.x, scale.y));
  if (stays_round && nearly_equal(top, bottom)) {
    const float radius = top * scale.x, half = half_height * scale.y;
    if (cylinder) return {{physics::Cylinder{radius, half}, use.where.pose}};
    if (half == 0) return {{physics::Sphere{radius}, use.where.pose}};
    return {{physics::Capsule{radius, half}, use.where.pose}};
  }

  asset_.warn(use.node,
              fmt::format("a {} {} is approximated by a hull", stays_round ? "tapered" : "stretched", type));
  std::vector<Vec3> points;
  for (const auto& [y, radius] : {std::pair{half_height, top}, {-half_height, bottom}}) {
    cylinder ? add_disc(points, y, radius, 32) : add_ball(points, y, radius);
  }
  return {hull_child(std::move(points), use.where.exact ? to_affine(use.where.pose, scale) : use.to_body)};
}

std::vector<physics::Child> Colliders::plane(const Use& use, Json sizes) {
  const bool one_sided = !sizes["doubleSided"].boolean();
  if (one_sided && !sizes["sizeX"] && !sizes["sizeZ"] && use.motion == physics::Motion::fixed) {
    const Vec3 normal = normalize(cross(use.to_body.linear.z, use.to_body.linear.x));
    return {{physics::Plane{use.where.exact ? Vec3{0, 1, 0} : normal},
             {use.to_body.origin, use.where.exact ? use.where.pose.rotation : Quat{}}}};
  }
  if (one_sided) asset_.warn(use.node, "a one-sided plane that is finite or moves is solid from both sides");
  const float x = size_or(sizes["sizeX"], kOpenPlaneSize_m) / 2,
              z = size_or(sizes["sizeZ"], kOpenPlaneSize_m) / 2;
  const Soup quad{{{-x, 0, -z}, {-x, 0, z}, {x, 0, z}, {x, 0, -z}}, {{0, 1, 2}, {0, 2, 3}}};
  const Form form = use.motion == physics::Motion::dynamic ? Form::hull : Form::surface;
  std::vector<physics::Child> children;
  for (const physics::Shape& shape : make_shapes(use, quad, use.to_body, form)) children.push_back({shape});
  return children;
}

std::vector<physics::Child> Colliders::from_soup(const Use& use, const Soup& soup, Form form) {
  std::vector<physics::Shape> shapes;
  if (use.where.exact) {
    // A mesh is scaled as it is used. Hulls are built to scale, and shared where the scales all but agree.
    const Vec3 scale = form == Form::surface ? Vec3{1, 1, 1} : use.where.scale;
    const auto rounded = [](float s) {
      return static_cast<int64_t>(std::floor(clamp(s, -1e9F, 1e9F) * 1e5 + 0.5));
    };
    const auto [entry, fresh] =
        shapes_.try_emplace({&soup, form, {rounded(scale.x), rounded(scale.y), rounded(scale.z)}});
    if (fresh) entry->second = make_shapes(use, soup, scaling(scale), form);
    shapes = entry->second;
  } else {
    shapes = make_shapes(use, soup, use.to_body, form);
  }
  if (form == Form::parts) {
    asset_.warn(use.node,
                fmt::format("a dynamic body cannot hold a mesh, so it is approximated by {} convex hull{}",
                            shapes.size(), shapes.size() == 1 ? "" : "s"));
  }

  std::vector<physics::Child> children;
  for (physics::Shape& shape : shapes) {
    auto* const instance = std::get_if<physics::MeshInstance>(&shape);
    if (instance && use.where.exact) instance->scale = use.where.scale;
    children.push_back({shape, use.where.exact ? use.where.pose : Transform{}});
  }
  return children;
}

std::vector<physics::Shape> Colliders::make_shapes(const Use& use, const Soup& soup, const Affine& to,
                                                   Form form) {
  triangles_ += soup.triangles.size();
  if (triangles_ > kMaxTriangles) {
    throw std::invalid_argument(
        fmt::format("the colliders are past the limit of {} triangles", kMaxTriangles));
  }
  Soup placed;
  add_transformed(placed, soup, to);
  if (form == Form::parts) {
    const std::vector<physics::HullRef> hulls = convex_parts(placed);
    return {hulls.begin(), hulls.end()};
  }
  if (form == Form::hull) {
    const fitting::FittedHull fitted = fitting::make_hull(placed.points);
    if (fitted.reduced) asset_.warn(use.node, "its hull has too many corners, and is simplified");
    if (fitted.thickened) asset_.warn(use.node, "its hull is flat, and is given a little thickness");
    return {fitted.hull};
  }
  const auto mesh =
      std::make_shared<const physics::Mesh>(std::move(placed.points), std::move(placed.triangles), octree_);
  if (!mesh->triangles().empty()) return {physics::MeshInstance{mesh}};
  asset_.warn(use.node, "its geometry has no area, and is left out");
  return {};
}

const Soup& Colliders::soup_of(uint32_t node, Json geometry) {
  if (const Json mesh = geometry["mesh"]) return asset_.meshes().get(mesh);
  if (!geometry["node"]) geometry.fail(R"(it needs a "shape", a "mesh" or a "node")");

  // A collider that names its own node is in that node's space already.
  const uint32_t source = geometry["node"].index(asset_.nodes().all.size(), "nodes");
  const Model model =
      asset_.subtree_model(source, source == node ? Affine{} : asset_.nodes().all[source].local);
  if (model.placements.size() == 1) {
    const ScaledPose where = split(model.placements[0].to_world);
    if (where.exact && where.pose == Transform{} && where.scale == Vec3{1, 1, 1}) {
      return *model.meshes[model.placements[0].mesh];
    }
  }
  const auto [entry, fresh] = subtrees_.try_emplace({source, source == node});
  if (fresh) entry->second = flatten(model, {});
  return entry->second;
}

}  // namespace arbiter::scene::gltf
