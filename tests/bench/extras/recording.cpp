// What recording costs. `recording:1` is its share of a tick on terrain, `recording:2` sets town beside lane,
// `recording:3` records an hour of a match and seeks in it, and `recording:4` times the ticks that take a
// checkpoint, beside the same ticks with none. `recording` is all four.

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <thread>

#include "recording/playback.hpp"
#include "recording/recorder.hpp"
#include "recording/simulation.hpp"
#include "tests/bench/extras/rooms.hpp"

namespace arbiter::bench {
namespace {

const uint32_t kCheckpointTicks = recording::RecorderOptions().checkpoint_interval_ticks;
/// A checkpoint of town would be due after the spheres have rolled off the floor, so it is brought forward.
const uint32_t kTownCheckpointTicks = kCheckpointTicks / 6;
constexpr double kCompressing_ms = 400;

/// The CPU time of the recorder's threads, since the room's executor is serial.
double background_ms() { return cpu_ms(CLOCK_PROCESS_CPUTIME_ID) - cpu_ms(CLOCK_THREAD_CPUTIME_ID); }

recording::Setup setup_of(const Scene& scene) { return {.room = room_of(scene)}; }

/// A room that is recorded as a server with clients records it. The write is awaited between ticks.
struct LiveRoom {
  std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("arbiter-bench-" + std::to_string(getpid()));
  room::Room room;
  std::optional<recording::Recorder> recorder;
  double step_ms = 0, record_ms = 0;

  LiveRoom(const recording::Setup& setup, std::optional<uint32_t> settled_awake = {},
           uint32_t checkpoint_ticks = kCheckpointTicks)
      : room(setup.room) {
    if (settled_awake) {
      while (room.world().counts().awake > *settled_awake) room.tick({});
      for (int i = 0; i < 10; ++i) room.tick({});
    }
    static int files = 0;
    path += "-" + std::to_string(++files) + ".arb";
    recorder.emplace(path, setup, room,
                     recording::RecorderOptions{.checkpoint_interval_ticks = checkpoint_ticks});
  }
  LiveRoom(const LiveRoom&) = delete;
  ~LiveRoom() { std::filesystem::remove(path); }

  /// Returns the time of the whole tick.
  double tick(std::span<const room::Command> commands = {}) {
    const room::Frame* frame = nullptr;
    const double stepping_ms = time_ms([&] { frame = &room.tick(commands); });
    const double ms = time_ms([&] {
      recorder->record(commands, *frame);
      recorder->commit_later([] {});
    });
    recorder->settle();
    if (const std::string failure = recorder->failure(); !failure.empty()) throw std::runtime_error(failure);
    record_ms += ms;
    step_ms += stepping_ms;
    return stepping_ms + ms;
  }

  double finish_bytes() {
    recorder->finish();
    if (!recorder->wait()) throw std::runtime_error(recorder->failure());
    return static_cast<double>(std::filesystem::file_size(path));
  }
};

/// Over one whole checkpoint interval, so that a checkpoint counts.
Figures terrain_overhead() {
  LiveRoom live(setup_of(terrain()));
  const double background_before = background_ms();
  for (uint32_t i = 0; i < 400; ++i) live.tick();
  const double early_percent = 100 * live.record_ms / live.step_ms;
  for (uint32_t i = 400; i < kCheckpointTicks + 40; ++i) live.tick();
  const double background = background_ms() - background_before, ticks = live.room.current_tick();
  return {{"terrain_tick_ms", live.step_ms / ticks},
          {"terrain_400_added_percent", early_percent},
          {"terrain_added_percent", 100 * live.record_ms / live.step_ms},
          {"terrain_background_percent", 100 * background / live.step_ms},
          {"terrain_tick_bytes", live.finish_bytes() / ticks}};
}

Figures town_beside_lane() {
  const Scene town_scene = town(), lane_scene = lane();
  LiveRoom big(setup_of(town_scene), town_scene.settled_awake),
      small(setup_of(lane_scene), lane_scene.settled_awake);
  constexpr uint32_t kTurnTicks = 30;
  for (uint32_t done = 0; done < town_scene.steps; done += kTurnTicks) {
    for (LiveRoom* live : {&big, &small}) {
      for (uint32_t i = 0; i < kTurnTicks; ++i) live->tick();
    }
  }
  const auto tick_ms = [&](const LiveRoom& live) {
    return (live.step_ms + live.record_ms) / town_scene.steps;
  };
  return {{"town_tick_ms", tick_ms(big)},
          {"lane_tick_ms", tick_ms(small)},
          {"town_over_lane", tick_ms(big) / tick_ms(small)}};
}

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// The times of the ticks from the `first` on: `count` of them, or with 0 until the checkpoint that begins
/// there has been compressed. They run at a room's pace, since that decides where other threads run.
std::vector<double> time_ticks(LiveRoom& live, uint32_t first, size_t count) {
  using Clock = std::chrono::steady_clock;
  constexpr auto kPace = std::chrono::nanoseconds(std::chrono::seconds(1)) / 60;
  for (uint32_t tick = 1; tick < first; ++tick) live.tick();
  std::vector<double> times_ms;
  auto due = Clock::now();
  const auto tick = [&] {
    std::this_thread::sleep_until(due += kPace);
    times_ms.push_back(live.tick());
  };
  if (count > 0) {
    while (times_ms.size() < count) tick();
  } else {
    for (tick(); live.recorder->drafting();) tick();
    const auto compressed = Clock::now() + std::chrono::duration<double, std::milli>(kCompressing_ms);
    while (Clock::now() < compressed) tick();
  }
  live.finish_bytes();
  return times_ms;
}

/// A checkpoint falls on the same ticks in every run, and the machine's own interruptions do not. So the
/// median over the runs of each tick shows the first, and the runs with no checkpoint show the second.
Figures against_no_checkpoint(const Scene& scene, uint32_t interval_ticks, const std::string& name) {
  constexpr size_t kRuns = 3;
  const recording::Setup setup = setup_of(scene);
  uint32_t first = 0;
  for (LiveRoom live(setup, scene.settled_awake, interval_ticks); !live.recorder->drafting(); ++first)
    live.tick();

  using Runs = std::array<std::vector<double>, kRuns>;
  Runs with, without;
  for (size_t run = 0; run < kRuns; ++run) {
    for (Runs* runs : {&with, &without}) {
      LiveRoom live(setup, scene.settled_awake, runs == &with ? interval_ticks : UINT32_MAX);
      (*runs)[run] = time_ticks(live, first, with[0].size());
    }
  }
  const auto usual = [](const Runs& runs) {
    std::vector<double> times_ms;
    for (size_t tick = 0; tick < runs[0].size(); ++tick) {
      std::vector<double> each;
      for (const std::vector<double>& run : runs) each.push_back(run[tick]);
      times_ms.push_back(median_of(each));
    }
    return times_ms;
  };
  const double median_ms = median_of(usual(without));
  Figures figures{{name + "_ticks", static_cast<double>(with[0].size())}, {name + "_median_ms", median_ms}};
  for (const auto& [runs, label] :
       {std::pair(&with, name + "_with"), std::pair(&without, name + "_without")}) {
    double worst_ms = 0, slow = 0;
    for (const std::vector<double>& run : *runs) {
      worst_ms = std::max(worst_ms, std::ranges::max(run));
      slow += static_cast<double>(std::ranges::count_if(run, [&](double ms) { return ms > 2 * median_ms; }));
    }
    figures.emplace_back(label + "_usual_worst_ratio", std::ranges::max(usual(*runs)) / median_ms);
    figures.emplace_back(label + "_worst_ratio", worst_ms / median_ms);
    figures.emplace_back(label + "_over_twice", slow / kRuns);
  }
  return figures;
}

Figures checkpoint_ticks() {
  Figures figures = against_no_checkpoint(terrain(), kCheckpointTicks, "terrain");
  std::ranges::move(against_no_checkpoint(town(), kTownCheckpointTicks, "town"), std::back_inserter(figures));
  return figures;
}

/// Sixteen rolling players and sixteen loose bodies in a walled field.
recording::Setup match_setup() {
  Scene scene{.sleep = true};
  scene.bodies.push_back({.shape = Box{{32, 1, 32}}, .pose = {{0, -1, 0}}, .density = 0});
  for (const float side : {-31.0F, 31.0F}) {
    scene.bodies.push_back({.shape = Box{{1, 20, 32}}, .pose = {{side, 20, 0}}, .density = 0});
    scene.bodies.push_back({.shape = Box{{32, 20, 1}}, .pose = {{0, 20, side}}, .density = 0});
  }
  for (int i = 0; i < 16; ++i) {
    scene.bodies.push_back({.shape = i % 4 == 0 ? Solid(Sphere{0.5F}) : Solid(Box{splat(0.5F)}),
                            .pose = {{3.0F * static_cast<float>(i) - 24, 0.5F, 5}},
                            .density = 100});
  }
  recording::Setup setup = setup_of(scene);
  for (int i = 0; i < 16; ++i)
    setup.room.player.spawn_points.push_back({3.0F * static_cast<float>(i) - 24, 1, -5});
  return setup;
}

/// Nobody rests: each player sends a new analogue direction and view 20 times a second.
void play_an_hour(LiveRoom& live) {
  std::mt19937 random(1);
  std::array<float, 16> headings{};
  std::vector<room::Command> commands;
  for (uint32_t tick = 0; tick < 3600 * 60; ++tick) {
    commands.clear();
    for (uint32_t i = 0; i < headings.size(); ++i) {
      const std::string name = "player-" + std::to_string(i);
      if (tick == 0) commands.emplace_back(room::Join{name});
      if ((tick + i) % 3 != 0) continue;
      headings[i] += std::uniform_real_distribution<float>(-0.4F, 0.4F)(random);
      const Vec3 way{std::cos(headings[i]), 0, std::sin(headings[i])};
      commands.emplace_back(room::Input{name, {.move = way, .look = way, .jump = random() % 100 == 0}});
    }
    live.tick(commands);
  }
}

Figures hour_of_a_match() {
  LiveRoom live(match_setup());
  play_an_hour(live);
  const double bytes = live.finish_bytes();

  std::optional<recording::Recording> file;
  const double open_ms = time_ms([&] { file.emplace(live.path); });
  // The worst case, at twenty places: the tick just before a checkpoint.
  const auto& checkpoints = file->index().checkpoints;
  double seek_ms = 0, bound_ms = 0, playback_ms = 0;
  constexpr size_t kSeeks = 20;
  for (size_t i = 0; i < kSeeks; ++i) {
    const size_t k = i * (checkpoints.size() - 1) / kSeeks;
    const uint32_t from = checkpoints[k].tick, to = checkpoints[k + 1].tick;
    seek_ms += time_ms([&] { const recording::Simulation seek(*file, to - 1); });
    bound_ms += time_ms([&] {
      for (recording::Simulation simulation(*file, from); simulation.recorded().tick() < to;)
        simulation.next();
    });
    playback_ms += time_ms([&] { recording::Playback(*file).seek(to - 1); });
  }
  return {{"hour_mb", bytes / 1e6},
          {"hour_checkpoints", static_cast<double>(checkpoints.size())},
          {"hour_open_ms", open_ms},
          {"hour_worst_seek_ms", seek_ms / kSeeks},
          {"hour_interval_ms", bound_ms / kSeeks},
          {"hour_playback_seek_ms", playback_ms / kSeeks}};
}

}  // namespace

Figures measure(const Job& job) {
  select_simd(job);
  constexpr std::array kParts = {terrain_overhead, town_beside_lane, hour_of_a_match, checkpoint_ticks};
  if (job.size > kParts.size()) throw std::invalid_argument("recording has the parts 1 to 4");
  Figures figures;
  for (uint32_t part = 1; part <= kParts.size(); ++part) {
    if (job.size == 0 || job.size == part) std::ranges::move(kParts[part - 1](), std::back_inserter(figures));
  }
  return figures;
}

}  // namespace arbiter::bench
