#include "client/cpp/tool/bot.hpp"

#include <algorithm>
#include <numbers>

#include "arbiter/client/client.hpp"
#include "client/cpp/library/motion.hpp"

namespace arbiter::client::tool {
namespace {

constexpr double kNewArcEvery_s = 2;
constexpr double kJumpEvery_s = 4;
constexpr double kMinTurn_radps = 0.2;  // So that no two inputs are the same.
constexpr double kMaxTurn_radps = 1.5;
/// The share of arcs on which a bot reverses, which frees a vehicle from a wall; and so for each gesture.
constexpr double kRareArcs = 0.15;
constexpr Time kPicturePeriod = Time(std::chrono::seconds(1)) / 60;

}  // namespace

void Histogram::add(Time time) {
  ++counts_[std::min<size_t>(time / kStep, kSteps - 1)];
  ++total_;
}

double Histogram::quantile_ms(double share) const {
  const auto rank = static_cast<uint64_t>(std::ceil(share * static_cast<double>(total_)));
  size_t steps = 0;
  for (uint64_t below = 0; below < rank; ++steps) below += counts_[steps];
  return static_cast<double>((kStep * steps).count()) / 1e6;
}

Bot::Bot(Network& network, Options options, const BotSettings& settings, BotStats& stats, Time& next_act,
         uint32_t seed)
    : Connection(network, std::move(options), handlers(this)),
      settings_(settings),
      stats_(stats),
      next_act_(next_act),
      random_(std::mt19937(seed)()) {
  const Time now = Client::now();
  heading_rad_ = 2 * std::numbers::pi * chance();
  next_input_ = now + part_of(settings.input_period);
  next_picture_ = settings.predict ? now + part_of(kPicturePeriod) : Time::max();
  next_stall_ = settings.stall > Time{} ? now + part_of(settings.stall_every) : Time::max();
  plan_next_act();
}

void Bot::act(Time now) {
  if (now >= next_stall_) {
    stalled_until_ = now + settings_.stall;
    next_stall_ = *stalled_until_ + settings_.stall_every / 2 + part_of(settings_.stall_every);
    if (socket()) socket()->set_reading(false);
  }
  if (stalled_until_ && now >= *stalled_until_) {
    stalled_until_.reset();
    if (socket()) socket()->set_reading(true);
  }
  if (!stalled_until_) down_.release(now, [&](std::span<const uint8_t> bytes) { deliver(bytes, now); });
  if (now >= next_input_) {
    steer(now);
    next_input_ = std::max(next_input_ + settings_.input_period, now);
    unacknowledged_ = 0;
    flush(now);
  }
  if (now >= next_picture_) {
    session().draw(now);
    next_picture_ = std::max(next_picture_ + kPicturePeriod, now);
    flush(now);
  }
  if (!stalled_until_) {
    up_.release(now, [&](std::span<const uint8_t> bytes) {
      if (socket()) socket()->write(bytes);
    });
  }
  plan_next_act();
}

void Bot::plan_next_act() {
  next_act_ = over() ? Time::max()
              : stalled_until_
                  ? std::min(next_input_, *stalled_until_)
                  : std::min({next_input_, next_picture_, next_stall_, up_.next_due(), down_.next_due()});
}

void Bot::leave(Time now) {
  leaving_ = true;
  session().leave();
  flush(now);
}

void Bot::start_arc() {
  const double side = chance() < 0.5 ? -1 : 1;
  turn_radps_ = side * std::lerp(kMinTurn_radps, kMaxTurn_radps, chance());
  held_.steer = static_cast<float>(turn_radps_ / kMaxTurn_radps);
  held_.throttle = chance() < kRareArcs ? -1 : 1;
  if (!settings_.full_input) return;
  for (bool* flag : {&held_.sprint, &held_.crouch, &held_.handbrake}) *flag = chance() < kRareArcs;
}

void Bot::steer(Time now) {
  if (session().state() != Session::State::joined) return;
  const double period_s = seconds(settings_.input_period);
  if (turn_radps_ == 0 || chance() < period_s / kNewArcEvery_s) start_arc();
  heading_rad_ += turn_radps_ * period_s;
  held_.move = {static_cast<float>(std::cos(heading_rad_)), 0, static_cast<float>(std::sin(heading_rad_))};
  if (settings_.full_input) held_.look = held_.move;
  held_.jump = chance() < period_s / kJumpEvery_s;
  session().set_input(held_, now);
  ++stats_.inputs;
}

void Bot::opened() {
  up_.clear();
  down_.clear();
}

void Bot::incoming(std::span<const uint8_t> bytes, Time now) {
  stats_.bytes += bytes.size();
  impaired() ? post(down_, bytes, now) : deliver(bytes, now);
}

void Bot::outgoing(std::span<const uint8_t> bytes, Time now) {
  impaired() && !leaving_ ? post(up_, bytes, now) : socket()->write(bytes);
}

void Bot::post(DelayLine& line, std::span<const uint8_t> bytes, Time now) {
  line.push(bytes, now + (settings_.latency + part_of(settings_.jitter)) / 2);
  plan_next_act();
}

void Bot::deliver(std::span<const uint8_t> bytes, Time now) {
  session().receive(bytes, now);
  // An acknowledgement rides with the next input, unless the server would have to wait for it.
  if (unacknowledged_ < 2) return;
  unacknowledged_ = 0;
  flush(now);
}

Handlers Bot::handlers(Bot* bot) {
  return {
      .welcome = [bot](const Welcome& welcome) { bot->stats_.reconnects += welcome.resumed ? 1 : 0; },
      .snapshot =
          [bot](const Snapshot& snapshot) {
            ++bot->unacknowledged_;
            ++bot->stats_.snapshots;
            bot->stats_.events += snapshot.event_count;
            for (const Time latency : snapshot.input_latencies) {
              bot->stats_.latencies.add(latency);
              bot->stats_.recent_latencies.add(latency);
            }
          },
      .status = [bot](const Status& status) { bot->first_status_ = bot->first_status_.value_or(status); },
  };
}

}  // namespace arbiter::client::tool
