#include "recording/appender.hpp"

#include <sys/file.h>
#include <unistd.h>

#include <system_error>

#include "recording/worker.hpp"

namespace arbiter::recording {
namespace {

// Lag is counted in slices, not read from a clock, so that a process that was paused does not blame the disk.
// A commit that takes less than a slice pays one back.
constexpr std::chrono::milliseconds kLagSlice{10};
constexpr uint32_t kMaxLagSlices = 25;
constexpr std::chrono::seconds kMaxFinishWait{20};

constexpr size_t kFlushBytes = 64 << 10;
constexpr size_t kMaxPendingBytes = 64 << 20;
constexpr uint32_t kMaxBlocksToMake = 256;

struct Workers {
  Worker disk;
  Worker packer;  // It gives the disk work, so it is the first to be waited for at exit.
};

Workers& workers() {
  static Workers instance;
  return instance;
}

std::string last_error() { return std::generic_category().message(errno); }

}  // namespace

Appender::Appender(File file, std::filesystem::path path, uint64_t size, bool live)
    : file_(std::move(file)), path_(std::move(path)), live_(live), appended_(size), written_(size) {
  if (size == 0) pending_.assign(kSignature.begin(), kSignature.end());
  appended_ += pending_.size();
}

void Appender::append(BlockKind kind, ByteView payload) {
  const Lock lock(mutex_);
  if (payload.size() > kMaxBlockBytes) fail(lock, "a block would be larger than 1 GiB");
  if (failed_) return;
  append_block(pending_, appended_, kind, payload);
  appended_ += kBlockHeaderBytes + payload.size();
  if (pending_.size() >= kFlushBytes) flush(lock);
}

void Appender::append_later(BlockKind kind, std::function<Bytes()> make) {
  Lock lock(mutex_);
  const auto has_room = [&] {
    return blocks_to_make_ < kMaxBlocksToMake && pending_.size() < kMaxPendingBytes;
  };
  if (!live_) progress_.wait(lock, [&] { return failed_ || has_room(); });
  if (!has_room()) fail(lock, "writing has fallen too far behind");
  if (failed_) return;

  ++blocks_to_make_;
  workers().packer.post([self = shared_from_this(), kind, make = std::move(make)] {
    try {
      if (!self->failed_) self->append(kind, make());
    } catch (const std::exception& error) {
      self->fail(error.what());
    }
    const Lock held(self->mutex_);
    --self->blocks_to_make_;
    self->flush(held);
    self->progress_.notify_all();
  });
}

void Appender::flush() { flush(Lock(mutex_)); }

void Appender::flush(const Lock& /*lock*/) {
  if (write_posted_ || pending_.empty()) return;
  write_posted_ = true;
  workers().disk.post([self = shared_from_this()] { self->write_pending(); });
}

void Appender::write_pending() {
  Lock lock(mutex_);
  write_posted_ = false;
  std::swap(pending_, writing_);
  const uint64_t start = written_;
  lock.unlock();

  for (ByteView rest = writing_; !rest.empty();) {
    const ssize_t count = ::write(file_.descriptor(), rest.data(), rest.size());
    if (count <= 0) {
      const std::string cause = last_error();
      // If this fails as well, what is left reads as a torn tail.
      std::ignore = ::ftruncate(file_.descriptor(), static_cast<off_t>(start));
      return fail(cause);
    }
    rest = rest.subspan(static_cast<size_t>(count));
  }
  const uint64_t end = start + writing_.size();
  writing_.clear();
  if (writing_.capacity() > 2 * kFlushBytes) writing_.shrink_to_fit();

  lock.lock();
  written_ = end;
  lock.unlock();
  progress_.notify_all();
}

bool Appender::commit() {
  Lock lock(mutex_);
  flush(lock);
  const auto done = [this, target = appended_] { return failed_ || written_ >= target; };
  if (!live_) progress_.wait(lock, done);

  const uint32_t lag_before = lag_slices_;
  while (!done()) {
    if (lag_slices_ - lag_before == kMaxLagSlices) workers().disk.declare_stuck();
    if (lag_slices_ == kMaxLagSlices || workers().disk.is_stuck()) fail(lock, "the disk lags by 250 ms");
    if (!progress_.wait_for(lock, kLagSlice, done)) ++lag_slices_;
  }
  if (lag_slices_ == lag_before && lag_slices_ > 0) --lag_slices_;
  return !failed_;
}

void Appender::finish() {
  workers().packer.post([self = shared_from_this()] { self->end_file(); });
}

// Not on the disk's thread, where the wait for the hardware would count as every other room's lag.
void Appender::end_file() {
  append(BlockKind::end, {});
  Lock lock(mutex_);
  flush(lock);
  progress_.wait(lock, [&] { return failed_ || written_ == appended_; });
  lock.unlock();
  if (!failed_ && ::fdatasync(file_.descriptor()) != 0) fail(last_error());
  ::flock(file_.descriptor(), LOCK_UN);
  lock.lock();
  finished_ = true;
  progress_.notify_all();
}

bool Appender::wait() {
  Lock lock(mutex_);
  const auto done = [&] { return failed_ || finished_; };
  if (!live_) progress_.wait(lock, done);
  if (!progress_.wait_for(lock, kMaxFinishWait, done)) fail(lock, "the disk did not answer in 20 s");
  return !failed_;
}

void Appender::fail(const std::string& cause) { fail(Lock(mutex_), cause); }

void Appender::fail(const Lock& /*lock*/, const std::string& cause) {
  if (failed_) return;
  failure_ = path_.string() + ": recording stopped: " + cause;
  failed_ = true;
  pending_ = Bytes();
  progress_.notify_all();
}

std::string Appender::failure() const {
  if (!failed_) return {};
  const Lock lock(mutex_);
  return failure_;
}

}  // namespace arbiter::recording
