#include "arbiter/client/session.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "client/cpp/library/input_queue.hpp"
#include "client/cpp/library/interpolator.hpp"
#include "client/cpp/library/overlay.hpp"
#include "client/cpp/library/replica.hpp"
#include "schema/input_generated.hpp"
#include "schema/packed_events.hpp"

namespace arbiter::client {
namespace {

using namespace std::chrono_literals;

constexpr uint32_t kMaxMessageBytes = 1 << 30;
constexpr size_t kMaxUndrawnSnapshots = 1024;
constexpr Time kFirstPingsEvery = 100ms;
constexpr Time kPingEvery = 1s;
/// Keeps a view that follows the pointer under the server's limit on messages.
constexpr Time kMinViewInterval = 4ms;
/// As many as the server takes.
constexpr size_t kMaxSeenBodies = 64;

uint32_t count_events(const wire::Snapshot& snapshot) {
  if (snapshot.events()) return snapshot.events()->size();
  if (!snapshot.packed_events()) return 0;
  wire::BitReader in(to_span(snapshot.packed_events()));
  return wire::count_events(in);
}

using WrittenFilters = std::vector<flatbuffers::Offset<wire::EventFilter>>;

WrittenFilters write_filters(flatbuffers::FlatBufferBuilder& builder,
                             const std::vector<EventFilter>& filters) {
  WrittenFilters written;
  for (const EventFilter& filter : filters) {
    const auto types = builder.CreateVector<fb::EventType>(
        filter.types.size(), [&](size_t i) { return static_cast<fb::EventType>(filter.types[i]); });
    const auto bodies = builder.CreateVectorOfStrings(filter.bodies);
    written.push_back(wire::CreateEventFilter(builder, types, filter.own, bodies, filter.layers,
                                              filter.min_speed, filter.min_impulse));
  }
  return written;
}

bool is_rate(float rate) { return rate > 0 && std::isfinite(rate); }
bool is_finite(double number) { return std::isfinite(number); }
bool is_finite(Vec3 v) { return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z); }

}  // namespace

/// The session's state, and what each message from the server does to it.
struct Session::Core {
  struct View {
    std::optional<Vec3> center;
    float radius = 0;
    bool sent = false;
  };

  Core(Options given_options, Handlers given_handlers)
      : options(std::move(given_options)), handlers(std::move(given_handlers)) {}

  void handle(const wire::ToClient& message, Time now);
  void handle(const wire::Welcome& message, Time now);
  void handle(const wire::Goodbye& message);
  void handle(const wire::Snapshot& message, Time now);
  void handle(const wire::Status& message, Time now);
  void handle(const wire::Activity& message) const;
  /// Applies the snapshot too.
  Delta feed_predictor(const wire::Snapshot& message, bool first, Time now);
  void restart_clocks(double tick, Time now);
  void write_inputs(wire::Bytes& out, Time now);
  void draw_forecast(Picture& picture, Time now);
  /// Runs the predictor, and ends the session if the server's data is not valid.
  void guard(const std::function<void()>& read);
  /// Ends the session, and tells the server why.
  void end(wire::Reason reason, const std::string& text);

  Options options;
  Handlers handlers;
  State state = State::offline;
  Welcome welcome{.resume_token = options.resume_token};
  Goodbye goodbye;
  Status status;
  bool spectating = false;  // A recording makes spectators of its players.

  wire::MessageReader<wire::ToClient> reader{kMaxMessageBytes};
  uint32_t applied = 0, acknowledged = 0;  // Sequences of snapshots.
  ServerClock clock;
  Replica replica;
  Interpolator interpolator;
  std::unique_ptr<Predictor> predictor;
  Overlay overlay;
  std::optional<Sight> drawn;
  std::vector<Time> latencies;

  flatbuffers::FlatBufferBuilder builder;
  wire::Bytes outbox;    // A Hello or a Goodbye.
  wire::Bytes requests;  // They wait for a Welcome.
  uint32_t last_request = 0;
  InputQueue inputs;
  std::optional<View> view;
  Time next_ping{}, next_view{};
};

Session::Session(Options options, Handlers handlers)
    : core_(std::make_unique<Core>(std::move(options), std::move(handlers))) {
  Options& chosen = core_->options;
  if (!chosen.predict) return;
  if (chosen.role != Role::player) throw std::invalid_argument("only a player can predict");
  chosen.detail = Detail::drawn;
  chosen.geometry = true;
  core_->predictor = chosen.predict.make_();
}

Session::Session(Session&&) noexcept = default;
Session& Session::operator=(Session&&) noexcept = default;
Session::~Session() = default;

void Session::connected(Time now) {
  Core& core = *core_;
  if (core.state == State::ended) return;
  core.state = State::greeting;
  core.reader = wire::MessageReader<wire::ToClient>(kMaxMessageBytes);
  core.outbox.clear();
  core.acknowledged = core.applied;
  core.next_ping = core.next_view = now;
  const Options& options = core.options;
  const auto text = [](const std::string& value) { return value.empty() ? nullptr : value.c_str(); };
  const WrittenFilters events =
      options.events ? write_filters(core.builder, *options.events) : WrittenFilters();
  const auto hello = wire::CreateHelloDirect(
      core.builder, wire::kProtocolVersion, static_cast<wire::Role>(options.role),
      text(core.welcome.name.empty() ? options.name : core.welcome.name), text(options.room),
      text(options.join_token), text(options.controller_secret), text(core.welcome.resume_token),
      core.applied, static_cast<wire::Encoding>(options.encoding), options.snapshot_rate, options.byte_budget,
      options.geometry, /*takes_turns=*/options.role == Role::controller,
      core.predictor ? core.predictor->version() : 0, options.events ? &events : nullptr);
  wire::write_to_server(core.builder, hello, core.outbox);
}

void Session::disconnected() {
  if (core_->state != State::ended) core_->state = State::offline;
}

void Session::receive(std::span<const uint8_t> bytes, Time now) {
  const auto listening = [&] { return core_->state == State::greeting || core_->state == State::joined; };
  if (!listening()) return;
  try {
    core_->reader.feed(bytes);
    while (const wire::ToClient* message = listening() ? core_->reader.next() : nullptr) {
      core_->handle(*message, now);
    }
  } catch (const wire::ProtocolError& error) {
    core_->end(error.reason(), std::string("the server broke the protocol: ") + error.what());
  }
}

void Session::send(std::vector<uint8_t>& out, Time now) {
  Core& core = *core_;
  flatbuffers::FlatBufferBuilder& builder = core.builder;
  out.insert(out.end(), core.outbox.begin(), core.outbox.end());
  core.outbox.clear();
  if (core.state != State::joined) return;

  if (core.acknowledged != core.applied && core.interpolator.waiting() < kMaxUndrawnSnapshots) {
    core.acknowledged = core.applied;
    wire::write_to_server(builder, wire::CreateAck(builder, core.applied), out);
  }
  core.write_inputs(out, now);
  if (auto& view = core.view; view && !view->sent && now >= core.next_view) {
    core.next_view = now + kMinViewInterval;
    view->sent = true;
    const fb::Vec3 center = to_wire(view->center.value_or(Vec3{}));
    wire::write_to_server(builder, wire::CreateView(builder, view->center ? &center : nullptr, view->radius),
                          out);
  }
  out.insert(out.end(), core.requests.begin(), core.requests.end());
  core.requests.clear();
  if (now >= core.next_ping) {
    core.next_ping = now + (core.clock.settled() || core.status.paused ? kPingEvery : kFirstPingsEvery);
    wire::write_to_server(builder, wire::CreatePing(builder, now / 1us), out);
  }
}

void Session::set_input(const Input& input, Time now) {
  if (core_->options.role != Role::player) throw std::logic_error("only a player has input");
  const auto require_finite = [](Key, auto, const auto& member) {
    if (!is_finite(member)) throw std::invalid_argument("an input must be finite");
  };
  for_each_key(require_finite, input);
  if (core_->spectating) return;
  core_->inputs.set(input, core_->drawn ? *core_->drawn : Sight{static_cast<double>(world().tick)}, now);
}

void Session::set_view(std::optional<Vec3> center, float radius) {
  if (core_->options.role == Role::player) throw std::logic_error("a player's view follows its body");
  if (!is_finite(center.value_or(Vec3{})) || !std::isfinite(radius) || radius < 0) {
    throw std::invalid_argument("a view must be finite, and its radius not negative");
  }
  core_->view = Core::View{center, radius};
}

uint32_t Session::request(std::string_view steps) {
  flatbuffers::FlatBufferBuilder& builder = core_->builder;
  const auto text = builder.CreateString(steps.data(), steps.size());
  wire::write_to_server(builder, wire::CreateRequest(builder, ++core_->last_request, text), core_->requests);
  return core_->last_request;
}

void Session::finish_turn(uint32_t turn) {
  wire::write_to_server(core_->builder, wire::CreateDone(core_->builder, turn), core_->requests);
}

void Session::report_fault(std::string_view text) {
  if (!core_->welcome.in_step)
    throw std::logic_error("only rules that the server started can report a fault");
  const auto stored = core_->builder.CreateString(text.data(), text.size());
  wire::write_to_server(core_->builder, wire::CreateFault(core_->builder, stored), core_->requests);
}

void Session::leave() { core_->end(wire::Reason::leaving, "the client left"); }

const Picture& Session::draw(Time now) {
  if (core_->options.detail != Detail::drawn)
    throw std::logic_error("draw() needs Detail::drawn in the options");
  Core& core = *core_;
  core.overlay.lift(core.interpolator.picture());
  Picture& picture = core.interpolator.draw(world(), core.clock, now);
  // The next input is predicted in this very picture, but was given at the sight of the last.
  if (core.predictor && core.state == State::joined) core.write_inputs(core.outbox, now);
  Sight& sight = core.drawn ? *core.drawn : core.drawn.emplace();
  sight.tick = picture.tick;
  sight.own_tick = std::clamp(core.clock.tick(now), picture.tick, 4e9);
  sight.bodies.clear();
  if (core.predictor) core.draw_forecast(picture, now);
  return picture;
}

Session::State Session::state() const { return core_->state; }
const Welcome& Session::welcome() const { return core_->welcome; }
const Goodbye& Session::goodbye() const { return core_->goodbye; }
const Status& Session::status() const { return core_->status; }
const World& Session::world() const { return core_->replica.world(); }
double Session::server_tick(Time now) const { return core_->clock.tick(now); }
Time Session::round_trip() const { return core_->clock.round_trip(); }

const PredictionStats& Session::prediction() const {
  static constexpr PredictionStats kNone;
  return core_->predictor ? core_->predictor->stats() : kNone;
}

size_t Session::inputs_in_flight() const { return core_->inputs.size(); }

void Session::Core::write_inputs(wire::Bytes& out, Time now) {
  if (!predictor || !predictor->running()) return inputs.write(clock, now, builder, out);
  static const Sight kNothingSeen;
  inputs.write(*predictor, drawn ? *drawn : kNothingSeen, now, builder, out);
}

void Session::Core::draw_forecast(Picture& picture, Time now) {
  static const Forecast kNone;
  const Forecast* forecast = &kNone;
  if (state != State::ended) guard([&] { forecast = &predictor->draw(now); });
  overlay.apply(*forecast, replica.world(), picture);
  if (forecast->tick == 0) return;
  for (const PredictedBody& body : forecast->bodies) {
    if (body.id == welcome.body) {
      drawn->own_tick = std::lerp(drawn->own_tick, forecast->tick, body.share);
    } else if (drawn->bodies.size() < kMaxSeenBodies) {
      drawn->bodies.emplace_back(body.id, body.share);
    }
  }
}

void Session::Core::guard(const std::function<void()>& read) try {
  read();
} catch (const wire::ProtocolError& error) {
  end(error.reason(), std::string("the server broke the protocol: ") + error.what());
} catch (const std::invalid_argument& error) {
  end(wire::Reason::malformed, std::string("the server broke the protocol: ") + error.what());
}

void Session::Core::end(wire::Reason reason, const std::string& text) {
  if (state == State::ended) return;
  if (state == State::joined) outbox.insert(outbox.end(), requests.begin(), requests.end());
  if (state != State::offline) {
    wire::write_to_server(builder, wire::CreateGoodbyeDirect(builder, reason, text.c_str()), outbox);
  }
  goodbye = {wire::EnumNameReason(reason), text};
  state = State::ended;
}

void Session::Core::handle(const wire::ToClient& message, Time now) {
  if (const auto* farewell = message.message_as_Goodbye()) return handle(*farewell);
  if (const auto* greeting = message.message_as_Welcome()) return handle(*greeting, now);
  if (state != State::joined) malformed("its first message is no welcome");

  if (const auto* snapshot = message.message_as_Snapshot()) return handle(*snapshot, now);
  if (const auto* new_status = message.message_as_Status()) return handle(*new_status, now);
  if (const auto* activity = message.message_as_Activity()) return handle(*activity);
  if (const auto* pong = message.message_as_Pong()) {
    const float fraction = std::isfinite(pong->fraction()) ? pong->fraction() : 0;
    const auto sent_us = static_cast<int64_t>(std::min<uint64_t>(pong->time_us(), now / 1us + 1));
    clock.add_ping(sent_us * 1us, static_cast<double>(pong->tick()) + fraction, now);
  } else if (const auto* reply = message.message_as_Reply(); reply && handlers.reply) {
    const bool closing = reply->reason() != wire::Reason::unspecified;
    handlers.reply({reply->id(), reply->tick(), to_text(reply->error()), to_text(reply->results()),
                    closing ? wire::EnumNameReason(reply->reason()) : ""});
  } else if (const auto* turn = message.message_as_Turn()) {
    if (handlers.turn) return handlers.turn(turn->number());
    wire::write_to_server(builder, wire::CreateDone(builder, turn->number()), requests);
  } else if (const auto* note = message.message_as_Note(); note && handlers.note) {
    handlers.note(note->tick(), to_text(note->text()));
  }
}

void Session::Core::handle(const wire::Welcome& message, Time now) {
  if (state != State::greeting) malformed("it sent a second welcome");
  if (!is_rate(message.tick_rate())) malformed("its tick rate is not a positive number");
  state = State::joined;
  welcome = {to_text(message.name()),  to_text(message.room()), to_text(message.resume_token()),
             message.body(),           message.tick_rate(),     message.resumed(),
             to_text(message.scene()), message.seed(),          message.in_step()};
  spectating = message.role() != wire::Role::player;
  if (spectating) inputs = {};
  if (!welcome.resumed) applied = acknowledged = 0;
  interpolator.tick_rate = welcome.tick_rate;
  restart_clocks(message.tick(), now);
  inputs.resume(message.last_input(), welcome.resumed, now);
  if (view) view->sent = false;
  if (handlers.welcome) handlers.welcome(welcome);
}

void Session::Core::handle(const wire::Goodbye& message) {
  using enum wire::Reason;
  const wire::Reason reason = message.reason() > MAX ? unspecified : message.reason();
  const bool dropped = state == State::joined && (reason == too_slow || reason == timed_out);
  const bool outlasts_server = options.role == Role::controller && reason == stopping;
  state = (dropped || outlasts_server) && !welcome.in_step ? State::offline : State::ended;
  goodbye = {wire::EnumNameReason(reason), to_text(message.text())};
}

void Session::Core::handle(const wire::Snapshot& message, Time now) {
  const bool first = applied == 0;
  if (!message.reset() && (first || message.sequence() != applied + 1))
    malformed("a snapshot is out of sequence");
  if (message.reset() && !first) restart_clocks(message.tick(), now);
  applied = message.sequence();
  latencies.clear();
  inputs.acknowledge(message.input(), now, latencies);
  const wire::BodyUpdate* body = message.own();
  if (body) welcome.body = body->id();

  Delta delta;
  if (predictor) {
    guard([&] { delta = feed_predictor(message, first, now); });
    if (state == State::ended) return;
  } else if (options.detail != Detail::summary) {
    delta = replica.apply(message, welcome.tick_rate, first);
  }
  if (handlers.snapshot) {
    handlers.snapshot({message.tick(), message.reset(), message.joining(), count_events(message),
                       delta.events, latencies, delta.values});
  }
  if (options.detail != Detail::drawn) return;
  interpolator.push(std::move(delta), now);
  using enum Interpolator::Local;
  if (body) interpolator.set_local(own, body->id(), to_state(body->state()), clock, now);
  const wire::BodyUpdate vehicle = message.driven() ? *message.driven() : wire::BodyUpdate();
  interpolator.set_local(driven, vehicle.id(), to_state(vehicle.state()), clock, now);
}

Delta Session::Core::feed_predictor(const wire::Snapshot& message, bool first, Time now) {
  if (message.reset()) predictor->reset(/*with_geometry=*/first);
  Delta delta = replica.apply(message, welcome.tick_rate, first, predictor.get());
  for (const uint32_t id : delta.forgotten_geometry) predictor->forget_geometry(id);
  for (Event& event : delta.events) {
    event.predicted = event.a && event.b && !event.of_view &&
                      predictor->confirm(event.type, event.a->id, event.b->id, event.tick);
  }
  if (message.prediction()) predictor->receive(to_span(message.prediction()), now);

  const auto* postures = message.postures();
  const auto shape = [&](uint32_t i) {
    return to_shape(postures->Get(i)->shape_type(), postures->Get(i)->shape());
  };
  for (uint32_t i = 0; postures && i + 1 < postures->size(); i += 2)
    overlay.set_postures(postures->Get(i)->id(), {shape(i), shape(i + 1)});
  return delta;
}

void Session::Core::handle(const wire::Status& message, Time now) {
  if (!is_rate(message.speed())) malformed("its speed is not a positive number");
  const bool restart = status.paused || message.paused() || message.speed() != status.speed;
  status = {message.tick(),       message.paused(),    message.speed(),        message.playback(),
            message.first_tick(), message.last_tick(), message.mean_tick_ms(), message.max_tick_ms(),
            message.late_ticks(), message.draining()};
  if (restart) restart_clocks(status.tick, now);
  if (handlers.status) handlers.status(status);
}

void Session::Core::handle(const wire::Activity& message) const {
  if (!handlers.activity) return;
  std::vector<Notice> notices;
  for_each_in(message.notices(), [&](const wire::Notice* notice) {
    if (notice->change() > wire::Change::MAX) return;  // From a newer server.
    notices.push_back({static_cast<Notice::Change>(notice->change()), to_text(notice->name()),
                       wire::input_in<Input>(*notice), to_text(notice->data())});
  });
  handlers.activity(message.tick(), notices, message.whole());
}

void Session::Core::restart_clocks(double tick, Time now) {
  clock.restart(tick, status.paused ? 0 : static_cast<double>(welcome.tick_rate) * status.speed, now);
  interpolator.restart_clock();
  if (predictor) predictor->set_rate(clock.rate());
  if (!status.paused) next_ping = now;
}

}  // namespace arbiter::client
