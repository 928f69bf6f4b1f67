#pragma once

#include <condition_variable>
#include <optional>

#include "recording/disk/files.hpp"
#include "recording/disk/storage.hpp"
#include "recording/disk/worker.hpp"

namespace arbiter::recording {

/// Adds blocks to the end of a file, in such a way that the caller never touches the disk: a call into the
/// kernel cannot be given up, but a wait for another thread can. Blocks wait in memory until they are
/// written, and are synced within a second. It lives until its last job has run. Once closed, it ignores
/// calls.
class Appender : public std::enable_shared_from_this<Appender> {
 public:
  struct Options {
    /// See RecorderOptions.
    bool live = false;
    std::shared_ptr<Storage> storage = std::make_shared<Storage>();
    std::string room;  // For the notices.
  };

  /// Makes a new file in the background. `make_start` gives its first blocks, unplaced.
  static std::shared_ptr<Appender> create(Destination destination, std::function<Bytes()> make_start,
                                          Options options);
  /// Goes on with a file that holds `size` bytes.
  static std::shared_ptr<Appender> reopen(NewFile file, uint64_t size, Options options);
  Appender(Destination destination, Options options);
  ~Appender();

  /// Waits for the first try at a new file. Throws BadInput if it cannot be made, and std::runtime_error if
  /// it cannot be written.
  void require_start();

  void append(BlockKind kind, ByteView payload);
  /// Appends what `make` returns, which runs in the background. These blocks keep their order.
  void append_later(BlockKind kind, std::function<Bytes()> make);
  /// Starts to write what has been appended.
  void flush();
  /// Does that, and waits until the operating system has it. A live file waits only for a disk that keeps up.
  void commit();
  /// The same without the wait: `then` is called once, by the disk's thread or within this call or settle().
  /// It must not block, or call the appender.
  void commit_later(std::function<void()> then);
  /// Waits as commit() would have. When it returns, `then` has run.
  void settle();

  /// Appends the end marker after all else, syncs the file, and closes it.
  void finish();
  /// Whether it was closed by then.
  bool wait_until(SteadyClock::time_point deadline);
  /// Closes it, and drops what is not written. The cause of an earlier failure is kept.
  void give_up(const std::string& cause);

  /// Whether its start has been written.
  bool started() const;
  bool closed() const { return closed_; }
  /// Whether the disk refuses it, or has kept it waiting for seconds.
  bool behind() const;
  /// Whether it must not be given more: it is behind, and the buffer is full.
  bool overflows() const;
  /// What is wrong at present, with the file's name; empty if nothing is. Cheap while it is empty.
  std::string failure() const;
  /// Where the session's next file would go.
  Destination successor() const;
  std::filesystem::path path() const { return successor().path; }

 private:
  using Lock = std::unique_lock<std::mutex>;

  // These need the lock.
  void count_appended(size_t bytes);
  void end_chunk();
  void flush(const Lock& lock);
  /// False if there is nothing to wait for.
  bool begin_commit(const Lock& lock);
  bool commit_is_over() const { return failing_ || closed_ || (file_ && written_ >= committed_); }
  void await_commit(Lock& lock);
  void end_commit();
  void note_progress();
  void begin_sync(const Lock& lock);
  void schedule_sync(SteadyClock::duration delay);
  void dispatch();
  bool may_retry(const std::system_error& error);
  void report(Storage::Notice::Kind kind, std::string cause = {});
  void give_up(const Lock& lock, const std::string& cause);
  void drop_buffers();

  // These run on the workers.
  void pack(const std::function<void()>& work);
  void write();
  NewFile write_start(const Destination& destination);
  void write_chunk();
  void sync();

  const Options options_;
  std::optional<File> file_;  // Set once its start is written.

  // The disk's thread alone touches these, once the start is made.
  Bytes start_, chunk_;
  size_t chunk_written_ = 0;
  uint64_t file_bytes_ = 0;  // Before the chunk.

  mutable std::mutex mutex_;
  std::condition_variable progress_;
  Destination destination_;  // Once there is a file, that of its next part.
  std::deque<Bytes> chunks_;
  Bytes pending_;  // After the chunks.
  size_t held_bytes_ = 0;
  uint32_t blocks_to_make_ = 0;
  // Counts of bytes since the start.
  uint64_t appended_ = 0, written_ = 0, flushed_ = 0, committed_ = 0;
  std::optional<uint64_t> sync_after_;
  // When the oldest byte was appended: of those that the sync under way covers, and of the rest.
  std::optional<SteadyClock::time_point> syncing_since_, unsynced_since_;
  SteadyClock::duration wait_budget_;
  std::function<void()> after_commit_;
  bool write_posted_ = false;
  bool synced_once_ = false;
  bool ended_ = false;
  uint32_t retries_ = 0;
  bool sync_failed_ = false;
  std::string cause_;
  std::atomic<bool> cannot_create_ = false, failing_ = false, closed_ = false;
};

}  // namespace arbiter::recording
