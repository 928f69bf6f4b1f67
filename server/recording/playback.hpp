#pragma once

#include "recording/recording.hpp"
#include "room/mirror.hpp"

namespace arbiter::recording {

class OutcomeCursor;

/// A recording's frames from its stored poses and events, with no simulation, so that it works for any
/// simulation revision. Poses are good to half a millimetre, velocities are worked out from the poses, and
/// hashes are 0. It runs from first_tick() to last_stored_tick(). Any call may throw BadInput.
class Playback {
 public:
  /// Starts at the first tick. The recording must outlast it.
  explicit Playback(const Recording& recording);
  ~Playback();

  /// Goes to the next tick. The frame lasts until the next call. Null at the end.
  const room::Frame* next();
  /// Goes to a tick, or to the nearest that is stored.
  void seek(uint32_t tick);

  uint32_t tick() const { return mirror_.tick(); }
  /// The present as one frame from nothing, like Room::whole().
  room::Frame whole() const { return mirror_.whole(); }
  const room::Mirror& mirror() const { return mirror_; }

 private:
  void start_at(Mark keyframe);

  const Recording& recording_;
  std::unique_ptr<OutcomeCursor> outcomes_;
  room::Mirror mirror_;
  room::Frame frame_;
};

}  // namespace arbiter::recording
