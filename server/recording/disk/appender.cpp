#include "recording/disk/appender.hpp"

#include <sys/file.h>
#include <unistd.h>

#include <cassert>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "base/bad_input.hpp"

namespace arbiter::recording {
namespace {

using namespace std::chrono_literals;
using NoticeKind = Storage::Notice::Kind;

constexpr size_t kChunkBytes = 64 << 10;
constexpr uint32_t kMaxBlocksToMake = 256;

/// With the time that the sync takes, a power cut loses about a second.
constexpr auto kSyncInterval = 800ms;
constexpr auto kBehindAfter = 3s;
constexpr uint32_t kSyncThreads = 4;

constexpr auto kRetryInterval = 200ms;
/// After these, an error that is not a lack of space is taken to be the file's, and not the disk's.
constexpr uint32_t kMaxRetries = 15;

// A live room's waits for the disk come out of a token bucket, so a stall costs it a few late ticks, and a
// disk that is always slow a small share of each.
constexpr SteadyClock::duration kMaxWaitBudget = 50ms, kWaitBudgetPerCommit = 2ms;

/// Syncs have threads of their own, since they wait for the hardware and every commit waits for a write.
struct Workers {
  Worker compressor, disk, syncer{kSyncThreads};
};

/// Never destroyed: a thread that a hung disk lets go of late may still post to them.
Workers& workers() {
  static Workers& instance = []() -> Workers& {
    std::atexit([] {
      for (Worker* worker : {&workers().compressor, &workers().disk, &workers().syncer}) worker->stop();
    });
    return *new Workers;
  }();
  return instance;
}

std::system_error last_error() { return {errno, std::generic_category()}; }

/// Moves `written` on, and throws std::system_error unless that reaches the end.
void write_rest(const File& file, ByteView bytes, size_t& written) {
  while (written < bytes.size()) {
    const ssize_t count = ::write(file.descriptor(), bytes.data() + written, bytes.size() - written);
    if (count < 0) throw last_error();
    written += static_cast<size_t>(count);
  }
}

}  // namespace

Appender::Appender(Destination destination, Options options)
    : options_(std::move(options)), destination_(std::move(destination)), wait_budget_(kMaxWaitBudget) {}

Appender::~Appender() { drop_buffers(); }

std::shared_ptr<Appender> Appender::create(Destination destination, std::function<Bytes()> make_start,
                                           Options options) {
  const auto self = std::make_shared<Appender>(std::move(destination), std::move(options));
  self->write_posted_ = true;
  self->count_appended(0);
  self->options_.storage->track(self);
  workers().compressor.post([self, make_start = std::move(make_start)] {
    self->pack([&] {
      self->start_ = make_start();
      place_blocks(self->start_, kSignature.size());
      self->start_.insert(self->start_.begin(), kSignature.begin(), kSignature.end());
      const Lock lock(self->mutex_);
      self->held_bytes_ += self->start_.size();
      self->options_.storage->hold(self->start_.size());
      workers().disk.post([self] { self->write(); });
    });
  });
  return self;
}

std::shared_ptr<Appender> Appender::reopen(NewFile file, uint64_t size, Options options) {
  const auto self =
      std::make_shared<Appender>(Destination{std::move(file.path), /*next_part=*/true}, std::move(options));
  self->file_.emplace(std::move(file.file));
  self->file_bytes_ = size;
  self->synced_once_ = true;
  self->options_.storage->track(self);
  return self;
}

void Appender::require_start() {
  Lock lock(mutex_);
  progress_.wait(lock, [&] { return file_ || failing_; });
  if (file_) return;
  give_up(lock, cause_);
  const std::string text = destination_.path.string() + ": cannot record there: " + cause_;
  if (cannot_create_) throw BadInput(text);
  throw std::runtime_error(text);
}

void Appender::append(BlockKind kind, ByteView payload) {
  const Lock lock(mutex_);
  if (closed_) return;
  append_unplaced_block(pending_, kind, payload);
  count_appended(kBlockHeaderBytes + payload.size());
  if (pending_.size() < kChunkBytes) return;
  end_chunk();
  flush(lock);
}

void Appender::append_later(BlockKind kind, std::function<Bytes()> make) {
  Lock lock(mutex_);
  const auto has_room = [&] {
    return blocks_to_make_ < kMaxBlocksToMake && held_bytes_ < Storage::kDefaultBufferBytes;
  };
  if (!options_.live) progress_.wait(lock, [&] { return closed_ || has_room(); });
  if (closed_) return;

  ++blocks_to_make_;
  workers().compressor.post([self = shared_from_this(), kind, make = std::move(make)] {
    self->pack([&] {
      Bytes block;
      append_unplaced_block(block, kind, make());
      const Lock held(self->mutex_);
      --self->blocks_to_make_;
      if (self->closed_) return;
      self->end_chunk();
      self->count_appended(block.size());
      self->chunks_.push_back(std::move(block));
      self->flush(held);
    });
  });
}

void Appender::pack(const std::function<void()>& work) {
  try {
    if (!closed_) work();
  } catch (const std::exception& error) {
    give_up(error.what());
  }
}

void Appender::count_appended(size_t bytes) {
  appended_ += bytes;
  held_bytes_ += bytes;
  options_.storage->hold(bytes);
  if (unsynced_since_) return;
  unsynced_since_ = SteadyClock::now();
  if (!syncing_since_) schedule_sync(kSyncInterval);
}

void Appender::end_chunk() {
  if (!pending_.empty()) chunks_.push_back(std::exchange(pending_, {}));
}

void Appender::flush() { flush(Lock(mutex_)); }

void Appender::flush(const Lock& /*lock*/) {
  flushed_ = appended_;
  dispatch();
}

void Appender::commit() {
  Lock lock(mutex_);
  if (begin_commit(lock)) await_commit(lock);
}

void Appender::commit_later(std::function<void()> then) {
  const Lock lock(mutex_);
  assert(!after_commit_);
  after_commit_ = std::move(then);
  if (!begin_commit(lock)) end_commit();
}

void Appender::settle() {
  Lock lock(mutex_);
  if (after_commit_) await_commit(lock);
  end_commit();
}

bool Appender::begin_commit(const Lock& lock) {
  flush(lock);
  const uint64_t earlier = std::exchange(committed_, appended_);
  wait_budget_ = std::min(wait_budget_ + kWaitBudgetPerCommit, kMaxWaitBudget);
  const bool disk_is_behind = options_.live && written_ < earlier;
  return !disk_is_behind && !commit_is_over();
}

void Appender::await_commit(Lock& lock) {
  const auto done = [&] { return commit_is_over(); };
  if (!options_.live) return progress_.wait(lock, done);
  const SteadyClock::time_point deadline = SteadyClock::now() + wait_budget_;
  progress_.wait_until(lock, deadline, done);
  wait_budget_ = std::max(deadline - SteadyClock::now(), SteadyClock::duration::zero());
}

// Under the lock, so that settle() cannot return while it runs.
void Appender::end_commit() {
  if (after_commit_) std::exchange(after_commit_, nullptr)();
}

void Appender::note_progress() {
  if (commit_is_over()) end_commit();
  progress_.notify_all();
}

/// Posts the write or the sync that can be done next.
void Appender::dispatch() {
  if (closed_) return;
  if (file_ && sync_after_ && written_ >= *sync_after_) {
    sync_after_.reset();
    workers().syncer.post([self = shared_from_this()] { self->sync(); });
  }
  if (written_ < flushed_ && !std::exchange(write_posted_, true)) {
    workers().disk.post([self = shared_from_this()] { self->write(); });
  }
}

// One chunk at a time, so that a file that is catching up does not keep the others waiting.
void Appender::write() {
  Lock lock(mutex_);
  if (closed_) return;
  const Destination destination = file_ ? Destination{} : destination_;
  if (file_ && chunk_.empty() && chunks_.empty()) {
    std::swap(chunk_, pending_);
  } else if (file_ && chunk_.empty()) {
    chunk_ = std::move(chunks_.front());
    chunks_.pop_front();
  }
  lock.unlock();

  std::optional<NewFile> made;
  try {
    if (file_) {
      write_chunk();
    } else {
      made.emplace(write_start(destination));
    }
  } catch (const std::system_error& error) {
    lock.lock();
    if (!may_retry(error)) return give_up(lock, cause_);
    return workers().disk.post([self = shared_from_this()] { self->write(); }, kRetryInterval);
  }

  lock.lock();
  if (closed_) return;
  Bytes& done = made ? start_ : chunk_;
  file_bytes_ += done.size();
  held_bytes_ -= done.size();
  options_.storage->release(done.size());
  if (made) {
    file_.emplace(std::move(made->file));
    destination_ = {std::move(made->path), /*next_part=*/true};
    report(NoticeKind::started);
  } else {
    written_ += done.size();
  }
  done.clear();
  if (made || done.capacity() > 2 * kChunkBytes) done.shrink_to_fit();
  retries_ = 0;
  if (!sync_failed_ && failing_.exchange(false)) report(NoticeKind::recovered);
  write_posted_ = false;
  dispatch();
  note_progress();
}

// A file without its start would not open, so none is left behind.
NewFile Appender::write_start(const Destination& destination) {
  cannot_create_ = true;
  NewFile made = create_file(destination);
  cannot_create_ = false;
  try {
    size_t written = 0;
    write_rest(made.file, start_, written);
  } catch (const std::system_error&) {
    ::unlink(made.path.c_str());
    throw;
  }
  return made;
}

void Appender::write_chunk() {
  if (chunk_written_ == 0) place_blocks(chunk_, file_bytes_);
  try {
    write_rest(*file_, chunk_, chunk_written_);
    chunk_written_ = 0;
  } catch (const std::system_error&) {
    // Half a block would read as a torn tail.
    const size_t whole = whole_block_bytes(ByteView(chunk_).first(chunk_written_));
    if (::ftruncate(file_->descriptor(), static_cast<off_t>(file_bytes_ + whole)) == 0)
      chunk_written_ = whole;
    throw;
  }
}

// Giving up starts another part, which only helps if this one once worked and there is space.
bool Appender::may_retry(const std::system_error& error) {
  if (closed_) return false;
  const int code = error.code().value();
  cause_ = code == EEXIST ? "it exists, and a recording is never overwritten; name another file, or a folder"
                          : error.code().message();
  if (!failing_.exchange(true)) report(NoticeKind::failing, cause_);
  note_progress();
  return options_.live && (!synced_once_ || code == ENOSPC || code == EDQUOT || ++retries_ <= kMaxRetries);
}

void Appender::schedule_sync(SteadyClock::duration delay) {
  const auto begin = [weak = weak_from_this()] {
    if (const auto self = weak.lock()) self->begin_sync(Lock(self->mutex_));
  };
  workers().syncer.post(begin, delay);
}

void Appender::begin_sync(const Lock& lock) {
  if (syncing_since_ || !unsynced_since_) return;
  syncing_since_ = std::exchange(unsynced_since_, {});
  sync_after_ = appended_;
  flush(lock);
}

void Appender::sync() {
  // EINVAL is from a file that has no sync.
  const bool synced = ::fdatasync(file_->descriptor()) == 0 || errno == EINVAL;
  const std::system_error error = last_error();
  if (synced && !synced_once_) sync_folder_of(path());

  const Lock lock(mutex_);
  if (closed_) return;
  if (!synced) {
    // The kernel drops what it failed to sync, so a second try proves nothing of this file.
    sync_failed_ = true;
    if (!may_retry(error) || synced_once_) return give_up(lock, cause_);
    return workers().syncer.post([self = shared_from_this()] { self->sync(); }, kRetryInterval);
  }
  if (sync_failed_) return give_up(lock, cause_);

  synced_once_ = true;
  syncing_since_.reset();
  if (unsynced_since_) {
    ended_ ? begin_sync(lock) : schedule_sync(*unsynced_since_ + kSyncInterval - SteadyClock::now());
  } else if (ended_) {
    ::flock(file_->descriptor(), LOCK_UN);
    closed_ = true;
    note_progress();
  }
}

void Appender::finish() {
  workers().compressor.post([self = shared_from_this()] {
    self->append(BlockKind::end, {});
    const Lock lock(self->mutex_);
    self->ended_ = true;
    if (!self->unsynced_since_) self->unsynced_since_ = SteadyClock::now();
    self->begin_sync(lock);
  });
}

bool Appender::wait_until(SteadyClock::time_point deadline) {
  Lock lock(mutex_);
  return progress_.wait_until(lock, deadline, [&] { return closed_.load(); });
}

void Appender::give_up(const std::string& cause) { give_up(Lock(mutex_), cause); }

void Appender::give_up(const Lock& /*lock*/, const std::string& cause) {
  if (closed_) return;
  if (!failing_.exchange(true)) report(NoticeKind::failing, cause_ = cause);
  report(NoticeKind::lost, cause_);
  drop_buffers();
  closed_ = true;
  note_progress();
}

void Appender::drop_buffers() {
  chunks_.clear();
  pending_ = Bytes();
  options_.storage->release(std::exchange(held_bytes_, 0));
}

void Appender::report(NoticeKind kind, std::string cause) {
  options_.storage->report({kind, options_.room, destination_.path, std::move(cause)});
}

bool Appender::started() const {
  const Lock lock(mutex_);
  return file_.has_value();
}

bool Appender::behind() const {
  const Lock lock(mutex_);
  const auto oldest = syncing_since_ ? syncing_since_ : unsynced_since_;
  return !closed_ && (failing_ || (oldest && SteadyClock::now() - *oldest > kBehindAfter));
}

bool Appender::overflows() const {
  if (!options_.live) return false;
  if (options_.storage->full() && behind()) return true;
  const Lock lock(mutex_);
  return blocks_to_make_ >= kMaxBlocksToMake;
}

std::string Appender::failure() const {
  if (!failing_) return {};
  const Lock lock(mutex_);
  return destination_.path.string() + ": cannot write the recording: " + cause_;
}

Destination Appender::successor() const {
  const Lock lock(mutex_);
  return destination_;
}

}  // namespace arbiter::recording
