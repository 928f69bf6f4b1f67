#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "recording/blocks.hpp"

namespace arbiter::recording {

/// Adds blocks to the end of a file, in such a way that the caller never touches the disk: a call into the
/// kernel cannot be given up, but a wait for another thread can. It lives until its last job has run.
/// After a failure every call does nothing.
class Appender : public std::enable_shared_from_this<Appender> {
 public:
  /// The file holds `size` bytes. If that is 0, it gets the signature. See RecorderOptions for `live`.
  Appender(File file, std::filesystem::path path, uint64_t size, bool live);

  void append(BlockKind kind, ByteView payload);
  /// Appends what `make` returns, which runs in the background. These blocks keep their order.
  void append_later(BlockKind kind, std::function<Bytes()> make);

  /// Starts to write what has been appended.
  void flush();
  /// Does that, and waits until the operating system has it.
  bool commit();

  /// Appends the end marker after all else, and has the file put on the disk.
  void finish();
  /// Waits for that.
  bool wait();

  void fail(const std::string& cause);
  bool failed() const { return failed_; }
  std::string failure() const;
  const std::filesystem::path& path() const { return path_; }

 private:
  using Lock = std::unique_lock<std::mutex>;

  void flush(const Lock& lock);
  void fail(const Lock& lock, const std::string& cause);
  void write_pending();
  void end_file();

  const File file_;
  const std::filesystem::path path_;
  const bool live_;

  mutable std::mutex mutex_;
  std::condition_variable progress_;
  Bytes pending_;
  Bytes writing_;      // The disk's thread alone touches this.
  uint64_t appended_;  // Where in the file `pending_` will end.
  uint64_t written_;
  uint32_t blocks_to_make_ = 0;
  uint32_t lag_slices_ = 0;
  bool write_posted_ = false;
  bool finished_ = false;
  std::atomic<bool> failed_ = false;
  std::string failure_;
};

}  // namespace arbiter::recording
