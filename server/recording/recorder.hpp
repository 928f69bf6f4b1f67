#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "recording/setup.hpp"
#include "room/room.hpp"

namespace arbiter::recording {

class Writer;

struct RecorderOptions {
  /// A live match waits 250 ms for the disk, then goes on unrecorded. Anything else waits as long as it
  /// takes.
  bool live = true;
  /// The fewest ticks between checkpoints. A room that mostly sleeps gets them more rarely.
  uint32_t checkpoint_interval_ticks = 1200;
};

/// Records one room into one file. One thread at a time may use it. All of a process's recorders share two
/// threads, which compress and write. Once it is made, nothing throws: a failure ends the recording, leaves
/// the file valid so far, and shows in failure().
class Recorder {
 public:
  /// Starts a new file at the room's present tick. If `path` is a folder or ends in a slash, the file goes
  /// in there under a new name. Throws BadInput if the file exists or cannot be made, and std::runtime_error
  /// if it cannot be written. The room must outlast every call but wait().
  Recorder(const std::filesystem::path& path, const Setup& setup, const room::Room& room,
           RecorderOptions options = {});
  /// Goes on with a file that is open already; see resume().
  Recorder(std::unique_ptr<Writer> writer, const room::Room& room, RecorderOptions options);
  /// Without finish(), the file is left as a crash would leave it. Does not wait.
  ~Recorder();

  /// Call it after every Room::tick(), with what that took and gave. It only fills buffers.
  void record(std::span<const room::Command> commands, const room::Frame& frame);
  /// Notes the token with which a player can come back. Call it before record() of the tick that they join
  /// in, and whenever the token changes.
  void record_session(const std::string& player, const TokenDigest& token);

  /// Waits until the operating system has every tick and session so far. Call it before a client hears of
  /// them; a room that nobody listens to need not. False if the recording has failed.
  bool commit();

  /// Ends the file, in the background.
  void finish();
  /// Waits until the finished file is on the disk. False if the recording has failed.
  bool wait();

  /// Why the recording stopped, with the file's name; empty if it has not. Cheap while it is empty.
  std::string failure() const;
  const std::filesystem::path& path() const;

 private:
  bool checkpoint_is_due() const;

  std::unique_ptr<Writer> writer_;
  const room::Room& room_;
  RecorderOptions options_;
  uint32_t ticks_since_checkpoint_ = 0;
  uint64_t work_since_checkpoint_ = 0;
  bool commit_expected_ = false;
};

}  // namespace arbiter::recording
