#include "tests/unit/replication/puppets.hpp"

#include "schema/framing.hpp"

namespace arbiter::test {

Viewer::Viewer(client::Detail detail)
    : session({.detail = detail}, {.snapshot = [this](const client::Snapshot& snapshot) {
                joining = snapshot.joining;
                resets += snapshot.reset ? 1 : 0;
                values.insert(values.end(), snapshot.values.begin(), snapshot.values.end());
                if (snapshot.reset) open_pairs.clear();
                for (const client::Event& event : snapshot.events) {
                  events.push_back(event);
                  if (event.type == client::EventType::collision_enter) {
                    REQUIRE(open_pairs.emplace(event.a->id, event.b->id).second);
                  } else if (event.type == client::EventType::collision_exit) {
                    REQUIRE(open_pairs.erase({event.a->id, event.b->id}) == 1);
                  }
                }
              }}) {
  flatbuffers::FlatBufferBuilder builder;
  wire::Bytes welcome;
  wire::write_to_client(builder, wire::CreateWelcome(builder), welcome);
  session.connected({});
  session.receive(welcome, {});
}

Vec3 Viewer::position(BodyNumber body) const {
  const client::Vec3 at = session.world().bodies.at(body).state.position;
  return {at.x, at.y, at.z};
}

BodyNumber Puppets::spawn(Vec3 position, physics::BodyDef def) {
  def.pose.position = position;
  frame.added.push_back(std::make_shared<room::BodyInfo>(room::BodyInfo{++last_id_, {.def = def}}));
  move(last_id_, physics::BodyState{.pose = def.pose});
  return last_id_;
}

void Puppets::move(BodyNumber id, const physics::BodyState& state) {
  states[id] = state;
  moved_.insert(id);
}

void Puppets::redefine(BodyNumber id, const physics::BodyDef& def) {
  redefined_[id] = def;
  moved_.insert(id);
}

void Puppets::touch(BodyNumber a, BodyNumber b, bool touching) {
  using enum physics::EventType;
  const bool changed = touching ? pairs.emplace(a, b).second : pairs.erase({a, b}) == 1;
  if (changed) frame.events.push_back({touching ? collision_enter : collision_exit, a, b});
}

void Puppets::remove(BodyNumber id) {
  for (const auto& [a, b] : std::set(pairs)) {
    if (a == id || b == id) touch(a, b, false);
  }
  states.erase(id);
  moved_.erase(id);
  redefined_.erase(id);
  frame.removed.insert(std::ranges::upper_bound(frame.removed, id), id);
}

Viewer& Puppets::add(const replication::Subscription& subscription, client::Detail detail) {
  Viewer& viewer = viewers.emplace_back(detail);
  viewer.id = replicator.add(subscription);
  return viewer;
}

void Puppets::tick(uint32_t count) {
  for (uint32_t i = 0; i < count; ++i) {
    ++frame.tick;
    now += std::chrono::nanoseconds(16'666'667);
    for (const BodyNumber id : moved_) frame.updates.push_back({id, states.at(id)});
    for (const auto& [id, def] : std::exchange(redefined_, {}))
      frame.redefined.push_back(std::make_shared<room::BodyInfo>(room::BodyInfo{id, {.def = def}}));
    replicator.advance(frame);
    frame = {.tick = frame.tick};
    moved_.clear();
    std::vector<Viewer*> all;
    for (Viewer& viewer : viewers) all.push_back(&viewer);
    serve(all, false);
  }
}

void Puppets::serve(Viewer& viewer, bool force) { serve(std::array{&viewer}, force); }

void Puppets::serve(std::span<Viewer* const> served, bool force) {
  std::vector<wire::Bytes> written(served.size());
  std::vector<replication::SnapshotRequest> requests;
  requests.reserve(served.size());
  for (size_t i = 0; i < served.size(); ++i) requests.push_back({served[i]->id, 0, force, &written[i]});
  replicator.write(requests, now, *executor);

  for (size_t i = 0; i < served.size(); ++i) {
    Viewer& viewer = *served[i];
    viewer.outcome = requests[i].outcome;
    viewer.unread.insert(viewer.unread.end(), written[i].begin(), written[i].end());
    if (viewer.outcome == replication::Outcome::sent) {
      viewer.last_bytes = written[i].size();
      ++viewer.sequence;
    }
    if (!viewer.reading) continue;
    viewer.session.receive(viewer.unread, now);
    viewer.unread.clear();
    if (viewer.session.state() != client::Session::State::joined) FAIL(viewer.session.goodbye().text);
    if (!replicator.acknowledge(viewer.id, viewer.sequence, now)) FAIL("an acknowledgement was refused");
  }
}

}  // namespace arbiter::test
