#include "fitting/fit.hpp"

#include <fmt/format.h>

#include "cli/options.hpp"
#include "cli/output.hpp"
#include "scene/scene.hpp"

namespace arbiter::cli {
namespace {

struct Fits {
  explicit Fits(std::span<const Vec3> points)
      : aabb(fitting::aligned_box(points)),
        ritter(fitting::ritter_sphere(points)),
        welzl(fitting::welzl_sphere(points)),
        obb(fitting::oriented_box(points)),
        hull(fitting::exact_hull(points)) {}

  Aabb aabb;
  fitting::Ball ritter, welzl;
  fitting::OrientedBox obb;
  fitting::ExactHull hull;
};

// Both kinds of report print every digit, so that a volume still holds its points once it is in a scene file.
std::string numbers(std::initializer_list<float> values) {
  return fmt::format("[{}]", fmt::join(values, ","));
}
std::string numbers(Vec3 v) { return numbers({v.x, v.y, v.z}); }
std::string numbers(Quat q) { return numbers({q.x, q.y, q.z, q.w}); }

void print_fits_json(const Fits& fits) {
  const auto ball = [](const fitting::Ball& b) {
    return fmt::format(R"({{"center":{},"radius":{}}})", numbers(b.center), b.radius);
  };
  print(fmt::format(R"({{"aabb":{{"min":{},"max":{}}},"ritter":{},"welzl":{},)", numbers(fits.aabb.min),
                    numbers(fits.aabb.max), ball(fits.ritter), ball(fits.welzl)));
  print(fmt::format(R"("obb":{{"center":{},"half_size":{},"rotation":{}}},"hull":{{"points":[)",
                    numbers(fits.obb.center), numbers(fits.obb.half_size), numbers(fits.obb.rotation)));
  for (size_t i = 0; i < fits.hull.points.size(); ++i)
    print((i > 0 ? "," : "") + numbers(fits.hull.points[i]));
  print(fmt::format("],\"volume\":{}}}}}\n", fits.hull.volume));
}

void print_fits_text(const Fits& fits) {
  const auto row = [](std::string_view name, double volume, const std::string& details) {
    print(fmt::format("{:<8}{:<13.6g}{}\n", name, volume, details));
  };
  const auto ball = [&](std::string_view name, const fitting::Ball& b) {
    row(name, 4.0 / 3 * kPi * b.radius * b.radius * b.radius,
        fmt::format("center {}, radius {}", numbers(b.center), b.radius));
  };
  const auto box_volume = [](Vec3 half) { return 8.0 * half.x * half.y * half.z; };
  print("fit     volume\n");
  row("aabb", box_volume(fits.aabb.half_size()),
      fmt::format("min {}, max {}", numbers(fits.aabb.min), numbers(fits.aabb.max)));
  ball("ritter", fits.ritter);
  ball("welzl", fits.welzl);
  row("obb", box_volume(fits.obb.half_size),
      fmt::format("center {}, half_size {}, rotation {}", numbers(fits.obb.center),
                  numbers(fits.obb.half_size), numbers(fits.obb.rotation)));
  row("hull", fits.hull.volume, fmt::format("{} points", fits.hull.points.size()));
}

}  // namespace

Action declare_fit(Options& options) {
  struct Values {
    std::string file;
    bool json = false;
  };
  const auto values = std::make_shared<Values>();
  options.add("MESH", values->file, "A mesh file (.glb, .gltf, .obj)").required();
  options.add("--json", values->json, "Print the volumes as one line of JSON");
  return [values] {
    (values->json ? print_fits_json : print_fits_text)(Fits(scene::load_points(values->file)));
    return kExitSuccess;
  };
}

}  // namespace arbiter::cli
