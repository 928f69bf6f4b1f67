#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <thread>

#include "arbiter/client/client.hpp"
#include "base/cli/output.hpp"
#include "base/json_writer.hpp"
#include "base/threads.hpp"
#include "client/cpp/library/motion.hpp"
#include "client/cpp/tool/bot.hpp"
#include "client/cpp/tool/common.hpp"
#include "tokens/tokens.hpp"

namespace arbiter::client::tool {
namespace {

using namespace std::chrono_literals;

/// All the bots are served in one round of this length, as waking for each would cost more than its work.
constexpr Time kRound = 1ms;

Time from_seconds(double value) {
  return std::chrono::duration_cast<Time>(std::chrono::duration<double>(value));
}

struct BotOptions {
  Target target{.encoding = "packed"};
  cli::SecretOption join_secret{"join secret"};
  std::string audience;
  uint32_t count = 8;
  std::optional<double> seconds;
  uint32_t rooms = 0;
  double input_rate = 20;
  double connect_rate = 1000;
  double latency_ms = 0;
  double jitter_ms = 0;
  double stall_ms = 0;
  double stall_every_s = 5;
  uint32_t seed = 1;
  bool decode = false;
  bool full_input = false;
  bool predict = false;
  bool json = false;
};

/// The usual soft limit of 1024 open files is far below the hard one.
void allow_sockets(uint32_t count) {
  constexpr rlim_t kOtherFiles = 16;
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  if (count + kOtherFiles > files.rlim_max) {
    throw std::runtime_error(
        fmt::format("{} bots need more open files than the limit of {}", count, files.rlim_max));
  }
  files.rlim_cur = std::max(files.rlim_cur, count + kOtherFiles);
  setrlimit(RLIMIT_NOFILE, &files);
}

class BotRunner {
 public:
  explicit BotRunner(const BotOptions& options)
      : options_(options),
        settings_{from_seconds(1 / options.input_rate),
                  from_seconds(options.latency_ms / 1000),
                  from_seconds(options.jitter_ms / 1000),
                  from_seconds(options.stall_ms / 1000),
                  from_seconds(options.stall_every_s),
                  options.full_input,
                  options.predict},
        network_(options.target.address, options.target.ca_file) {
    if (const std::string secret = options.join_secret.read(); !secret.empty())
      signer_.emplace(secret, options.audience);
  }

  /// The time counts from when the last bot has been welcomed or has failed.
  void run() {
    const Time start = Client::now();
    Time end = Time::max();
    Time next_summary = start + 1s;
    size_t over = 0, answered = 0;  // So many of the first bots are.
    for (Time now = start; now < end && !interrupted(); now = Client::now()) {
      const double started = seconds(now - start) * options_.connect_rate;
      while (bots_.size() < options_.count && static_cast<double>(bots_.size()) <= started) add_bot(now);
      while (network_.poll({}) && Client::now() < now + 10 * kRound) continue;

      for (size_t i = 0; i < bots_.size(); ++i) {
        if (next_acts_[i] <= now) bots_[i]->act(Client::now());
      }
      while (over < bots_.size() && bots_[over]->over()) ++over;
      while (answered < bots_.size() && (bots_[answered]->over() || bots_[answered]->ever_joined()))
        ++answered;
      if (over == options_.count) break;
      if (answered == options_.count && options_.seconds)
        end = std::min(end, now + from_seconds(*options_.seconds));
      if (now >= next_summary) {
        summarise(now - start);
        next_summary = now + 1s;
      }
      std::this_thread::sleep_for(now + kRound - Client::now());
    }
    elapsed_ = Client::now() - start;
  }

  /// Prints the result, has the bots leave, and returns the exit status.
  int finish() {
    std::map<std::string, uint32_t> causes;
    uint32_t connected = 0, failed = 0;
    for (const auto& bot : bots_) {
      connected += bot->ever_joined() ? 1 : 0;
      if (!bot->over() || (bot->ever_joined() && is_orderly(bot->session().goodbye()))) continue;
      ++failed;
      ++causes[bot->cause()];
    }
    report(connected, failed);
    for (const auto& [cause, count] : causes) spdlog::error("{} of the bots failed: {}", count, cause);
    for (const auto& bot : bots_) bot->leave(Client::now());
    return failed == 0 ? cli::kExitSuccess : cli::kExitFailure;
  }

 private:
  void add_bot(Time now) {
    const auto index = static_cast<uint32_t>(bots_.size());
    Options options = options_.target.session_options(Role::player);
    if (options_.rooms > 0) {
      options.room =
          fmt::format("{}-{}", options.room.empty() ? "room" : options.room, index % options_.rooms);
    }
    if (signer_) {
      options.join_token = signer_->issue({.role = "player",
                                           .player = fmt::format("bot-{:06x}-{}", run_id_, index),
                                           .room = options.room,
                                           .expiry = tokens::present() + 24h});
    }
    options.detail = options_.decode ? Detail::newest : Detail::summary;
    options.geometry = options_.decode;
    options.predict = options_.predict;
    bots_.push_back(std::make_unique<Bot>(network_, options, settings_, stats_, next_acts_[index],
                                          options_.seed * 1'000'003 + index));
    bots_.back()->flush(now);
  }

  void summarise(Time elapsed) {
    const auto live = std::ranges::count_if(bots_, [](const auto& bot) { return !bot->over(); });
    const double span_s = seconds(elapsed - summarised_.at);
    const auto rate = [&](uint64_t total, uint64_t before) {
      return static_cast<double>(total - before) / span_s;
    };
    spdlog::info(
        "{:.0f} s: {} bots, {:.0f} snapshots/s, {:.0f} events/s, {:.1f} kB/s, "
        "latency p50 {:.1f} p99 {:.1f} ms, tick {:.2f} ms",
        seconds(elapsed), live, rate(stats_.snapshots, summarised_.snapshots),
        rate(stats_.events, summarised_.events), rate(stats_.bytes, summarised_.bytes) / 1000,
        stats_.recent_latencies.quantile_ms(0.5), stats_.recent_latencies.quantile_ms(0.99),
        bots_.front()->session().status().mean_tick_ms);
    summarised_ = {elapsed, stats_.snapshots, stats_.events, stats_.bytes};
    stats_.recent_latencies = {};
  }

  PredictionStats predicted_by_all() const {
    PredictionStats all;
    for (const auto& bot : bots_) {
      const PredictionStats& one = bot->session().prediction();
      all.largest_correction_m = std::max(all.largest_correction_m, one.largest_correction_m);
      using Stats = PredictionStats;
      for (const auto count : {&Stats::ticks, &Stats::corrections, &Stats::replays, &Stats::replayed_ticks,
                               &Stats::late_inputs, &Stats::bytes})
        all.*count += one.*count;
    }
    return all;
  }

  void report(uint32_t connected, uint32_t failed) const {
    // The first bot in each room was there the longest.
    uint64_t ticks = 0, late_ticks = 0;
    for (size_t i = 0; i < std::min<size_t>(std::max(options_.rooms, 1U), bots_.size()); ++i) {
      const Status &first = bots_[i]->first_status(), &last = bots_[i]->session().status();
      ticks += last.tick - std::min(first.tick, last.tick);
      late_ticks += last.late_ticks - std::min(first.late_ticks, last.late_ticks);
    }
    const double p50_ms = stats_.latencies.quantile_ms(0.5), p99_ms = stats_.latencies.quantile_ms(0.99);
    const PredictionStats predicted = predicted_by_all();
    if (!options_.json) {
      cli::print(fmt::format(
          "{} connected, {} failed, {} reconnects in {:.1f} s\n{} snapshots, {} events, {} bytes\n"
          "input to snapshot: p50 {:.1f} ms, p99 {:.1f} ms\n{} of the server's {} ticks were late\n",
          connected, failed, stats_.reconnects, seconds(elapsed_), stats_.snapshots, stats_.events,
          stats_.bytes, p50_ms, p99_ms, late_ticks, ticks));
      if (options_.predict) cli::print(describe(predicted) + '\n');
      return;
    }
    cli::print_line(to_json([&](JsonWriter& line) {
      line.field("connected", connected);
      line.field("failed", failed);
      line.field("reconnects", stats_.reconnects);
      line.field("seconds", static_cast<float>(seconds(elapsed_)));
      line.field("snapshots", stats_.snapshots);
      line.field("events", stats_.events);
      line.field("bytes", stats_.bytes);
      line.field("inputs", stats_.inputs);
      line.field("p50_ms", static_cast<float>(p50_ms));
      line.field("p99_ms", static_cast<float>(p99_ms));
      line.field("ticks", ticks);
      line.field("late_ticks", late_ticks);
      if (!options_.predict) return;
      line.field("predicted_ticks", predicted.ticks);
      line.field("corrections", predicted.corrections);
      line.field("largest_correction_m", predicted.largest_correction_m);
      line.field("replays", predicted.replays);
      line.field("replayed_ticks", predicted.replayed_ticks);
      line.field("late_inputs", predicted.late_inputs);
      line.field("prediction_bytes", predicted.bytes);
    }));
  }

  const BotOptions& options_;
  BotSettings settings_;
  Network network_;
  std::optional<tokens::JwtSigner> signer_;
  uint32_t run_id_ = std::random_device()() >> 8;  // So that two runs do not share names.
  BotStats stats_;
  std::vector<Time> next_acts_ = std::vector<Time>(options_.count);
  std::vector<std::unique_ptr<Bot>> bots_;
  Time elapsed_{};
  struct {
    Time at{};
    uint64_t snapshots = 0, events = 0, bytes = 0;
  } summarised_;
};

}  // namespace

cli::Action declare_bots(cli::Options& options) {
  const auto bots = std::make_shared<BotOptions>();
  bots->join_secret.add_to(options, "The server's join secret, to sign the bots' tokens with");
  options.add("--audience", bots->audience, "The server's audience, if it has one").value_name("NAME");
  options.also_from_environment();
  bots->target.declare(options);
  options.add("--count", bots->count, "How many bots").range(1, 60'000);
  options
      .add("--seconds", bots->seconds, "How long to play once all have joined; until interrupted otherwise")
      .range(0, 1e8);
  options.add("--json", bots->json, "Print the result as one JSON line");
  options.add("--rooms", bots->rooms, "Spread the bots over so many rooms, named ROOM-0, ROOM-1...")
      .range(1, 60'000);
  options.add("--input-rate", bots->input_rate, "Inputs a second from each bot").range(1, 1000);
  options.add("--connect-rate", bots->connect_rate, "Bots that connect each second").range(1, 1e6);
  options.add("--latency", bots->latency_ms, "Add this to each round trip").value_name("MS").range(0, 4000);
  options.add("--jitter", bots->jitter_ms, "Add up to this much more, at random")
      .value_name("MS")
      .range(0, 4000);
  options.add("--stall", bots->stall_ms, "Now and then, neither read nor write for so long")
      .value_name("MS")
      .range(0, 1e8);
  options.add("--stall-every", bots->stall_every_s, "The mean time between a bot's stalls")
      .value_name("SECONDS")
      .range(0.01, 1e6);
  options.add("--decode", bots->decode, "Decode every body and take the geometry, as a game does");
  options.add("--full-input", bots->full_input, "Also look about, sprint, crouch and pull the handbrake");
  options.add("--predict", bots->predict, "Also predict and draw, and report the corrections");
  options.add("--seed", bots->seed, "Varies where the bots go");
  return [bots] {
    allow_sockets(bots->count);
    catch_interrupts();
    wake_without_preempting();
    BotRunner runner(*bots);
    runner.run();
    return runner.finish();
  };
}

}  // namespace arbiter::client::tool
