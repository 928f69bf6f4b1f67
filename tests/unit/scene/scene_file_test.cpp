#include "tests/unit/scene/support.hpp"

namespace arbiter::scene::test {
namespace {

const std::string kBallScene =
    R"({"bodies": [{"name": "bäll", "shape": {"type": "sphere", "radius": 0.5}, "position": [0, 5, 0]}]})";

Scene from_text(const std::string& text) { return parse(text, "arena.json"); }

std::vector<room::Command> request(const std::string& text) {
  const JsonDocument document(text, "request");
  return read_request_step(document.root());
}

}  // namespace

TEST_CASE("a scene reads the same however it was typed") {
  const std::string ascii = replaced(kBallScene, "ä", "\\u00e4");
  std::string utf16 = "\xFF\xFE";
  for (const char letter : ascii) utf16 += {letter, '\0'};
  for (const std::string& text :
       {kBallScene, ascii, utf16, "\xEF\xBB\xBF" + kBallScene,
        "// one\r\n/* two */" + kBallScene + "// three", replaced(kBallScene, "]}]}", ",],},],}"),
        replaced(kBallScene, "0.5", "5e-1"), replaced(kBallScene, "[0, 5, 0]", "[1e-60, 5.0, -0]"),
        R"({"$schema": "x.json", )" + kBallScene.substr(1)}) {
    const Scene scene = from_text(text);
    const physics::BodyDef& def = body_named(scene, "bäll").def;
    CHECK(std::get<physics::Sphere>(def.shape).radius == 0.5F);
    CHECK(def.pose.position == Vec3{0, 5, 0});
  }
}

TEST_CASE("a mistake in a body is named with its place") {
  const std::vector<std::array<std::string, 3>> mistakes{
      {"position", "postion",
       R"(arena.json:1: bodies[0].postion ("bäll"): unknown key "postion"; did you mean "position"?)"},
      {"radius", "raduis", R"(did you mean "radius"?)"},
      {"sphere", "blob",
       R"(bodies[0].shape.type ("bäll"): unknown type "blob"; expected one of sphere, box)"},
      {"0.5", "\n\n-0.5", R"(arena.json:3: bodies[0].shape.radius ("bäll"): must be from)"},
      {"0.5", "\"0.5\"", R"(expected a number, not "0.5")"},
      {"0.5", "null", "expected a number, not null"},
      {"0.5", "NaN", "radius (\"bäll\"): expected a finite number"},
      {"0.5", "0.5, \"height\": 1", R"(unknown key "height")"},
      {"0.5", "0.5, \"radius\": 1", "the key is given twice"},
      {"0.5", "0.5, \"file\": \"a.obj\"", "only one of"},
      {"5, 0]", "1e39, 0]",
       "position[1] (\"bäll\"): expected a finite number that fits a 32-bit float, not 1e39"},
      {"5, 0]", "1e999, 0]", R"(after the key "position")"},
      {"5, 0]", "5]", "expected [x, y, z], not an array of 2"},
      {"5, 0]", "5e6, 0]", "position (\"bäll\"): must be from -100000 to 100000, not 5000000"},
      {"0.5", "1e-9", "must be from 0.0005 to 100000, not 1e-9"},
      {"0]", R"(0], "mass": 2.5e13)", "must be from 0.000001 to 1e12, not 2.5e13"},
      {"5, 0]", "5 0]", "arena.json:1:93: Missing a comma"},
      {"]}]}", "]}", "the JSON ends too soon"},
      {"]}]}", std::string("]}]}\0x", 6), "arena.json:1:"},
      {"0]", R"(0], "rotation": [0, 0, 0, 0])", "length 0"},
      {"0]", R"(0], "mask": -1)", "whole number"},
      {"0]", R"(0], "restitution": 2)", "restitution (\"bäll\"): must be from 0 to 1"},
      {"0]", R"(0], "mass": 1, "density": 2)", "not both"},
      {"0]", R"(0], "inertia_axes": [0, 0, 0, 1])", R"(bodies[0].inertia_axes ("bäll"): it needs "inertia")"},
      {"0]", R"(0], "motion": "Static")", R"(did you mean "static"?)"},
      {"0]", R"(0], "repeat": {"count": [4000000000, 4000000000, 4000000000]})", "past the limit"},
      {"bäll", "#1", "must not start with '#'"},
      {"bäll", "b\xE4ll", "name (\"b?ll\"): is not UTF-8"},
      {"]}]}", R"(]}, {"name": "bäll", "shape": {"type": "plane"}}]})",
       "bodies[1].name (\"bäll\"): the name"},
      {R"("sphere", "radius": 0.5)", R"("box", "size": [1, 0, 1])", "shape.size"},
      {R"("sphere", "radius": 0.5)", R"("capsule", "radius": 0.5)", R"("height" is missing)"},
      {R"("sphere", "radius": 0.5)", R"("capsule", "radius": 0.5, "height": -1)",
       R"(shape.height ("bäll"): must be from 0 to)"},
      {R"("sphere", "radius": 0.5)", R"("capsule", "radius": 0.5, "height": 200001)",
       R"(shape.height ("bäll"): must be from 0 to)"},
      {R"("sphere", "radius": 0.5)", R"("mesh", "points": [[0,0,0],[1,0,0],[0,1,0]], "indices": [0,1,3])",
       "indices[2]"},
      {R"("sphere", "radius": 0.5)", R"("mesh", "points": [[0,0,0],[1,0,0],[0,1,0]], "indices": [0,1,2])",
       "static or kinematic"},
      {R"("sphere", "radius": 0.5)", R"("hull", "points": [[0,0,0],[1,0,0],[2,0,0]])", "shape.points"},
  };
  for (const auto& mistake : mistakes) {
    CHECK_HOLDS(error_of([&] { from_text(replaced(kBallScene, mistake[0], mistake[1])); }), mistake[2]);
  }
}

TEST_CASE("a mistake elsewhere is named with its place") {
  const std::vector<std::array<std::string, 2>> mistakes{
      {R"("levels": [{"file": "gone.glb"}])", "levels[0].file: gone.glb: No such file"},
      {R"("script": [{"spawn": {"name": "ghost"}}])", R"("shape" is missing)"},
      {R"("world": {"tick_rate": 0})", "world.tick_rate: must be from"},
      {R"("world": {"octree": {"max_items": 0}})", "world.octree.max_items: must be from"},
      {R"("player": {"max_slope": 45})", "player.max_slope: must be from 0 to"},
      {R"("collision_events": {"min_speed": -1})", "collision_events.min_speed: must not be negative"},
      {R"("interest": {"radius": 0})", "interest.radius: must be positive"},
      {R"("joints": [{"type": "ball", "a": "bell"}])", R"(joints[0].a: there is no body named "bell")"},
      {R"("joints": [{"type": "fixed", "a": "bäll", "motor_speed": 1}])", "a fixed joint does not take"},
      {R"("joints": [{"type": "hinge", "a": "bäll", "axis": [0, 0, 0]}])", "joints[0].axis"},
      {R"("joints": [{"type": "distance", "a": "bäll"}])", R"("anchor_b" is missing)"},
      {R"("script": [{"tick": 1, "remove": {"body": "nobody"}}])",
       R"(nothing creates a body named "nobody")"},
      {R"("script": [{"tick": 1, "remove": {"body": "#2"}}])", "script[0].remove.body"},
      {R"("script": [{"tick": 1, "remove": {"body": "#1x"}}])", R"(nothing creates a body named "#1x")"},
      {R"("script": [{"tick": 1, "input": {"player": "bäll"}}])", "nothing creates a player"},
      {R"("script": [{"tick": 0, "remove": {"body": "bäll"}}])", "script[0].tick"},
      {R"("script": [{"tick": 1.5, "remove": {"body": "bäll"}}])", "whole number"},
      {R"("script": [{"tick": 1}])", "a command (spawn, remove"},
      {R"("script": [{"join": {"player": "p"}, "leave": {"player": "p"}}])", "one command"},
      {R"("script": )" + std::string(100'000, '['), "nested 64 deep"},
  };
  for (const auto& mistake : mistakes) {
    CHECK_HOLDS(error_of([&] { from_text("{" + mistake[0] + ", " + kBallScene.substr(1)); }), mistake[1]);
  }
}

TEST_CASE("copies are laid out and named with x fastest") {
  const Scene scene =
      from_text(replaced(kBallScene, "0]", R"(0], "repeat": {"count": [2, 3, 2], "step": [1, 10, 100]})"));
  REQUIRE(scene.room.bodies.size() == 12);
  CHECK(body_named(scene, "bäll.1").def.pose.position == Vec3{1, 5, 0});
  CHECK(body_named(scene, "bäll.4").def.pose.position == Vec3{0, 25, 0});
  CHECK(body_named(scene, "bäll.11").def.pose.position == Vec3{1, 25, 100});
  CHECK(near(scene.totals.bounds, {{-0.5F, 4.5F, -0.5F}, {1.5F, 25.5F, 100.5F}}));
}

TEST_CASE("children inherit what they leave out, and mass can be infinite") {
  const Scene scene =
      from_text(R"({"bodies": [{"friction": 0.2, "restitution": 0.5, "layer": 6, "mass": "infinite",
    "inertia": [1, "infinite", 3], "center_of_mass": [0, -1, 0], "shape": {"type": "compound", "children": [
      {"shape": {"type": "sphere", "radius": 1}},
      {"shape": {"type": "sphere", "radius": 1}, "static_friction": 0.9, "friction_combine": "minimum", "mask": 4},
      {"shape": {"type": "sphere", "radius": 1}, "trigger": true, "position": [2, 0, 0]}]}}]})");
  const physics::BodyDef& def = scene.room.bodies[0].def;
  CHECK(def.surface.material == physics::Material{0.2F, 0.2F, 0.5F});
  CHECK(def.mass == kInfinity);
  CHECK(def.inertia == Vec3{1, kInfinity, 3});
  CHECK(def.center_of_mass == Vec3{0, -1, 0});
  const auto children = std::get<physics::CompoundRef>(def.shape)->children();
  CHECK(physics::surface_of(children[0], def.surface) == def.surface);
  CHECK(children[1].material == physics::Material{0.2F, 0.9F, 0.5F, physics::Combine::minimum});
  CHECK(children[1].filter == physics::Filter{6, 4});
  CHECK(children[2].trigger);
}

TEST_CASE("a player's body starts from its control's default") {
  const Scene scene =
      from_text(R"({"player": {"body": {"mass": 50}, "control": "walk"}, "interest": {"radius": 40}})");
  CHECK(std::get<physics::Capsule>(scene.room.player.body.def.shape).radius == 0.3F);
  CHECK(scene.room.player.body.def.mass == 50.F);
  CHECK(scene.interest.margin_m == 4);
}

TEST_CASE("shapes are fitted to a file, and a mesh is built once") {
  const Folder folder;
  folder.write("art/crate.obj", obj_box({1, 0, 0}, {3, 4, 4}));
  const Scene scene = folder.load("scene.json", R"({"bodies": [
    {"name": "sphere", "shape": {"type": "sphere", "file": "art/crate.obj"}},
    {"name": "aabb", "shape": {"type": "aabb", "file": "art/crate.obj"}},
    {"name": "box", "shape": {"type": "box", "file": "art\\crate.obj"}},
    {"name": "hull", "shape": {"type": "hull", "file": "art/crate.obj", "scale": [2, 1, 1]}},
    {"name": "one", "shape": {"type": "mesh", "file": "art/crate.obj"}, "motion": "static"},
    {"name": "two", "shape": {"type": "mesh", "file": "art/crate.obj", "scale": [-1, 1, 1]}, "motion": "kinematic"}]})");
  const auto shape = [&](const char* name) { return body_named(scene, name).def.shape; };
  CHECK(near(physics::bounds(shape("sphere")), box_around({2, 2, 2}, splat(3)), 1e-3F));
  CHECK(near(physics::bounds(shape("aabb")), {{1, 0, 0}, {3, 4, 4}}));
  CHECK(body_named(scene, "aabb").def.axis_aligned);
  CHECK(near(physics::bounds(shape("box")), {{1, 0, 0}, {3, 4, 4}}, 1e-3F));
  CHECK(near(physics::bounds(shape("hull")), {{2, 0, 0}, {6, 4, 4}}));
  CHECK(near(physics::bounds(shape("two")), {{-3, 0, 0}, {-1, 4, 4}}));
  CHECK(std::get<physics::MeshInstance>(shape("one")).mesh ==
        std::get<physics::MeshInstance>(shape("two")).mesh);
  CHECK(scene.totals.triangles == 24);
}

TEST_CASE("a level is placed, scaled and named") {
  const Folder folder;
  folder.write("Hall.OBJ", obj_box({0, 0, 0}, {1000, 200, 400}));
  const Scene scene = folder.load("scene.json", R"({"levels": [
    {"file": "Hall.OBJ", "scale": [0.01, 0.01, 0.01], "position": [0, 5, 0], "rotation": [0, 1, 0, 0], "friction": 0.1},
    {"file": "Hall.OBJ", "scale": [0.01, 0.01, 0.01]}]})");
  CHECK(body_named(scene, "Hall").def.surface.material.friction == 0.1F);
  CHECK(body_named(scene, "Hall_2").def.motion == physics::Motion::fixed);
  CHECK(near(scene.totals.bounds, {{-10, 0, -4}, {10, 7, 4}}));
  CHECK(scene.warnings.empty());
}

TEST_CASE("a script is ordered by tick, and may name what it creates") {
  const Scene scene = from_text(R"({"script": [
    {"tick": 9, "remove": {"body": "late.1"}},
    {"tick": 2, "spawn": {"name": "late", "shape": {"type": "sphere", "radius": 1}, "repeat": {"count": [2, 1, 1]}}},
    {"tick": 9, "raycast": {"direction": [0, -3e30, 0], "ignore": "#1"}}]})");
  REQUIRE(scene.script.size() == 4);
  CHECK(std::get<room::Spawn>(scene.script[1].command).body.name == "late.1");
  CHECK(std::get<room::Remove>(scene.script[2].command).body == "late.1");
  CHECK(std::get<room::Raycast>(scene.script[3].command).ray.direction == Vec3{0, -1, 0});
}

TEST_CASE("a request is a step without a tick, and opens no file") {
  CHECK(request(R"({"raycast": {"direction": [1, 0, 0], "as_seen_by": "p"}})").size() == 1);
  CHECK(std::get<room::Force>(request(R"({"force": {"body": "b", "torque": [0, 2, 0]}})").at(0)).torque.y ==
        2);

  const std::string file = Folder().write("crate.obj", "");
  for (const char* type : {"sphere", "box", "aabb", "hull", "mesh"}) {
    const std::string shape = R"({"type": ")" + std::string(type) + R"(", "file": ")" + file + "\"}";
    CHECK_HOLDS(
        error_of([&] {
          request(R"({"overlap": {"shape": {"type": "compound", "children": [{"shape": )" + shape + "}]}}}");
        }),
        "a request cannot name a file");
  }
  CHECK_HOLDS(error_of([] { request(R"({"tick": 1, "join": {"player": "p"}})"); }), R"(unknown key "tick")");
  CHECK_HOLDS(error_of([] { request(R"({"add_joint": {"type": "ball", "a": "b"}})"); }),
              R"("anchor" is missing)");
  CHECK_HOLDS(error_of([] {
                request(R"({"spawn": {"shape": {"type": "plane"}, "repeat": {"count": [65, 64, 1]}}})");
              }),
              "there is room for 4096");
}

TEST_CASE("the schema gives each key's type, and allows no others") {
  const JsonDocument schema(json_schema(), "schema");
  const Json body = schema.root()["properties"]["bodies"]["items"];
  CHECK_FALSE(body["additionalProperties"].boolean(true));
  CHECK(body["properties"]["rotation"]["minItems"].whole() == 4);
  CHECK(body["properties"]["motion"]["enum"].items().at(2).string() == "static");
  const Json capsule = schema.root()["definitions"]["shape"]["oneOf"].items().at(3);
  CHECK(capsule["properties"]["type"]["enum"].items().at(0).string() == "capsule");
  CHECK(capsule["required"].item_count() == 3);
}

TEST_CASE("the schema asks for what the reader does") {
  const JsonDocument schema(json_schema(), "schema");
  const Json top = schema.root()["properties"];
  const Json step = top["script"]["items"]["properties"];
  CHECK(top["bodies"]["items"]["required"].items().at(0).string() == "shape");
  CHECK(step["spawn"]["required"].items().at(0).string() == "shape");
  CHECK(top["player"]["properties"]["body"]["required"].kind() == Json::Kind::absent);
  CHECK(step["raycast"]["properties"]["as_seen_by"].kind() == Json::Kind::absent);
}

}  // namespace arbiter::scene::test
