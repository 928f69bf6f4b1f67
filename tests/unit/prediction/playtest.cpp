#include "tests/unit/prediction/playtest.hpp"

#include <spdlog/spdlog.h>

namespace arbiter::test {
namespace {

constexpr Time kStep = 1ms;
/// Not quite the tick rate, so that frames fall at every phase of a tick.
constexpr Time kFrame = 16'700us;

/// A crouch moves a walker's centre at once, which cannot be interpolated.
client::Vec3 feet_of(const client::Body& body) {
  return body.state.position - client::Vec3{0, body.info->shape.half_height, 0};
}

host::Settings admitting_a_referee(host::Settings settings) {
  spdlog::set_level(spdlog::level::warn);
  settings.controller_secret = kSecret;
  return settings;
}

}  // namespace

struct Tester::Line final : host::Link {
  Line(Playtest& owner, const Route& its_route) : test(owner), route(its_route) {}

  void send(std::span<const uint8_t> sent) override { down.push(sent, test.due(route)); }
  void close(std::span<const uint8_t> last_bytes) override { send(last_bytes); }
  size_t queued_bytes() const override { return 0; }

  Playtest& test;
  const Route& route;
  client::DelayLine up, down;
};

const client::Body& Tester::drawn(std::string_view name) const {
  const client::Body* body = picture->world.find(name);
  if (!body) throw std::runtime_error("the picture has no " + std::string(name));
  return *body;
}

Playtest::Playtest(const std::string& scene, host::Settings settings)
    : Playtest(scene::parse(scene, "scene.json"), std::move(settings)) {}

Playtest::Playtest(scene::Scene scene, host::Settings settings)
    : referee(controller(), {0ms, 0ms}),
      host_(admitting_a_referee(std::move(settings)), std::move(scene), scheduler_) {
  referee.draws = false;
  referee.on_snapshot = [this] {
    if (referee.world().tick == 0) truth_.clear();
    for (const auto& [id, body] : referee.world().bodies) {
      if (body.info->player) truth_[id][referee.world().tick] = feet_of(body);
    }
  };
  pass(50ms);
}

Playtest::~Playtest() {
  host_.stop();
  scheduler_.advance(now);
  scheduler_.advance(now + 1s);
  referee.receiver_.reset();
  for (Tester& tester : testers_) tester.receiver_.reset();
}

Tester& Playtest::join(const std::string& name, Route route, bool predict, float snapshot_rate) {
  Tester& tester = testers_.emplace_back(client::Options{.role = client::Role::player,
                                                         .name = name,
                                                         .snapshot_rate = snapshot_rate,
                                                         .detail = client::Detail::drawn,
                                                         .predict = predict},
                                         route);
  tester.next_frame_ = now + std::chrono::duration_cast<Time>(kFrame * chance());
  pass(4 * route.round_trip + 1s);
  for (int waited_s = 0; predict && !tester.stats().active && waited_s < 20; ++waited_s) pass(1s);
  INFO(tester.session.goodbye().text);
  REQUIRE(tester.joined());
  return tester;
}

void Playtest::pass(Time time) {
  for (const Time end = now + time; now < end;) {
    now += kStep;
    scheduler_.advance(now);
    carry(referee);
    for (Tester& tester : testers_) carry(tester);
  }
}

std::string Playtest::must(std::string_view steps) {
  const uint32_t id = referee.session.request(steps);
  for (int waited_ms = 0; waited_ms < 500 && !referee.replies.contains(id); ++waited_ms) pass(1ms);
  INFO(referee.replies.at(id).error);
  REQUIRE(referee.replies.at(id).error.empty());
  return referee.replies.at(id).results;
}

Time Playtest::due(const Route& route) {
  const Time resent = chance() < route.loss ? route.round_trip + 50ms : Time{};
  return now + (route.round_trip + std::chrono::duration_cast<Time>(route.jitter * chance())) / 2 + resent;
}

void Playtest::carry(Tester& tester) {
  client::Session& session = tester.session;
  if (!tester.online && tester.receiver_) {
    tester.receiver_.reset();
    session.disconnected();
  } else if (tester.online && session.state() == client::Session::State::offline) {
    tester.line_ = std::make_shared<Tester::Line>(*this, tester.route);
    tester.receiver_ = host_.accept(tester.line_);
    session.connected(now);
  }

  if (tester.runs) {
    bool is_awake = tester.online && tester.line_->down.release(now, [&](std::span<const uint8_t> bytes) {
      tester.bytes += bytes.size();
      session.receive(bytes, now);
    });
    is_awake |= &tester == &referee;
    if (now >= tester.next_frame_) {
      is_awake = true;
      tester.next_frame_ = std::max(tester.next_frame_ + kFrame, now);
      if (&tester != &referee) session.set_input(tester.input, now);
      if (tester.draws) tester.picture = &session.draw(now);
      if (tester.draws && tester.on_frame) tester.on_frame(*tester.picture);
    }
    wire::Bytes out;
    if (is_awake) session.send(out, now);
    if (!out.empty()) tester.line_->up.push(out, due(tester.route));
  }
  if (tester.online)
    tester.line_->up.release(now, [&](std::span<const uint8_t> bytes) { send_as(tester, bytes); });
}

client::Vec3 Playtest::truth(uint32_t body, double tick) const {
  const std::map<uint32_t, client::Vec3>& track = truth_.at(body);
  const auto after = track.upper_bound(static_cast<uint32_t>(tick));
  if (after == track.begin() || after == track.end()) throw std::out_of_range("the server has no such tick");
  const auto& [from_tick, from] = *std::prev(after);
  return from + (after->second - from) * static_cast<float>((tick - from_tick) / (after->first - from_tick));
}

void Accuracy::note(const Tester& tester) {
  frames_.push_back({tester.session.welcome().body, tester.picture->predicted_tick,
                     feet_of(tester.drawn(tester.session.welcome().name))});
}

std::vector<float> Accuracy::errors(const Playtest& test) const {
  std::vector<float> errors;
  for (const auto& [body, tick, position] : frames_) {
    if (tick + 1 < test.referee.world().tick) errors.push_back(length(position - test.truth(body, tick)));
  }
  std::ranges::sort(errors);
  return errors;
}

}  // namespace arbiter::test
