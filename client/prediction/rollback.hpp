#pragma once

#include "client/prediction/server_state.hpp"
#include "room/partial_room.hpp"

namespace arbiter::prediction {

/// A body of the predicted room that is not static.
struct Mover {
  physics::BodyId body;
  bool is_drawn = false;  // Neither a proxy, nor about to go.
};

/// The predicted room, with its recent past. It compares that past with what the server says of it, and goes
/// back only if the two disagree.
class Rollback {
 public:
  /// It can go back by at most `max_ticks`.
  Rollback(const physics::WorldSettings& settings, uint32_t max_ticks)
      : room_(settings), history_(max_ticks + 1) {}

  /// Takes the server's news. Returns true if it went back to the server's tick, from which it must run
  /// again. It does that in any case if `forced`.
  bool reconcile(ServerState& server, const encoding::Decoder& decoder, bool forced);
  /// As PartialRoom::tick(). Only a tick that `is_kept` can be compared with the server's, and the last
  /// before a reconcile() must be.
  std::span<const physics::Event> step(room::BodyNumber player, const room::PlayerInput* input, bool is_kept);

  uint32_t tick() const { return room().current_tick(); }
  const room::Room& room() const { return room_.room(); }
  /// By id.
  std::span<const Mover> movers() const { return movers_; }

 private:
  struct Saved {
    room::BodyNumber number = 0;  // 0 if the body has been described anew since.
    room::BodyExcerpt excerpt;
  };
  struct Frame {
    std::optional<uint32_t> tick;
    std::vector<Saved> bodies;

    const room::BodyExcerpt* find(room::BodyNumber number) const;
  };

  /// What the server has changed in the room's make-up.
  struct Changes {
    bool any = false;
    bool alter_past = false;  // They may have made a difference to the ticks that were predicted.
  };

  Changes update_bodies(ServerState& server, const encoding::Decoder& decoder);
  void update_joints(ServerState& server, const encoding::Decoder& decoder, Changes& changes);
  void add(room::BodyNumber number, const ServerState::Body& body, const encoding::Decoder& decoder);
  void remove(room::BodyNumber number);
  bool agrees(const ServerState& server, const Frame& frame) const;
  /// To a frame, which may be null. The server's excerpts fill its gaps, and replace its own if `corrected`.
  void rewind(ServerState& server, uint32_t tick, const Frame* frame, bool corrected);
  void save();
  const Frame* frame_at(uint32_t tick) const;

  room::PartialRoom room_;
  std::vector<Mover> movers_;
  std::vector<Frame> history_;  // A ring, by tick.
  std::vector<room::PartialRoom::Rewound> rewound_;
};

}  // namespace arbiter::prediction
