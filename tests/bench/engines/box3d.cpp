#include <box3d/box3d.h>

#include "tests/bench/engine.hpp"

namespace arbiter::bench {
namespace {

constexpr int kSubSteps = 4;  // What its manual recommends.

b3Vec3 to_box3d(Vec3 v) { return {v.x, v.y, v.z}; }
Vec3 from_box3d(b3Vec3 v) { return {v.x, v.y, v.z}; }

void attach(b3BodyId body, const b3ShapeDef& def, Sphere sphere) {
  const b3Sphere shape{{}, sphere.radius};
  b3CreateSphereShape(body, &def, &shape);
}

void attach(b3BodyId body, const b3ShapeDef& def, Box box) {
  const b3BoxHull shape = b3MakeBoxHull(box.half_size.x, box.half_size.y, box.half_size.z);
  b3CreateHullShape(body, &def, &shape.base);
}

void attach(b3BodyId body, const b3ShapeDef& def, Capsule capsule) {
  const b3Capsule shape{{0, -capsule.half_height, 0}, {0, capsule.half_height, 0}, capsule.radius};
  b3CreateCapsuleShape(body, &def, &shape);
}

class Box3dEngine final : public Engine {
 public:
  Box3dEngine(const Scene& scene, uint32_t threads) {
    b3WorldDef world = b3DefaultWorldDef();
    world.gravity = to_box3d(scene.gravity);
    world.enableSleep = scene.sleep;
    world.workerCount = threads;
    world_ = b3CreateWorld(&world);
    const b3BodyDef fixed = b3DefaultBodyDef();
    origin_ = b3CreateBody(world_, &fixed);

    b3ShapeDef surface = b3DefaultShapeDef();
    surface.baseMaterial.friction = scene.friction;
    surface.baseMaterial.restitution = scene.restitution;
    if (scene.ground) add_ground(*scene.ground, surface);
    for (const Body& body : scene.bodies) add_body(body, surface);
    for (const BallJoint& joint : scene.joints) add_joint(joint);
    b3World_RebuildStaticTree(world_);
  }

  ~Box3dEngine() override {
    b3DestroyWorld(world_);
    if (mesh_ != nullptr) b3DestroyMesh(mesh_);
  }

  void step() override { b3World_Step(world_, kStep_s, kSubSteps); }

  Transform pose(uint32_t body) const override {
    const auto [p, q] = b3Body_GetTransform(bodies_[body]);
    return {from_box3d(p), {q.v.x, q.v.y, q.v.z, q.s}};
  }
  Vec3 velocity(uint32_t body) const override { return from_box3d(b3Body_GetLinearVelocity(bodies_[body])); }
  uint32_t awake_bodies() const override { return b3World_GetAwakeBodyCount(world_); }

  std::optional<float> cast(const Sightline& line) const override {
    const b3RayResult result =
        b3World_CastRayClosest(world_, to_box3d(line.start), to_box3d(line.displacement), filter_);
    return result.hit ? std::optional(result.fraction) : std::nullopt;
  }

 private:
  void add_ground(const Ground& ground, const b3ShapeDef& surface) {
    std::vector<b3Vec3> vertices;
    vertices.reserve(ground.vertices.size());
    for (const Vec3 vertex : ground.vertices) vertices.push_back(to_box3d(vertex));
    std::vector<int32_t> indices(ground.indices.begin(), ground.indices.end());
    const b3MeshDef def{.vertices = vertices.data(),
                        .indices = indices.data(),
                        .vertexCount = static_cast<int>(vertices.size()),
                        .triangleCount = static_cast<int>(indices.size() / 3),
                        .identifyEdges = true};
    mesh_ = b3CreateMesh(&def, nullptr, 0);
    b3CreateMeshShape(origin_, &surface, mesh_, {1, 1, 1});
  }

  void add_body(const Body& body, b3ShapeDef surface) {
    b3BodyDef def = b3DefaultBodyDef();
    def.type = body.is_static() ? b3_staticBody : b3_dynamicBody;
    def.position = to_box3d(body.pose.position);
    def.rotation = {to_box3d(body.pose.rotation.xyz()), body.pose.rotation.w};
    def.linearVelocity = to_box3d(body.velocity);
    def.angularVelocity = to_box3d(body.angular_velocity);
    bodies_.push_back(b3CreateBody(world_, &def));
    surface.density = body.density;
    std::visit([&](auto solid) { attach(bodies_.back(), surface, solid); }, body.shape);
  }

  void add_joint(const BallJoint& joint) {
    b3SphericalJointDef def = b3DefaultSphericalJointDef();
    def.base.bodyIdA = joint.parent ? bodies_[*joint.parent] : origin_;
    def.base.bodyIdB = bodies_[joint.child];
    def.base.localFrameA.p = to_box3d(joint.in_parent);
    def.base.localFrameB.p = to_box3d(joint.in_child);
    b3CreateSphericalJoint(world_, &def);
  }

  b3WorldId world_{};
  b3BodyId origin_{};  // Holds the ground, and the joints to the world.
  b3MeshData* mesh_ = nullptr;
  b3QueryFilter filter_ = b3DefaultQueryFilter();
  std::vector<b3BodyId> bodies_;
};

}  // namespace

std::unique_ptr<Engine> make_engine(const Scene& scene, const Job& job) {
  return std::make_unique<Box3dEngine>(scene, job.threads);
}

}  // namespace arbiter::bench
