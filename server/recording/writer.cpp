#include "recording/writer.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <ctime>

#include "recording/header_code.hpp"
#include "recording/outcome_code.hpp"
#include "recording/state_code.hpp"

namespace arbiter::recording {
namespace {

namespace fs = std::filesystem;

constexpr uint32_t kMaxNamesPerSecond = 100'000;

/// Such as "20260131-235959-00007.arb". Names sort by age, and nothing that a client chose is in them.
std::string generated_name(std::time_t time, uint32_t number) {
  std::tm utc{};
  gmtime_r(&time, &utc);
  std::array<char, 32> date{};
  std::strftime(date.data(), date.size(), "%Y%m%d-%H%M%S-", &utc);
  return date.data() + std::to_string(kMaxNamesPerSecond + number).substr(1) + std::string(kExtension);
}

int open_new(const fs::path& path) {
  return ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
}

std::shared_ptr<Appender> create_file(const fs::path& given, bool live) {
  fs::path path = given;
  int descriptor = -1;
  std::error_code error;
  if (!given.has_filename()) fs::create_directories(given, error);
  if (fs::is_directory(given, error)) {
    const std::time_t now = std::time(nullptr);
    for (uint32_t number = 0; number < kMaxNamesPerSecond; ++number) {
      path = given / generated_name(now, number);
      descriptor = open_new(path);
      if (descriptor >= 0 || errno != EEXIST) break;
    }
  } else {
    descriptor = open_new(path);
  }

  if (descriptor < 0) {
    const std::string cause =
        errno == EEXIST ? "it exists, and a recording is never overwritten; name another file, or a folder"
                        : std::generic_category().message(errno);
    throw BadInput(path.string() + ": cannot record there: " + cause);
  }
  ::flock(descriptor, LOCK_EX | LOCK_NB);  // Keeps resume() away.
  return std::make_shared<Appender>(File(descriptor), path, 0, live);
}

}  // namespace

Start Start::of(const room::Room& room) {
  return {room.whole(), room.current_tick() > 0 ? std::optional(room.checkpoint()) : std::nullopt};
}

std::unique_ptr<Writer> Writer::create(const fs::path& path, const Origin& origin, const Setup& setup,
                                       const Start& start, bool live) {
  const uint32_t tick = start.whole.tick;
  const size_t initial_bodies = setup.room.bodies.size();
  const Bytes header = encode_header(origin, setup, tick);
  const Bytes keyframe = encode_keyframe(start.whole, initial_bodies);

  const std::shared_ptr<Appender> file = create_file(path, live);
  file->append(BlockKind::header, header);
  file->append(BlockKind::keyframe, keyframe);
  if (start.checkpoint)
    file->append(BlockKind::checkpoint, encode_checkpoint(tick, *start.checkpoint, initial_bodies));
  if (!file->commit()) {
    std::error_code ignored;
    fs::remove(file->path(), ignored);
    throw std::runtime_error(file->failure());
  }
  return std::make_unique<Writer>(file, setup);
}

Writer::Writer(std::shared_ptr<Appender> file, const Setup& setup)
    : file_(std::move(file)),
      initial_bodies_(setup.room.bodies.size()),
      batch_(std::make_shared<OutcomeBatch>(true)) {}

Writer::~Writer() { file_->flush(); }

void Writer::tick(std::span<const room::Command> commands, uint64_t hash) {
  const BlockKind kind = ticks_.encode(commands, hash, payload_);
  file_->append(kind, payload_);
}

void Writer::session(const std::string& player, const TokenDigest& token) {
  payload_.assign(token.begin(), token.end());
  payload_.insert(payload_.end(), player.begin(), player.end());
  file_->append(BlockKind::session, payload_);
}

void Writer::outcome(const room::Frame& frame) {
  batch_->add(frame, poses_);
  if (batch_->full()) end_batch(false);
}

void Writer::end_batch(bool next_is_fresh) {
  if (!batch_->empty()) {
    file_->append_later(BlockKind::outcomes,
                        [batch = batch_, initial = initial_bodies_] { return batch->encode(initial); });
  }
  batch_ = std::make_shared<OutcomeBatch>(next_is_fresh);
  if (next_is_fresh) poses_ = {};
}

void Writer::keyframe(room::Frame whole) {
  end_batch(true);
  file_->append_later(BlockKind::keyframe, [whole = std::move(whole), initial = initial_bodies_] {
    return encode_keyframe(whole, initial);
  });
}

void Writer::checkpoint(uint32_t tick, room::Checkpoint checkpoint) {
  file_->append_later(BlockKind::checkpoint,
                      [tick, checkpoint = std::move(checkpoint), initial = initial_bodies_] {
                        return encode_checkpoint(tick, checkpoint, initial);
                      });
}

void Writer::finish() {
  end_batch(true);
  file_->finish();
}

}  // namespace arbiter::recording
