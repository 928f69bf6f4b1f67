#include <iostream>

#include "arbiter/server/server.hpp"
#include "base/cli/output.hpp"
#include "base/text.hpp"
#include "cli/departure.hpp"
#include "cli/engine_options.hpp"
#include "cli/game_folder.hpp"
#include "cli/json_lines.hpp"
#include "cli/rules_options.hpp"
#include "host/sessions/server_context.hpp"
#include "recording/recorder.hpp"
#include "scene/limits.hpp"

namespace arbiter::cli {
namespace {

/// How long a game runs on after the last step of its script, unless --ticks says.
constexpr float kAfterScript_s = 10;

struct SimulateOptions {
  std::string game, script, inputs, record;
  std::optional<std::string> scene, room;
  std::optional<uint32_t> ticks;
  uint32_t every = 0;
  bool show_inputs = false;
  EngineOptions engine;
  RulesOptions rules;
  std::function<std::unique_ptr<server::Rules>()> make_rules;
};

std::shared_ptr<const recording::Recording> open_match(const std::string& file) {
  if (file.empty()) return {};
  auto match = std::make_shared<const recording::Recording>(file);
  if (match->first_tick() == 0) return match;
  throw BadInput(file + ": --inputs needs a match from its beginning, and this starts at tick " +
                 std::to_string(match->first_tick()));
}

void add_script(const std::string& file, scene::Scene& scene) {
  std::string text;
  if (file == "-") text.assign(std::istreambuf_iterator<char>(std::cin), {});
  if (file != "-") text = read_file(file, scene::kMaxSceneFileBytes);
  std::ranges::move(scene::parse_script(text, file == "-" ? "stdin" : file, scene.room.world),
                    std::back_inserter(scene.script));
  std::ranges::stable_sort(scene.script, {}, &room::ScriptStep::tick);
}

scene::Scene load_scripted_scene(const SimulateOptions& options, const std::string& name) {
  const auto files = scene_files(options.game);
  if (!files.contains(name)) throw BadInput(options.game + ": there is no scene " + in_quotes(name));
  scene::Scene scene = load_and_warn(files.at(name));
  if (!options.inputs.empty())
    std::erase_if(scene.script,
                  [](const room::ScriptStep& step) { return room::actor_of(step.command) != nullptr; });
  if (!options.script.empty()) add_script(options.script, scene);
  return scene;
}

room::Room open_room(const std::string& file, const room::RoomDescription& description,
                     physics::Executor& executor) {
  try {
    return room::Room(description, executor);
  } catch (const std::invalid_argument& error) {
    throw BadInput(file + ": " + error.what());
  }
}

/// The frame's commands were those of the steps.
void warn_of_refusals(const std::string& file, std::span<const room::ScriptStep> steps,
                      const room::Frame& frame) {
  for (const room::Answer& answer : frame.answers) {
    if (answer.kind != room::Answer::Kind::refused || steps[answer.command].optional) continue;
    spdlog::warn(file + ": a step of tick " + std::to_string(frame.tick) + " was skipped: " + answer.error);
  }
}

/// A scene on its own needs no host.
int simulate_scene(const SimulateOptions& options, scene::Scene scene, physics::Executor& executor) {
  recording::Setup setup{.room = std::move(scene.room), .script = std::move(scene.script)};
  room::Room room = open_room(options.game, setup.room, executor);
  std::optional<recording::Recorder> recorder;
  if (!options.record.empty())
    recorder.emplace(options.record, setup, room, recording::RecorderOptions{.live = false});
  JsonLines lines(options.every, options.show_inputs);
  lines.print({}, room.whole());

  std::vector<room::Command> commands;
  for (auto step = setup.script.begin(); room.current_tick() < options.ticks;) {
    commands.clear();
    const auto first = step;
    for (; step != setup.script.end() && step->tick <= room.current_tick() + 1; ++step) {
      commands.push_back(step->command);
    }
    const room::Frame& frame = room.tick(commands);
    warn_of_refusals(options.game, {first, step}, frame);
    lines.print(commands, frame);
    if (!recorder) continue;
    recorder->record(commands, frame);
    if (const std::string failure = recorder->failure(); !failure.empty()) throw std::runtime_error(failure);
  }
  lines.finish();

  if (recorder) {
    recorder->finish();
    if (!recorder->wait()) throw std::runtime_error(recorder->failure());
    spdlog::info("recorded " + recorder->path().string());
  }
  return kExitSuccess;
}

uint32_t ticks_for(const scene::Scene& scene, const recording::Recording* match) {
  if (match) return match->last_tick();
  const uint64_t last_step = scene.script.empty() ? 0 : scene.script.back().tick;
  return std::min<uint64_t>(last_step + std::lround(kAfterScript_s * scene.room.world.tick_rate), UINT32_MAX);
}

/// Runs the same host as `serve`, so that the rules meet what they would meet live.
int simulate_game(const SimulateOptions& options, physics::Executor& executor) {
  const std::shared_ptr<const recording::Recording> match = open_match(options.inputs);
  const bool is_folder = std::filesystem::is_directory(options.game);
  const std::string scene_name = options.scene.value_or(match && is_folder ? match->setup().scene_name : "");
  host::Scenes scenes;
  // Of the others, `open_room` needs only the names.
  for (const auto& [name, file] : scene_files(options.game)) scenes[name] = {};
  const scene::Scene& scene = scenes[scene_name] = load_scripted_scene(options, scene_name);
  if (match && match->setup().room.world.tick_rate != scene.room.world.tick_rate)
    throw BadInput(options.inputs +
                   ": its tick_rate is not the scene's, so its inputs would come at the wrong times");

  JsonLines lines(options.every, options.show_inputs);
  std::optional<DepartureFinder> departure;
  if (match) departure.emplace(*match, scene.room);
  const auto observe = [&](std::span<const room::Command> commands, const room::Frame& frame) {
    lines.print(commands, frame);
    if (departure) departure->follow(commands, frame);
  };
  net::ServerSettings settings;
  options.rules.apply(options.game, settings);
  host::Settings& host = settings.host;
  host.make_rules = options.make_rules;
  host.seed = options.rules.seed.value_or(match ? host::ServerRun::of(match->setup()).seed : 0);
  host.ticks = options.ticks.value_or(ticks_for(scene, match.get()));
  host.record = options.record;
  host.executor = &executor;
  host.max_rewind = host::kLongestRewind;
  host.simulation = {.room_name = options.room.value_or(match ? match->setup().room_name : ""),
                     .scene_name = scene_name,
                     .inputs = match,
                     .observe = observe};

  net::Server server(std::move(settings), std::move(scenes));
  const bool whole = server.wait();
  lines.finish();
  if (departure && !departure->report().empty()) spdlog::warn(options.inputs + ": " + departure->report());
  const uint64_t errors = server.host().context().monitor.rules.errors;
  if (errors > 1) spdlog::error("the rules failed {} times in all", errors);
  return whole && errors == 0 ? kExitSuccess : kExitFailure;
}

int simulate(const SimulateOptions& options) {
  const auto executor = options.engine.start();
  if (std::filesystem::is_directory(options.game) || !options.inputs.empty() ||
      !options.rules.command.empty())
    return simulate_game(options, *executor);
  if (!options.ticks) throw BadInput("--ticks is required, unless SCENE is a game's folder");
  return simulate_scene(options, load_scripted_scene(options, options.scene.value_or("")), *executor);
}

}  // namespace

Action declare_simulate(Options& options, const server::Program& program) {
  const auto values = std::make_shared<SimulateOptions>();
  values->make_rules = program.make_rules;
  options.add("SCENE", values->game, "A game's folder, a scene file, or a level on its own")
      .value_name("FILE")
      .required();
  options.add("--ticks", values->ticks,
              "How many ticks to run; for a game, to the end of --inputs or 10 s past its script");
  options.add("--script", values->script, "A list of more steps for the script, such as players'; - is stdin")
      .value_name("FILE");
  options
      .add("--inputs", values->inputs,
           "Take the players, the room, the scene's name and the seed from this recording")
      .value_name("FILE");
  options.add("--scene", values->scene, "Run this one of the game's scenes").value_name("NAME");
  options.add("--room", values->room, "The room's name, as the rules get it").value_name("NAME");
  options.add("--every", values->every, "Print the state at every K-th tick, and not only at the last")
      .value_name("K")
      .range(1, UINT32_MAX);
  options.add("--show-inputs", values->show_inputs, "Print players' inputs too");
  options.add("--record", values->record, "Record the run in this new file, or in this folder")
      .value_name("FILE");
  values->rules.add_to(options);
  values->engine.add_to(options);
  return [values] { return simulate(*values); };
}

}  // namespace arbiter::cli
