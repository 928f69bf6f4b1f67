#include "recording/recorder.hpp"

#include <utility>

#include "recording/writer.hpp"

namespace arbiter::recording {
namespace {

/// What a tick costs when nothing moves, counted in moving bodies.
constexpr uint32_t kIdleTickWork = 4;
/// After this many intervals, a checkpoint is taken as soon as it would make a seek quicker.
constexpr uint64_t kMaxIntervals = 6;
/// What loading a checkpoint costs for each body, counted likewise.
constexpr uint64_t kLoadWorkPerBody = 4;

}  // namespace

void Recorder::start_part(auto&& start) {
  if (writer_) destination_ = writer_->file().successor();
  writer_ = Writer::create(destination_, metadata_, std::forward<decltype(start)>(start),
                           {options_.live, options_.storage, metadata_.room_name});
  forget_departed();
  for (const auto& [player, token] : sessions_) writer_->session(player, token);
  interrupted_ = false;
  ticks_since_checkpoint_ = work_since_checkpoint_ = 0;
}

Recorder::Recorder(Destination destination, Metadata metadata, const room::Room& room,
                   RecorderOptions options)
    : destination_(std::move(destination)),
      metadata_(std::move(metadata)),
      room_(room),
      options_(std::move(options)) {
  if (options_.storage->full() && options_.storage->status().failing > 0) {
    interrupt();
  } else {
    start_part(Start::of(room_));
  }
}

Recorder::Recorder(const std::filesystem::path& path, const Setup& setup, const room::Room& room,
                   RecorderOptions options)
    : Recorder({path}, Metadata::of(setup), room, std::move(options)) {
  require_start();
}

Recorder::Recorder(std::unique_ptr<Writer> writer, Metadata metadata, const room::Room& room,
                   RecorderOptions options, Sessions sessions)
    : metadata_(std::move(metadata)),
      room_(room),
      options_(std::move(options)),
      sessions_(std::move(sessions)),
      writer_(std::move(writer)) {}

Recorder::~Recorder() = default;

void Recorder::require_start() {
  if (writer_) writer_->file().require_start();
}

std::shared_ptr<room::CheckpointDraft> Recorder::advance_draft() {
  if (!draft_) draft_ = std::make_shared<room::CheckpointDraft>();
  return draft_->advance(room_, /*at_once=*/!options_.live) ? std::exchange(draft_, nullptr) : nullptr;
}

void Recorder::interrupt() {
  interrupted_ = true;
  if (writer_ && writer_->file().closed()) return;  // It has reported its own loss.
  if (writer_) writer_->finish();
  options_.storage->report(
      {Storage::Notice::Kind::lost, metadata_.room_name, path(), "too much is waiting for the disk"});
}

bool Recorder::can_go_on() const {
  if (!options_.live || options_.storage->full()) return false;
  if (!writer_) return true;
  // A start that could not even be encoded is not tried again at every tick.
  return writer_->file().closed() &&
         (writer_->file().started() || ticks_since_checkpoint_ >= options_.checkpoint_interval_ticks);
}

void Recorder::record(std::span<const room::Command> commands, const room::Frame& frame) {
  ++ticks_since_checkpoint_;
  if (!interrupted_ && (writer_->file().closed() || writer_->file().overflows())) interrupt();
  try {
    if (!interrupted_) {
      write(commands, frame);
    } else if (!can_go_on()) {
      draft_.reset();
    } else if (auto draft = advance_draft()) {
      start_part(std::move(draft));
    }
  } catch (const std::exception& error) {
    draft_.reset();
    if (writer_) writer_->file().give_up(error.what());
  }
  if (sessions_.size() > prune_sessions_at_) forget_departed();
}

void Recorder::write(std::span<const room::Command> commands, const room::Frame& frame) {
  writer_->tick(commands, frame.hash);
  // The write then overlaps the rest of the tick, and commit() seldom has to wait.
  if (std::exchange(commit_expected_, false)) writer_->file().flush();
  writer_->outcome(frame);

  work_since_checkpoint_ += frame.updates.size() + kIdleTickWork;
  auto draft = draft_ || checkpoint_is_due() ? advance_draft() : nullptr;
  if (!draft) return;
  writer_->keyframe_and_checkpoint(std::move(draft), metadata_.setup);
  ticks_since_checkpoint_ = work_since_checkpoint_ = 0;
}

// A checkpoint costs in proportion to all the bodies, and a tick to those that move. Waiting until the
// ticks have done a set amount of work for each body keeps the checkpoints' share small however many sleep.
// The second rule bounds a seek in a large level where little moves.
bool Recorder::checkpoint_is_due() const {
  const uint64_t interval = options_.checkpoint_interval_ticks;
  if (ticks_since_checkpoint_ < interval) return false;
  const bool overdue = ticks_since_checkpoint_ >= kMaxIntervals * interval;
  const uint64_t work_per_body = overdue ? std::min(kLoadWorkPerBody, interval / 2) : interval / 2;
  return work_since_checkpoint_ >= work_per_body * room_.world().counts().bodies;
}

void Recorder::record_session(const std::string& player, const TokenDigest& token) {
  sessions_[player] = token;
  if (!interrupted_) writer_->session(player, token);
}

void Recorder::forget_departed() {
  std::erase_if(sessions_, [&](const auto& session) { return !room_.find(session.first); });
  prune_sessions_at_ = 2 * sessions_.size() + 16;
}

bool Recorder::commit() {
  if (interrupted_) return false;
  commit_expected_ = true;
  writer_->file().commit();
  return failure().empty();
}

void Recorder::commit_later(std::function<void()> then) {
  interrupted_ ? then() : writer_->file().commit_later(std::move(then));
}

void Recorder::settle() {
  if (!interrupted_) writer_->file().settle();
}

void Recorder::finish() {
  if (interrupted_) return;
  // With the exact last state in the file, any divergence can be traced to a body.
  writer_->keyframe(room_.whole());
  writer_->finish();
}

bool Recorder::wait() { return writer_ && writer_->wait() && !interrupted_; }

void Recorder::wait_for(std::chrono::milliseconds limit) {
  if (writer_) writer_->file().wait_until(SteadyClock::now() + limit);
}

std::string Recorder::failure() const {
  std::string failure = writer_ ? writer_->file().failure() : std::string();
  if (failure.empty() && interrupted_) return path().string() + ": too much is waiting for the disk";
  return failure;
}

std::filesystem::path Recorder::path() const { return writer_ ? writer_->file().path() : destination_.path; }

}  // namespace arbiter::recording
