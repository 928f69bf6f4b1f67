#include "host/inspector.hpp"

#include <fmt/format.h>

#include <deque>

#include "physics/shapes/mesh.hpp"

namespace arbiter::host {
namespace {

using namespace std::chrono_literals;
using Row = std::array<float, 6>;

Row row_of(Vec3 a, Vec3 b) { return {a.x, a.y, a.z, b.x, b.y, b.z}; }

/// The world's octree of bodies, then those of the scene's static meshes, level by level from their roots.
std::vector<Row> octree_cells(const room::RoomDescription& room, const physics::World* world) {
  std::vector<Row> rows;
  for (const Aabb& cell : world ? world->static_octree_cells() : std::vector<Aabb>{}) {
    if (rows.size() < Inspector::kMaxItems / 2) rows.push_back(row_of(cell.min, cell.max));
  }

  std::deque<std::pair<const physics::BodyDef*, uint32_t>> nodes;
  for (const room::BodyDescription& body : room.bodies) {
    const bool mesh = std::holds_alternative<physics::MeshInstance>(body.def.shape);
    if (mesh && body.def.motion == physics::Motion::fixed) nodes.emplace_back(&body.def, 0);
  }
  for (; !nodes.empty() && rows.size() + physics::OctreeNode::kLanes <= Inspector::kMaxItems;
       nodes.pop_front()) {
    const auto [body, index] = nodes.front();
    const auto& instance = std::get<physics::MeshInstance>(body->shape);
    if (index >= instance.mesh->nodes().size()) continue;
    const physics::OctreeNode& node = instance.mesh->nodes()[index];
    for (uint32_t lane = 0; lane < physics::OctreeNode::kLanes; ++lane) {
      if (!node.used(lane)) continue;
      const Aabb box = node.box(lane);
      const Aabb cell =
          body->pose * box_around(box.center() * instance.scale, abs(box.half_size() * instance.scale));
      rows.push_back(row_of(cell.min, cell.max));
      if (node.links[lane].count == 0) nodes.emplace_back(body, node.links[lane].index);
    }
  }
  return rows;
}

std::vector<Row> contact_points(const physics::World* world) {
  std::vector<Row> rows;
  for (const physics::Event& pair : world ? world->open_pairs() : std::vector<physics::Event>{}) {
    const bool touching = pair.type == physics::EventType::collision_enter;
    if (touching && rows.size() < Inspector::kMaxItems)
      rows.push_back(row_of(pair.touch.point, pair.touch.normal));
  }
  return rows;
}

std::string rows_json(std::string_view type, const std::vector<Row>& rows) {
  std::string json = fmt::format(R"([{{"type":"{}","rows":[)", type);
  for (const Row& row : rows) {
    fmt::format_to(std::back_inserter(json), "{}[{}]", &row == rows.data() ? "" : ",", fmt::join(row, ","));
  }
  return json + "]}]";
}

}  // namespace

bool Inspector::is_asked_for(std::span<const scene::Json> steps) {
  return steps.size() == 1 && steps[0].members().size() == 1 && steps[0]["inspect"];
}

const std::string& Inspector::inspect(scene::Json step, const room::RoomDescription& room,
                                      const physics::World* world, Time now) {
  const std::string_view what = step["inspect"].string();
  if (what == "octree") {
    if (now >= octree_.good_until) octree_ = {rows_json(what, octree_cells(room, world)), now + 1s};
    return octree_.json;
  }
  if (what != "contacts") step["inspect"].fail(R"(expected "octree" or "contacts")");
  if (now >= contacts_.good_until) contacts_ = {rows_json(what, contact_points(world)), now + 50ms};
  return contacts_.json;
}

}  // namespace arbiter::host
