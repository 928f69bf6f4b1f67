// Joins the parts: the server's word, the clock, the predicted room, and what is drawn of it.

#include "client/cpp/library/predictor.hpp"

#include "client/prediction/convert.hpp"
#include "client/prediction/event_log.hpp"
#include "client/prediction/lead_clock.hpp"
#include "client/prediction/presenter.hpp"
#include "room/players/players.hpp"

namespace arbiter::prediction {
namespace {

/// It predicts no farther past the snapshot that is due. In a longer stall the picture stands still.
constexpr float kMaxLead_s = 1;
/// A room that is not drawn for so long, as in a hidden tab, is dropped, or news would pile up for it.
constexpr Time kMaxUndrawn = std::chrono::seconds(5);
constexpr Time kRepeatEvery = std::chrono::milliseconds(100);
/// Each press gets a tick to itself, so a burst of them runs ahead of the clock: by at most so many ticks.
constexpr uint32_t kMaxPressesAhead = 8;
/// The least that the statistics count as a correction.
constexpr float kCountedCorrection_m = 0.001F;
constexpr uint8_t kJump = UINT8_MAX;  // As a kind of event.

/// All that belongs to one world of one room.
struct Simulation {
  explicit Simulation(const physics::WorldSettings& world)
      : max_lead_ticks(static_cast<uint32_t>(kMaxLead_s * world.tick_rate)),
        rollback(world, 2 * max_lead_ticks),
        events(world.tick_rate) {}

  uint32_t max_lead_ticks;
  Rollback rollback;
  EventLog events;
  Presenter presenter;
  uint32_t first_tick = 0;   // The inputs before it left before the clock was set.
  uint32_t newest_tick = 0;  // That has been predicted, or 0 before the first.
};

class EnginePredictor final : public client::Predictor {
 public:
  uint32_t version() const override { return room::kExcerptVersion; }

  void add_geometry(std::span<const uint8_t> geometry) override {
    decoder_.add_geometry(verified<fb::Geometry>(std::as_bytes(geometry)));
    has_news_ = true;
  }
  void forget_geometry(uint32_t id) override { decoder_.forget_geometry(id); }

  void reset(bool with_geometry) override {
    if (with_geometry) decoder_ = {};
    server_ = {};
    stop();
  }

  void set_rate(double rate) override {
    if (std::exchange(rate_, rate) != rate) stop();
  }

  void receive(std::span<const uint8_t> prediction, Time now) override {
    server_.read(prediction);
    stats_.bytes += prediction.size();
    has_news_ = true;
    if (std::exchange(server_.world_is_new, false) || (clock_ && clock_->is_lost())) stop();
    if (now - last_draw_ > kMaxUndrawn) simulation_.reset();
    // Nothing is drawn, so there is nothing to take out.
    if (!simulation_) server_.gone_bodies.clear(), server_.gone_joints.clear();
    if (rate_ == 0) return;

    const encoding::ExcerptHeader& header = server_.header;
    if (!clock_) clock_.emplace(header.tick, rate_, now);
    clock_->advance(now);
    if (simulation_ && header.inputs.tick > simulation_->first_tick) stats_.late_inputs += header.inputs.late;
    if (header.inputs.tick != 0) clock_->take_report(header.inputs.tick, header.inputs.slack);
    clock_->keep_past(header.tick);
    while (inputs_.size() > 1 && inputs_[1].tick <= header.tick + 1) inputs_.pop_front();
    if (simulation_) simulation_->events.forget_until(std::min(header.tick, simulation_->newest_tick));
  }

  bool confirm(client::EventType type, uint32_t a, uint32_t b, uint32_t tick) override {
    if (!simulation_ || !(simulation_->presenter.shows(a) || simulation_->presenter.shows(b))) return false;
    return is_announced(static_cast<physics::EventType>(type)) &&
           simulation_->events.confirm({static_cast<uint8_t>(type), a, b}, tick);
  }

  bool running() const override { return clock_.has_value(); }

  uint32_t stamp(const client::Input& input, bool is_press, Time now) override {
    clock_->advance(now);
    const uint32_t due = clock_->due_tick(), tick = std::max(due, closed_tick_ + 1);
    if (tick > due + (is_press ? kMaxPressesAhead : 0)) return 0;
    inputs_.push_back({closed_tick_ = tick, to_engine(input)});
    return note_input(tick, now);
  }

  uint32_t stamp_repeat(const client::Input& held, Time now) override {
    if (!inputs_.empty() && now - last_input_ < kRepeatEvery) return 0;
    clock_->advance(now);
    const uint32_t tick = std::max(clock_->due_tick(), closed_tick_);
    if (inputs_.empty()) inputs_.push_back({0, to_engine(held)});
    return note_input(tick, now);
  }

  const client::Forecast& draw(Time now) override {
    forecast_.tick = 0;
    forecast_.bodies.clear();
    forecast_.wheels.clear();
    forecast_.events.clear();
    forecast_.jumped = false;
    const auto elapsed_s =
        static_cast<float>(std::max(in_seconds(now - std::exchange(last_draw_, now)), 0.0));
    const bool starts = !simulation_;
    if (starts && !start()) return forecast_;

    clock_->advance(now);
    closed_tick_ = std::max(closed_tick_, clock_->due_tick());
    const uint32_t most = simulation_->max_lead_ticks;
    const uint32_t target =
        std::min(clock_->due_tick(), server_.header.tick + std::min(server_.last_gap(), most) + most);
    const auto fraction = static_cast<float>(std::min(clock_->tick() - (target - 1), 1.0));
    if (std::exchange(has_news_, false)) reconcile(target, fraction);
    run_until(target);
    forecast_.tick = static_cast<double>(target - 1) + fraction;

    stats_.active = true;
    stats_.bodies = static_cast<uint32_t>(simulation_->rollback.movers().size());
    stats_.lead_ticks = static_cast<float>(forecast_.tick - server_.header.tick);
    simulation_->presenter.draw(fraction, starts ? 0 : elapsed_s,
                                static_cast<float>(stats_.lead_ticks / rate_), forecast_);
    return forecast_;
  }

  const client::PredictionStats& stats() const override { return stats_; }

 private:
  struct StampedInput {
    uint32_t tick = 0;
    room::PlayerInput input;  // It holds until the next.
  };

  static bool is_announced(physics::EventType type) {
    return type == physics::EventType::collision_enter || type == physics::EventType::trigger_enter;
  }

  /// Waits for the clock, and for all of the level nearby.
  bool start() {
    if (!clock_ || !clock_->synchronised()) return false;
    for (const auto& [number, body] : server_.bodies) {
      if (!std::ranges::all_of(body.geometry, [&](uint32_t id) { return decoder_.has_geometry(id); }))
        return false;
    }
    for (auto& [number, body] : server_.bodies) body.is_new = true;
    simulation_ = std::make_unique<Simulation>(*server_.world);
    simulation_->first_tick = clock_->due_tick();
    return has_news_ = true;
  }

  void stop() {
    clock_.reset();
    simulation_.reset();
    inputs_.clear();
    closed_tick_ = 0;
    stats_.active = false;
    stats_.bodies = 0;
    stats_.lead_ticks = 0;
  }

  uint32_t note_input(uint32_t tick, Time now) {
    clock_->note_input(tick);
    last_input_ = now;
    return tick;
  }

  /// The old prediction is brought to the present first, so that the two are compared at the same moment.
  void reconcile(uint32_t target, float fraction) {
    auto& [max_lead_ticks, rollback, events, presenter, first_tick, newest_tick] = *simulation_;
    const uint32_t then = server_.header.tick;
    const bool is_ahead = newest_tick >= then && newest_tick != 0;
    if (is_ahead) run_until(target);
    presenter.begin_correction(fraction);
    const bool rewound = rollback.reconcile(server_, decoder_, /*forced=*/!is_ahead);
    presenter.sample(rollback, server_.header.own);
    if (!rewound) return;

    events.rewind(then);
    run_until(target);
    const float correction_m = presenter.end_correction(fraction);
    if (!is_ahead) return;
    ++stats_.replays;
    stats_.replayed_ticks += target - then;
    stats_.corrections += correction_m >= kCountedCorrection_m ? 1 : 0;
    stats_.last_correction_m = correction_m;
    stats_.largest_correction_m = max(stats_.largest_correction_m, correction_m);
  }

  void run_until(uint32_t target) {
    Simulation& simulation = *simulation_;
    const room::BodyNumber own = server_.header.own;
    while (simulation.rollback.tick() < target) {
      const uint32_t tick = simulation.rollback.tick() + 1;
      const auto next = std::ranges::upper_bound(inputs_, tick, {}, &StampedInput::tick);
      const auto events =
          simulation.rollback.step(own, next == inputs_.begin() ? nullptr : &std::prev(next)->input,
                                   /*is_kept=*/tick == target || server_.may_report(tick));
      if (tick + 1 >= target) simulation.presenter.sample(simulation.rollback, own);
      announce(events, tick);
      stats_.ticks += tick > simulation.newest_tick ? 1 : 0;
      simulation.newest_tick = std::max(simulation.newest_tick, tick);
    }
  }

  void announce(std::span<const physics::Event> events, uint32_t tick) {
    Simulation& simulation = *simulation_;
    const room::Room& room = simulation.rollback.room();
    const auto is_in_picture = [&](physics::BodyId body) {
      return simulation.presenter.shows(body.serial) ||
             room.directory().info(body).description.def.motion == physics::Motion::fixed;
    };
    for (const auto& [type, a, b, joint, touch] : events) {
      if (!is_announced(type) || !is_in_picture(a) || !is_in_picture(b)) continue;
      if (!simulation.events.predict({static_cast<uint8_t>(type), a.serial, b.serial}, tick)) continue;
      forecast_.events.push_back({tick, static_cast<client::EventType>(type), a.serial, b.serial,
                                  to_client(touch.point), to_client(touch.normal), touch.depth, touch.speed,
                                  touch.impulse});
    }
    for (const room::Player& player : room.players().all()) {
      if (player.jumped && player.body.serial == server_.header.own)
        forecast_.jumped |= simulation.events.predict({kJump}, tick);
    }
  }

  encoding::Decoder decoder_;
  ServerState server_;
  bool has_news_ = false;
  double rate_ = 0;

  std::optional<LeadClock> clock_;
  std::deque<StampedInput> inputs_;  // From the one that held at the server's last tick.
  uint32_t closed_tick_ = 0;         // The input of this tick can no longer change.
  Time last_input_{}, last_draw_{};

  std::unique_ptr<Simulation> simulation_;
  client::Forecast forecast_;
  client::PredictionStats stats_;
};

}  // namespace
}  // namespace arbiter::prediction

std::unique_ptr<arbiter::client::Predictor> arbiter::client::make_predictor() {
  return std::make_unique<prediction::EnginePredictor>();
}
