#pragma once
// Stored poses. Each is rounded to a grid and predicted from its last two, and the seven small errors are
// packed in one 32-bit word, which zstd then shrinks off the tick. That takes a few nanoseconds a body.

#include "recording/format/blocks.hpp"
#include "room/frame.hpp"

namespace arbiter::recording {

inline constexpr float kPositionStep_m = 1.0F / 1024;
inline constexpr float kRotationStep = 1.0F / 2048;  // Of each of a quaternion's components.

/// Unsigned, so that any input wraps round.
using GridPoint = uint32_t __attribute__((vector_size(16)));

/// A body that had a pose in the last tick.
struct PoseTrack {
  GridPoint position{}, rotation{};
  GridPoint position_change{}, rotation_change{};
};

/// What both ends remember: the last tick's bodies, by id. Each tick is a merge of two sorted lists.
class PoseTracks {
 public:
  void begin_tick(size_t count);
  /// Forgets every body, and keeps its memory.
  void clear() { ids_.clear(); }
  /// The id that is thought to come next; 0 if there is none.
  room::BodyNumber expected_id() const { return next_ < last_ids_.size() ? last_ids_[next_] : 0; }
  /// The last tick's track of a body, or null. Ids must rise.
  const PoseTrack* find(room::BodyNumber id);
  void store(size_t index, room::BodyNumber id, const PoseTrack* last, GridPoint position,
             GridPoint rotation);

 private:
  std::vector<room::BodyNumber> last_ids_, ids_;
  std::vector<PoseTrack> last_tracks_, tracks_;
  size_t next_ = 0;
};

/// Appends a word for each update, and whatever does not fit in it.
void encode_poses(PoseTracks& history, std::span<const room::BodyUpdate> updates, Bytes& words,
                  Bytes& extras);

/// Replaces `updates`. Rotations are as on the grid, not of unit length, and velocities are zero.
void decode_poses(PoseTracks& history, uint32_t count, ByteReader& words, ByteReader& extras,
                  std::vector<room::BodyUpdate>& updates);

}  // namespace arbiter::recording
