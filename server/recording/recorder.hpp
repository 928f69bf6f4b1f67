#pragma once

#include <span>

#include "recording/disk/files.hpp"
#include "recording/disk/storage.hpp"
#include "recording/format/setup.hpp"
#include "room/checkpoint_draft.hpp"

namespace arbiter::recording {

class Writer;

struct RecorderOptions {
  /// A live match never waits long for the disk, and outlasts its failures. Anything else waits as long as it
  /// takes, and ends at the first failure.
  bool live = true;
  /// The fewest ticks between checkpoints. A room that mostly sleeps gets them more rarely.
  uint32_t checkpoint_interval_ticks = 1200;
  std::shared_ptr<Storage> storage = std::make_shared<Storage>();
};

using Sessions = std::map<std::string, TokenDigest>;

/// Records one room. One thread at a time may use it, and the room must outlast every call but the waits.
///
/// While the disk is slow or refuses, a live recording waits in the storage's buffer. If that fills, or the
/// file fails for good, ticks are lost: the file ends there, and once the disk works the recording goes on
/// from a checkpoint, in its next part.
class Recorder {
 public:
  /// Starts a new file at the room's present tick, in the background.
  Recorder(Destination destination, Metadata metadata, const room::Room& room, RecorderOptions options);
  /// The same, followed by require_start().
  Recorder(const std::filesystem::path& path, const Setup& setup, const room::Room& room,
           RecorderOptions options = {});
  /// Goes on with a file that is open already; see resume().
  Recorder(std::unique_ptr<Writer> writer, Metadata metadata, const room::Room& room, RecorderOptions options,
           Sessions sessions);
  /// Without finish(), the file is left as a crash would leave it. Does not wait.
  ~Recorder();

  /// Throws BadInput if the file exists or cannot be made, and std::runtime_error if it cannot be written.
  /// Once the recorder is made, nothing else throws.
  void require_start();

  /// Call it after every Room::tick(), with what that took and gave. It only fills buffers.
  void record(std::span<const room::Command> commands, const room::Frame& frame);
  /// Notes the token with which a player can come back. Call it before record() of the tick that they join
  /// in, and whenever the token changes.
  void record_session(const std::string& player, const TokenDigest& token);

  /// Waits until the operating system has every tick and session so far, unless the disk is behind. Call it
  /// before a client hears of them; a room that nobody listens to need not. False while there is a failure().
  bool commit();
  /// The same without the wait, as Appender::commit_later(). The next call to the recorder must be settle().
  void commit_later(std::function<void()> then);
  void settle();

  /// Ends the file, in the background.
  void finish();
  /// Waits until the finished file is on the disk. False if it has failed.
  bool wait();
  /// The same for a while, after which the file is left to the storage.
  void wait_for(std::chrono::milliseconds limit);

  /// What is wrong with the file at present, with its name; empty if nothing is. Cheap while it is empty.
  std::string failure() const;
  /// Whether a checkpoint has been begun, and needs more ticks.
  bool drafting() const { return draft_ != nullptr; }
  const Metadata& metadata() const { return metadata_; }
  /// Of the newest part.
  std::filesystem::path path() const;

 private:
  void forget_departed();
  /// From a Start, or a finished draft.
  void start_part(auto&& start);
  /// Begins or goes on with a checkpoint. Null until it is finished.
  std::shared_ptr<room::CheckpointDraft> advance_draft();
  void interrupt();
  bool can_go_on() const;
  void write(std::span<const room::Command> commands, const room::Frame& frame);
  bool checkpoint_is_due() const;

  Destination destination_;
  Metadata metadata_;
  const room::Room& room_;
  RecorderOptions options_;
  Sessions sessions_;
  size_t prune_sessions_at_ = 0;
  std::unique_ptr<Writer> writer_;  // Null if the buffer has been full from the first.
  std::shared_ptr<room::CheckpointDraft> draft_;
  bool interrupted_ = false;
  uint32_t ticks_since_checkpoint_ = 0;
  uint64_t work_since_checkpoint_ = 0;
  bool commit_expected_ = false;
};

}  // namespace arbiter::recording
