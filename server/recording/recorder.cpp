#include "recording/recorder.hpp"

#include <utility>

#include "recording/writer.hpp"

namespace arbiter::recording {
namespace {

/// What a tick costs when nothing moves, counted in moving bodies.
constexpr uint32_t kIdleTickWork = 4;

}  // namespace

Recorder::Recorder(const std::filesystem::path& path, const Setup& setup, const room::Room& room,
                   RecorderOptions options)
    : Recorder(Writer::create(path, Origin::now(), setup, Start::of(room), options.live), room, options) {}

Recorder::Recorder(std::unique_ptr<Writer> writer, const room::Room& room, RecorderOptions options)
    : writer_(std::move(writer)), room_(room), options_(options) {}

Recorder::~Recorder() = default;

void Recorder::record(std::span<const room::Command> commands, const room::Frame& frame) {
  Appender& file = writer_->file();
  if (file.failed()) return;
  try {
    writer_->tick(commands, frame.hash);
    // The write then overlaps the rest of the tick, and commit() seldom has to wait.
    if (std::exchange(commit_expected_, false)) file.flush();
    writer_->outcome(frame);

    ++ticks_since_checkpoint_;
    work_since_checkpoint_ += frame.updates.size() + kIdleTickWork;
    if (!checkpoint_is_due()) return;
    writer_->keyframe(room_.whole());
    writer_->checkpoint(frame.tick, room_.checkpoint());
    ticks_since_checkpoint_ = work_since_checkpoint_ = 0;
  } catch (const std::exception& error) {
    file.fail(error.what());
  }
}

// A checkpoint costs in proportion to all the bodies, and a tick to those that move. Waiting until the
// ticks have done a set amount of work for each body keeps the checkpoints' share small however many sleep,
// and still bounds the time that simulating from the last one takes.
bool Recorder::checkpoint_is_due() const {
  const uint64_t interval = options_.checkpoint_interval_ticks;
  return ticks_since_checkpoint_ >= interval &&
         work_since_checkpoint_ >= interval / 2 * room_.world().counts().bodies;
}

void Recorder::record_session(const std::string& player, const TokenDigest& token) {
  writer_->session(player, token);
}

bool Recorder::commit() {
  commit_expected_ = true;
  return writer_->file().commit();
}

void Recorder::finish() {
  // With the exact last state in the file, any divergence can be traced to a body.
  writer_->keyframe(room_.whole());
  writer_->finish();
}

bool Recorder::wait() { return writer_->file().wait(); }

std::string Recorder::failure() const { return writer_->file().failure(); }

const std::filesystem::path& Recorder::path() const { return writer_->file().path(); }

}  // namespace arbiter::recording
