#pragma once

#include "recording/disk/appender.hpp"
#include "recording/format/pose_codec.hpp"
#include "recording/format/setup.hpp"
#include "recording/format/tick_codec.hpp"
#include "room/checkpoint_draft.hpp"

namespace arbiter::recording {

class OutcomeBatch;

/// The state that a file starts with.
struct Start {
  room::Frame whole;
  std::optional<room::Checkpoint> checkpoint;  // Needed unless the tick is 0.

  static Start of(const room::Room& room);
  /// Of a finished draft. It restores the room to get the frame, which is slow, but spares the room's thread.
  static Start of(room::CheckpointDraft& draft, const Setup& setup);
};

/// Turns what it is given into blocks. Whatever takes time is done in the background.
class Writer {
 public:
  /// Makes a new file in the background. The caller encodes the start, so that rooms which open hold up no
  /// other's recording.
  static std::unique_ptr<Writer> create(Destination destination, const Metadata& metadata, const Start& start,
                                        Appender::Options options);
  /// The same from a finished draft, for a room that has a tick to keep.
  static std::unique_ptr<Writer> create(Destination destination, const Metadata& metadata,
                                        std::shared_ptr<room::CheckpointDraft> draft,
                                        Appender::Options options);
  Writer(std::shared_ptr<Appender> file, const Setup& setup);
  ~Writer();

  void tick(std::span<const room::Command> commands, uint64_t hash);
  void session(const std::string& player, const TokenDigest& token);
  /// Frames come in order, each after its tick().
  void outcome(const room::Frame& frame);
  // Each of these is of the last outcome's tick.
  void keyframe(room::Frame whole);
  void checkpoint(uint32_t tick, room::Checkpoint checkpoint);
  /// Both, from a finished draft.
  void keyframe_and_checkpoint(std::shared_ptr<room::CheckpointDraft> draft,
                               std::shared_ptr<const Setup> setup);
  void finish();
  /// Waits until the finished file is on the disk. False if it has failed.
  bool wait();

  Appender& file() const { return *file_; }

 private:
  void end_batch(bool next_is_fresh);

  std::shared_ptr<Appender> file_;
  size_t initial_bodies_;
  TickEncoder ticks_;
  Bytes payload_;
  PoseTracks poses_;
  std::shared_ptr<OutcomeBatch> batch_;
};

}  // namespace arbiter::recording
