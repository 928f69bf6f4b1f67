// The bytes that one spectator is sent in the compact and the packed encoding, at 60 snapshots a second or,
// with `wire:N`, at N. A real client decodes them, and every pose is checked. The figures with no prefix are
// of terrain.

#include <map>

#include "arbiter/client/session.hpp"
#include "encoding/values.hpp"
#include "replication/replicator.hpp"
#include "schema/track.hpp"
#include "tests/bench/extras/rooms.hpp"
#include "tests/bench/peer_scenes.hpp"

namespace arbiter::bench {
namespace {

struct Counts {
  double bytes = 0, event_bytes = 0, geometry_bytes = 0, events = 0, moves = 0;
  double position_error_m = 0, rotation_error = 0;
  double encoding_ns = 0;  // All of the replicator's time.

  double bytes_per_body() const { return (bytes - event_bytes - geometry_bytes) / moves; }
};

/// Whatever is neither an event nor geometry counts as state: framing, and the bodies' descriptions too.
void count_bytes(const wire::Bytes& message, Counts& counts) {
  const auto* snapshot =
      flatbuffers::GetSizePrefixedRoot<wire::ToClient>(message.data())->message_as_Snapshot();
  counts.bytes += static_cast<double>(message.size());
  counts.event_bytes += static_cast<double>(flatbuffers::VectorLength(snapshot->packed_events()));
  if (snapshot->geometry() == nullptr) return;
  for (const wire::GeometryPiece* piece : *snapshot->geometry())
    counts.geometry_bytes += piece->data()->size();
}

void compare(const client::BodyState& seen, const Transform& truth, Counts& counts) {
  const Vec3 error = abs(Vec3{seen.position.x, seen.position.y, seen.position.z} - truth.position);
  const Quat q = truth.rotation;
  const Vec3 twist = abs(Vec3{seen.rotation.x, seen.rotation.y, seen.rotation.z} - q.xyz());
  counts.position_error_m = std::max<double>(counts.position_error_m, max_component(error));
  counts.rotation_error =
      std::max<double>({counts.rotation_error, max_component(twist), std::abs(seen.rotation.w - q.w)});
}

void greet(client::Session& session) {
  flatbuffers::FlatBufferBuilder builder;
  wire::Bytes welcome;
  wire::write_to_client(builder, wire::CreateWelcome(builder), welcome);
  session.connected({});
  session.receive(welcome, {});
}

constexpr replication::Settings kSettings;

/// With a radius, the spectator sees only so far from the origin.
Counts watch(const std::vector<room::Frame>& frames, bool compact, float rate, float radius_m) {
  const wire::Precision precision(kSettings.steps_per_metre, kSettings.rotation_steps);
  replication::Replicator replicator(frames[0], kSettings);
  const auto spectator =
      replicator.add({.packed = true,
                      .compact = compact,
                      .interval_ticks = replication::interval_for(rate, kSettings.tick_rate)});
  if (radius_m > 0) replicator.look(spectator, Vec3{}, radius_m);

  Counts counts;
  client::Session session(
      {}, {.snapshot = [&](const client::Snapshot& seen) { counts.events += seen.event_count; }});
  greet(session);
  std::map<uint32_t, physics::BodyState> truth;
  std::map<uint32_t, wire::Pose> last_sent;
  uint32_t sequence = 0;
  for (const room::Frame& frame : frames) {
    for (const room::BodyUpdate& update : frame.updates) truth[update.id] = update.state;
    wire::Bytes message;
    const uint64_t start_ns = now_ns();
    if (frame.tick > 0) replicator.advance(frame);
    const replication::Outcome outcome = replicator.write(spectator, 0, false, {}, message);
    counts.encoding_ns += static_cast<double>(now_ns() - start_ns);
    if (outcome != replication::Outcome::sent) continue;
    replicator.acknowledge(spectator, ++sequence, {});
    count_bytes(message, counts);
    session.receive(message, {});
    for (const auto& [id, body] : session.world().bodies) {
      compare(body.state, truth.at(id).pose, counts);
      const wire::Pose pose = wire::quantise(encoding::to_fb(truth.at(id)), precision);
      const auto [last, first] = last_sent.try_emplace(id, pose);
      counts.moves += std::exchange(last->second, pose) != pose ? 1 : 0;
    }
  }
  if (session.state() != client::Session::State::joined ||
      (radius_m == 0 && session.world().bodies.size() != truth.size()) ||
      counts.position_error_m > 0.501 / kSettings.steps_per_metre ||
      counts.rotation_error > 2.0 / kSettings.rotation_steps)
    throw std::runtime_error("the client did not end with the server's poses");
  return counts;
}

}  // namespace

Figures measure(const Job& job) {
  const float rate = job.size == 0 ? kSettings.tick_rate : static_cast<float>(job.size);
  Figures figures;
  const auto add_both = [&](const std::string& prefix, const std::vector<room::Frame>& frames,
                            float radius_m) {
    const std::pair both{watch(frames, true, rate, radius_m), watch(frames, false, rate, radius_m)};
    figures.push_back({prefix + "bytes_per_body", both.first.bytes_per_body()});
    figures.push_back({prefix + "packed_bytes_per_body", both.second.bytes_per_body()});
    return both;
  };

  const std::vector<room::Frame> frames = film(terrain());
  const auto [compact, packed] = add_both("", frames, 0);
  figures.insert(figures.end(),
                 {{"ns_per_body", compact.encoding_ns / compact.moves},
                  {"packed_ns_per_body", packed.encoding_ns / packed.moves},
                  {"moves", compact.moves},
                  {"bytes_per_event", compact.event_bytes / compact.events},
                  {"geometry_bytes", compact.geometry_bytes},
                  {"position_error_mm", 1000 * compact.position_error_m},
                  {"rotation_error_steps", kSettings.rotation_steps * compact.rotation_error}});
  add_both("view_", frames, 30);
  add_both("convex_pile_", film(convex_pile()), 0);
  add_both("high_speed_", film(high_speed()), 0);
  add_both("room_", film(small_room()), 0);
  return figures;
}

}  // namespace arbiter::bench
