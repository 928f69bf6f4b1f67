#include <cmath>
#include <stdexcept>

#include "client/cpp/library/session_core.hpp"

namespace arbiter::client {
namespace {

bool is_finite(Vec3 v) { return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z); }

}  // namespace

Session::Session(Options options, Handlers handlers)
    : core_(std::make_unique<Core>(std::move(options), std::move(handlers))) {}
Session::Session(Session&&) noexcept = default;
Session& Session::operator=(Session&&) noexcept = default;
Session::~Session() = default;

void Session::connected(Time now) { core_->connected(now); }
void Session::receive(std::span<const uint8_t> bytes, Time now) { core_->receive(bytes, now); }
void Session::send(std::vector<uint8_t>& out, Time now) { core_->send(out, now); }

void Session::disconnected() {
  if (core_->state != State::ended) core_->state = State::offline;
}

void Session::set_input(const Input& input, Time now) {
  if (core_->options.role != Role::player) throw std::logic_error("only a player has input");
  if (!is_finite(input.move) || !is_finite(input.look))
    throw std::invalid_argument("an input must be finite");
  core_->inputs.set(input, core_->drawn_tick.value_or(world().tick), now);
}

void Session::set_view(std::optional<Vec3> center, float radius) {
  if (core_->options.role == Role::player) throw std::logic_error("a player's view follows its body");
  if (!is_finite(center.value_or(Vec3{})) || !std::isfinite(radius) || radius < 0) {
    throw std::invalid_argument("a view must be finite, and its radius not negative");
  }
  core_->view = {center, radius};
  core_->view_sent = false;
}

uint32_t Session::request(std::string_view steps) {
  flatbuffers::FlatBufferBuilder& builder = core_->builder;
  const auto text = builder.CreateString(steps.data(), steps.size());
  wire::write_to_server(builder, wire::CreateRequest(builder, ++core_->last_request, text), core_->requests);
  return core_->last_request;
}

void Session::leave() { core_->end(wire::Reason::leaving, "the client left"); }

const Picture& Session::draw(Time now) {
  if (core_->options.detail != Detail::drawn)
    throw std::logic_error("draw() needs Detail::drawn in the options");
  const Picture& picture = core_->timeline.draw(core_->clock, now);
  core_->drawn_tick = picture.tick;
  return picture;
}

Session::State Session::state() const { return core_->state; }
const Welcome& Session::welcome() const { return core_->welcome; }
const Goodbye& Session::goodbye() const { return core_->goodbye; }
const Status& Session::status() const { return core_->status; }
const World& Session::world() const { return core_->replica.world(); }
double Session::server_tick(Time now) const { return core_->clock.tick(now); }
Time Session::round_trip() const { return core_->clock.round_trip(); }
size_t Session::inputs_in_flight() const { return core_->inputs.size(); }

}  // namespace arbiter::client
