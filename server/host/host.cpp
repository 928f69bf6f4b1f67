#include "host/host.hpp"

#include <fmt/format.h>

#include <random>

#include "base/bad_input.hpp"
#include "host/rooms/live_room.hpp"
#include "host/rooms/room_manager.hpp"

namespace arbiter::host {
namespace {

RoomSpec main_room_spec(const Settings& settings) {
  return {.name = settings.simulation ? settings.simulation->room_name : "",
          .permanent = true,
          .tick_limit = settings.ticks,
          .executor = settings.executor,
          .record_to = settings.record,
          .mailbox = std::make_shared<Mailbox>()};
}

/// The named rooms that a crash cut short along with this main room. Each goes on with the scene that it
/// recorded, whatever has become of that file.
std::vector<RoomSpec> interrupted_with(const recording::Resumed& main,
                                       const std::shared_ptr<const RoomScene>& main_scene,
                                       const Settings& settings) {
  std::vector<RoomSpec> rooms;
  if (!main.setup->room_name.empty()) return rooms;
  RoomScenes scenes{{main_scene->name(), main_scene}};
  for (auto& [path, setup] : recording::unfinished_beside(main.recorder->path())) {
    if (setup.room_name.empty() || ServerRun::of(setup).id != ServerRun::of(*main.setup).id) continue;
    std::string name = std::exchange(setup.room_name, {});
    std::shared_ptr<const RoomScene>& scene = scenes[setup.scene_name];
    if (!scene || !same_setup(*scene->setup, setup))
      scene = std::make_shared<RoomScene>(settings, std::make_shared<recording::Setup>(std::move(setup)));
    rooms.push_back({.name = std::move(name), .scene = scene, .resume_from = path});
  }
  return rooms;
}

}  // namespace

Host::Host(Settings given, Source source, Scheduler& scheduler, std::function<void()> on_finished)
    : rooms_(std::make_shared<RoomManager>(std::move(given), scheduler, std::move(on_finished))) {
  const Settings& settings = context().settings;
  RoomSpec spec = main_room_spec(settings);
  std::unique_ptr<HostedRoom> main;
  std::vector<RoomSpec> interrupted;
  if (const auto* play = std::get_if<Play>(&source)) {
    const auto file = std::make_shared<const recording::Recording>(play->file);
    spec.scene = std::make_shared<RoomScene>(
        settings, std::shared_ptr<const recording::Setup>(file, &file->setup()), file);
    reload({{"", spec.scene}});
    main = rooms_->build(spec);
  } else if (auto* resume = std::get_if<Resume>(&source)) {
    recording::Resumed resumed =
        recording::resume(settings.record, *spec.executor, {.storage = context().storage});
    run_ = ServerRun::of(*resumed.setup);
    spec.scene = std::make_shared<RoomScene>(settings, resumed.setup);
    interrupted = interrupted_with(resumed, spec.scene, settings);
    reload(resume->scenes.empty() ? RoomScenes{{"", spec.scene}} : prepare(std::move(resume->scenes)));
    main = LiveRoom::resume(context(), spec, std::move(resumed));
  } else {
    Scenes loaded;
    if (auto* lone = std::get_if<scene::Scene>(&source)) loaded[""] = std::move(*lone);
    if (auto* several = std::get_if<Scenes>(&source)) loaded = std::move(*several);
    std::random_device random;
    run_ = {random(), settings.seed.value_or(random())};
    reload(prepare(std::move(loaded)));
    spec.scene = settings.simulation ? scenes().at(settings.simulation->scene_name) : scenes().at("");
    std::unique_ptr<LiveRoom> live = LiveRoom::open(context(), spec);
    live->require_recording();
    main = std::move(live);
  }
  context().log_recordings({});
  rooms_->start(std::move(main), std::move(interrupted));
}

RoomScenes Host::prepare(Scenes loaded) const {
  const Settings& settings = context().settings;
  const RoomScenes present = scenes();
  RoomScenes prepared;
  for (auto& [name, scene] : loaded) {
    auto setup = setup_of(name, std::move(scene), run_, settings.limits);
    const auto before = present.find(name);
    if (before == present.end()) {
      prepared[name] = std::make_shared<RoomScene>(settings, std::move(setup));
    } else if (same_setup(*setup, *before->second->setup)) {
      prepared[name] = before->second;
    } else {
      // Connections go on preparing the shapes of their requests in the old store.
      prepared[name] =
          std::make_shared<RoomScene>(settings, std::move(setup), nullptr, before->second->geometry);
      if (prepared[name]->replication != before->second->replication)
        throw BadInput(
            "a new tick_rate, interest or collision_events takes effect only when the server is started "
            "again");
    }
  }
  return prepared;
}

RoomScenes Host::scenes() const { return rooms_->scenes(); }

void Host::reload(RoomScenes scenes) { rooms_->set_scenes(std::move(scenes)); }

std::unique_ptr<Receiver> Host::accept(std::weak_ptr<Link> link) {
  return std::make_unique<ClientConnection>(rooms_, std::move(link), ++last_connection_);
}

void Host::stop() { rooms_->stop(); }

ServerContext& Host::context() const { return rooms_->context(); }

bool Host::finish(Time now) {
  context().storage->close();
  context().log_recordings(now);
  const Monitor& monitor = context().monitor;
  const uint64_t ticks = monitor.ticks, rooms = monitor.named_rooms_opened + 1;
  spdlog::log(
      context().settings.simulation ? spdlog::level::debug : spdlog::level::info,
      "stopped: {} ticks, {} late, in {} room{}; a tick took {:.3f} ms on average and {:.3f} ms at most",
      ticks, monitor.late_ticks.load(), rooms, rooms == 1 ? "" : "s",
      in_ms(monitor.tick_time.sum() / std::max(static_cast<int64_t>(ticks), int64_t{1})),
      in_ms(monitor.longest_tick()));
  const bool lost_ticks = context().storage->status().losses > 0;
  if (lost_ticks) spdlog::error("ticks are missing from the recordings");
  return !lost_ticks && !rooms_->main_room_failed();
}

}  // namespace arbiter::host
