#include "host/rooms/live_room.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "room/players/players.hpp"

namespace arbiter::host {

using wire::Change;
using wire::Reason;
using wire::Role;

namespace {

/// A player may tell the rules this much: 20 a second, with a burst of two seconds' worth.
constexpr std::chrono::milliseconds kTellCost{50}, kTellBurst{2000};
constexpr size_t kMaxWaitingTells = 64;

std::unique_ptr<room::Room> build_room(const RoomScene& scene, physics::Executor& executor) {
  if (scene.prototype) return std::make_unique<room::Room>(scene.setup->room, *scene.prototype, executor);
  return std::make_unique<room::Room>(scene.setup->room, executor);
}

/// For a player whose client is lost. Its buttons stay as they are, or resuming would press them again. A
/// walker stays crouched, but `crouch` would sink a flier or a swimmer.
void stop_moving(room::PlayerInput& input, const room::Player* player) {
  input.move = {};
  input.throttle = input.steer = 0;
  input.jump = false;
  input.crouch = input.crouch && player && player->crouching;
}

Bytes encode_reply(uint32_t request, const Reply& reply) {
  return reply.error.empty() ? encode_results(request, reply.tick, results_json(reply.results))
                             : encode_refusal(request, reply.tick, reply.error);
}

}  // namespace

std::unique_ptr<LiveRoom> LiveRoom::open(ServerContext& context, const RoomSpec& spec) {
  const RoomScene& scene = *spec.scene;
  std::unique_ptr<room::Room> room = build_room(scene, *spec.executor);
  auto replicator = scene.prototype
                        ? scene.prototype_replicator->copy()
                        : replication::Replicator(room->whole(), scene.replication, scene.geometry);
  auto live = std::make_unique<LiveRoom>(context, spec, std::move(room), std::move(replicator));
  live->rules_->start();
  if (!spec.record_to.empty()) live->record_to({spec.record_to}, {scene.setup, spec.name});
  return live;
}

std::unique_ptr<LiveRoom> LiveRoom::resume(ServerContext& context, const RoomSpec& spec,
                                           recording::Resumed resumed) {
  const std::string file = resumed.path.string();
  if (resumed.torn_bytes > 0) spdlog::warn("{}: cut off a torn tail of {} bytes", file, resumed.torn_bytes);
  spdlog::info("resumed {} at tick {}; {} players can come back", file, resumed.room->current_tick(),
               resumed.sessions.size());
  if (resumed.recorder->path() != resumed.path) {
    spdlog::warn(file +
                 ": it is of another simulation revision, so the room was rebuilt from its stored "
                 "poses, and goes on in another file");
  }

  replication::Replicator replicator(resumed.room->whole(), spec.scene->replication, spec.scene->geometry);
  auto live = std::make_unique<LiveRoom>(context, spec, std::move(resumed.room), std::move(replicator));
  live->recorder_ = std::move(resumed.recorder);
  for (const auto& [name, token] : resumed.sessions) {
    Session& session = live->sessions().restore(name, token);
    live->players_.push_back({&session, live->room_->find(name).serial});
    session.stream().follow(live->players_.back().body);
  }
  live->rules_->start();
  return live;
}

LiveRoom::LiveRoom(ServerContext& context, const RoomSpec& spec, std::unique_ptr<room::Room> room,
                   replication::Replicator replicator)
    : HostedRoom(context, spec, std::move(replicator)),
      room_(std::move(room)),
      supervised_(context, timeline(), spec.permanent) {
  connect_room();
  const std::optional<Simulation>& simulation = context.settings.simulation;
  if (!simulation) return;
  simulation->observe({}, room_->whole());
  if (simulation->inputs) recorded_players_.emplace(*simulation->inputs).queue_before_rules(*queue_);
}

void LiveRoom::connect_room() {
  const Settings& settings = context().settings;
  queue_.emplace(*room_, spec().scene->setup->script, settings.limits.max_bodies, queue_hooks());
  rules_.emplace(spec().name, *room_, *queue_, timeline(), static_cast<RoomControl&>(*this), settings);
  sessions().replicator().predict_from(*room_);
}

void LiveRoom::record_to(recording::Destination destination, recording::Metadata metadata) {
  recorder_ = std::make_unique<recording::Recorder>(
      std::move(destination), std::move(metadata), *room_,
      recording::RecorderOptions{.live = !context().settings.simulation, .storage = context().storage});
}

void LiveRoom::reload(const std::shared_ptr<const RoomScene>& scene) {
  const std::unique_ptr<room::Room> old = std::exchange(room_, build_room(*scene, *spec().executor));
  if (Session* rules = supervised_.session())
    sessions().dismiss(*rules, Reason::finished, "the scene has changed", now());
  supervised_.await_start();
  rules_->stop();
  set_scene(scene);
  connect_room();
  if (recorder_) {
    recorder_->finish();
    record_to({recorder_->path(), /*next_part=*/true},
              {spec().scene->setup, spec().name, recorder_->metadata().origin});
  }

  for (const room::SetValue& value : old->whole().values) {
    const auto sets_it = [&](const room::ScriptStep& step) {
      const auto* set = std::get_if<room::SetValue>(&step.command);
      return step.tick == 1 && set && set->body.empty() && set->key == value.key;
    };
    if (value.body.empty() && std::ranges::none_of(spec().scene->setup->script, sets_it))
      queue_->add_if_allowed(value);
  }
  for (Player& player : players_) {
    Session& session = *player.session;
    room::Join join{session.name()};
    if (const physics::BodyId body = old->find(session.name()))
      join.position = old->world().state(body).pose.position;
    queue_->add_if_allowed(join);
    if (recorder_) recorder_->record_session(session.name(), session.token_digest());
    session.inputs().restart();
    session.stream().follow(player.body = 0);
    player.held = room::PlayerInput{};
  }
  last_leave_tick_ = 0;
  sessions().replicator().reset(room_->whole());
  timeline().mark_changed();
  tick();  // So that the rules start with the players and values in place.
  rules_->start();
  for (Session& session : sessions()) {
    if (session.role() == Role::controller && session.connected()) introduce(session);
  }
}

LiveRoom::~LiveRoom() {
  constexpr std::chrono::seconds kFinishWait{2};  // After this, the file is finished in the background.
  if (!recorder_) return;
  recorder_->finish();
  recorder_->wait_for(kFinishWait);
}

void LiveRoom::require_recording() {
  if (recorder_) recorder_->require_start();
}

void LiveRoom::on_ending() {
  if (spec().permanent) context().monitor.rules.dismissed = true;
  rules_->stop();
}

void LiveRoom::tick() {
  supervised_.count_tick();
  gather_input();
  meter().lap(Phase::input);
  const room::Frame& frame = room_->tick(queue_->commands());
  meter().lap(Phase::step);
  if (recorder_) recorder_->record(queue_->commands(), frame);
  meter().lap(Phase::record);
  const std::span<const room::Command> commands = queue_->next_tick();
  if (const auto& simulation = context().settings.simulation) simulation->observe(commands, frame);
  if (recorded_players_) recorded_players_->queue_before_rules(*queue_);
  sessions().replicator().advance(frame);
  follow_players(frame);
  meter().lap(Phase::send);
  const bool has_controllers = std::ranges::count(sessions(), Role::controller, &Session::role) > 0;
  rules_->after_tick(commands, frame, has_controllers, !players_.empty());
  meter().lap(Phase::rules);
}

void LiveRoom::queue_messages(Player& player) {
  for (std::string& json : std::exchange(player.messages, {}))
    queue_->add_if_allowed(room::Tell{player.session->name(), std::move(json)});
}

void LiveRoom::gather_input() {
  if (recorded_players_) recorded_players_->queue_after_rules(*queue_);
  for (Player& player : players_) {
    if (!supervised_.absent()) queue_messages(player);
    room::PlayerInput input = player.session->inputs().take(room_->current_tick() + 1);
    if (!player.session->connected())
      stop_moving(input, room_->players().find(room_->find(player.session->name())));
    if (std::exchange(player.held, input) != input) queue_->add_input({player.session->name(), input});
  }
}

void LiveRoom::follow_players(const room::Frame& frame) {
  for (auto next = players_.begin(); next != players_.end();) {
    Player& player = *next++;
    Session& session = *player.session;
    if (player.body == 0) session.stream().follow(player.body = room_->find(session.name()).serial);
    if (player.body == 0 || std::ranges::binary_search(frame.removed, player.body)) {
      const std::string text = player.kick_reason.empty() ? "removed from the game" : player.kick_reason;
      dismiss(player, Reason::kicked, text);
    } else if (session.connected() && !session.stream().started()) {
      sessions().welcome(session, now());
    }
  }
}

bool LiveRoom::deserted() const { return !spec().permanent && !sessions().has_clients(); }

// With nobody to keep waiting, the room lets rules that are behind catch up.
Time LiveRoom::earliest_tick() const {
  return deserted() && supervised_.owe_turn() ? Time::max() : supervised_.deadline();
}

// The rules get to keep a room open, and to store the result of its last player.
bool LiveRoom::settled() const { return supervised_.have_heard(last_leave_tick_); }

Pace LiveRoom::pace() {
  const auto has_input = [](const Player& player) {
    return !player.session->inputs().empty() || !player.messages.empty();
  };
  const bool busy =
      !queue_->commands().empty() || !room_->at_rest() || std::ranges::any_of(players_, has_input);
  if (busy || spec().permanent || supervised_.session() || supervised_.awaited()) return Pace::real_time;
  return sessions().empty() && queue_->script_is_over() ? Pace::stopped : Pace::batched;
}

LiveRoom::Player* LiveRoom::find_player(const std::string& name) {
  const auto found =
      std::ranges::find_if(players_, [&](const Player& p) { return p.session->name() == name; });
  return found == players_.end() ? nullptr : &*found;
}

void LiveRoom::dismiss(Player& player, Reason reason, std::string_view text) {
  Session& session = *player.session;
  players_.remove_if([&](const Player& each) { return each.session == &session; });
  sessions().dismiss(session, reason, text, now());
}

CommandQueue::Hooks LiveRoom::queue_hooks() {
  return {.warn = [this](std::string_view line) { context().monitor.script_log.write(now(), line); },
          .is_client = [this](const std::string& name) { return find_player(name) != nullptr; },
          .displaced =
              [this](const std::string& name) {
                dismiss(*find_player(name), Reason::name_taken,
                        fmt::format("the game needs the name \"{}\" for itself", name));
              },
          .send =
              [this](const room::Message& sent) {
                send_message({sent.text, sent.player}, room_->current_tick() + 1);
              }};
}

void LiveRoom::on_player_joining(Session& session) {
  const room::Command join = room::Join{session.name()};
  if (const auto refusal = queue_->add({&join, 1}))
    throw wire::ProtocolError(has_body(session.name()) ? Reason::name_taken : Reason::full, refusal->error);
  players_.push_back({.session = &session, .held = room::PlayerInput{}});
  if (recorder_) recorder_->record_session(session.name(), session.token_digest());
  // A player is welcomed once it has its body, unless that has to wait for a controller's step.
  if (timeline().paused()) sessions().welcome(session, now());
}

void LiveRoom::on_welcomed(Session& session, bool resumed) {
  HostedRoom::on_welcomed(session, resumed);
  if (session.role() == Role::player && resumed) tell_controllers({{{Change::resumed, session.name()}}});
  if (session.is_rules()) supervised_.attach(session);
  if (session.role() == Role::controller) introduce(session);
}

void LiveRoom::introduce(Session& controller) {
  std::vector<Notice> notices = rules_->attach();
  for (const Player& player : players_) {
    if (!player.session->connected()) notices.push_back({Change::dropped, player.session->name()});
  }
  for (const std::string& other : other_rooms_) notices.push_back({Change::room_opened, other});
  controller.stream().send(encode_activity(room_->current_tick(), notices, /*whole=*/true),
                           Order::after_snapshot);
}

void LiveRoom::on_disconnected(Session& session) {
  if (session.is_rules()) return supervised_.detach();
  if (session.over()) {
    const auto player = std::ranges::find(players_, &session, &Player::session);
    if (player != players_.end()) {
      queue_messages(*player);
      queue_->add_leave(session.name());
      players_.erase(player);
    }
    if (session.role() == Role::player) last_leave_tick_ = room_->current_tick() + 1;
    if (deserted() && timeline().paused() && !settled()) timeline().step(1);
  } else if (session.role() == Role::player) {
    tell_controllers({{{Change::dropped, session.name()}}});
  }

  // Without a controller, nobody would ever step the room again.
  const bool last_controller = session.role() == Role::controller && sessions().counts().controllers == 0;
  if (last_controller && timeline().paused() && !context().settings.paused && !supervised_.hold_pause())
    timeline().set_paused(false);
}

void LiveRoom::on_room_list_change(const RoomListChange& change) {
  other_rooms_.erase(change.room);
  if (change.open) other_rooms_.insert(change.room);
  tell_controllers({{{change.open ? Change::room_opened : Change::room_closed, change.room}}});
}

void LiveRoom::request(ReplyAddress reply_to, const Request& request) {
  if (const auto* message = std::get_if<PlayerMessage>(&request.content)) {
    Player& player = *find_player(sessions().connected(reply_to.connection)->name());
    const Bytes answer = encode_reply(reply_to.request, take_message(player, *message));
    return sessions().answer(reply_to.connection, answer, Order::at_once, now());
  }
  const auto& batch = std::get<Batch>(request.content);
  rules_->request(reply_to, batch);
  supervised_.note_holds(batch, reply_to.rules);
}

Reply LiveRoom::take_message(Player& player, const PlayerMessage& message) {
  const uint32_t tick = room_->current_tick();
  if (player.message_rate.debt(now()) >= kTellBurst)
    return {tick, "tell: a player may send at most 20 a second"};
  if (player.messages.size() == kMaxWaitingTells) return {tick, "tell: too many are waiting for the rules"};
  player.message_rate.spend(kTellCost, now());
  player.messages.push_back(message.json);
  return {.tick = tick + 1, .results = {Result{}}};
}

std::optional<Sight> LiveRoom::sight_of(const std::string& player) {
  const Player* const found = find_player(player);
  if (!found) return {};
  Sight sight = found->session->inputs().sight();
  sight.view_delay = found->session->stream().view_delay();
  return sight;
}

void LiveRoom::kick(const std::string& player, std::string reason, Time ban) {
  Player* const found = find_player(player);
  if (!found) return;
  found->kick_reason = std::move(reason);
  sessions().ban(*found->session, ban, now());
}

void LiveRoom::send_message(const Message& message, uint32_t tick) {
  const Bytes note = encode_note(tick, message.text);
  for (Session& session : sessions()) {
    const bool addressed = message.player.empty() || message.player == session.name();
    if (addressed && session.connected())
      session.stream().send(note, session.is_rules() ? Order::after_snapshot : Order::at_once);
  }
}

void LiveRoom::reply(ReplyAddress to, const Reply& reply) {
  sessions().answer(to.connection, encode_reply(to.request, reply), Order::after_snapshot, now());
}

void LiveRoom::cancel(ReplyAddress to) {
  const Timeline::Ending* const ending = timeline().ended();
  const uint32_t tick = sessions().tick();
  const Bytes refusal = ending ? encode_closing(to.request, tick, ending->reason)
                               : encode_refusal(to.request, tick, "the scene has changed");
  sessions().answer(to.connection, refusal, Order::after_snapshot, now());
}

void LiveRoom::tell_controllers(std::span<const Notice> notices) {
  const Bytes activity = encode_activity(room_->current_tick(), notices, /*whole=*/false);
  for (Session& session : sessions()) {
    if (session.role() == Role::controller && session.connected())
      session.stream().send(activity, Order::after_snapshot);
  }
}

void LiveRoom::log_rules_failure(std::string_view cause) {
  context().monitor.fault_log.write(
      now(), fmt::format("{} goes on without its rules, which threw: {}", room_label(spec().name), cause));
}

}  // namespace arbiter::host
