#include "physics/world.hpp"
#include "tests/bench/descriptions.hpp"
#include "tests/bench/engine.hpp"

namespace arbiter::bench {
namespace {

uint64_t now_ns() {
  return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
}

class ArbiterEngine final : public Engine {
 public:
  ArbiterEngine(const Scene& scene, uint32_t threads)
      : pool_(threads > 1 ? physics::make_thread_pool(threads) : nullptr),
        world_(world_settings(scene), pool_ ? *pool_ : physics::serial_executor()) {
    for_each_body_def(scene, [&](const physics::BodyDef& def) { bodies_.push_back(world_.add_body(def)); });
    if (scene.ground) bodies_.erase(bodies_.begin());
    for (const BallJoint& joint : scene.joints)
      world_.add_joint(joint_def(joint), joint.parent ? bodies_[*joint.parent] : physics::BodyId{},
                       bodies_[joint.child]);
    world_.forget_changes();
    world_.profile_with(now_ns);
  }

  void step() override {
    world_.step();
    world_.forget_changes();
  }
  Transform pose(uint32_t body) const override { return world_.state(bodies_[body]).pose; }
  Vec3 velocity(uint32_t body) const override { return world_.state(bodies_[body]).velocity; }
  uint32_t awake_bodies() const override { return world_.counts().awake; }

  std::optional<float> cast(const Sightline& line) const override {
    const float reach = length(line.displacement), per_metre = 1 / reach;
    const auto hit = world_.raycast({line.start, line.displacement * per_metre, reach});
    return hit ? std::optional(hit->distance * per_metre) : std::nullopt;
  }

  Figures step_details() const override {
    const auto ms = [](uint64_t ns) { return static_cast<double>(ns) / 1e6; };
    const physics::StepProfile& phases = world_.profile();
    const physics::WorldCounts counts = world_.counts();
    return {
        {"broadphase_ms", ms(phases.broadphase)},     {"narrowphase_ms", ms(phases.narrowphase)},
        {"prepare_ms", ms(phases.prepare)},           {"solve_ms", ms(phases.solve)},
        {"integrate_ms", ms(phases.integrate)},       {"events_ms", ms(phases.events)},
        {"pairs", static_cast<double>(counts.pairs)}, {"manifolds", static_cast<double>(counts.manifolds)}};
  }

 private:
  std::unique_ptr<physics::Executor> pool_;
  physics::World world_;
  std::vector<physics::BodyId> bodies_;
};

}  // namespace

std::unique_ptr<Engine> make_engine(const Scene& scene, const Job& job) {
  select_simd(job);
  return std::make_unique<ArbiterEngine>(scene, job.threads);
}

}  // namespace arbiter::bench
