#include "recording/writer.hpp"

#include "recording/format/header_codec.hpp"
#include "recording/format/outcome_codec.hpp"
#include "recording/format/state_codec.hpp"

namespace arbiter::recording {

namespace {

Bytes encode_start(const Metadata& metadata, const Start& start) {
  const uint32_t tick = start.whole.tick;
  const size_t initial_bodies = metadata.setup->room.bodies.size();
  Bytes blocks;
  append_unplaced_block(blocks, BlockKind::header,
                        encode_header(metadata.origin, *metadata.setup, metadata.room_name, tick));
  append_unplaced_block(blocks, BlockKind::keyframe, encode_keyframe(start.whole, initial_bodies));
  if (start.checkpoint) {
    append_unplaced_block(blocks, BlockKind::checkpoint,
                          encode_checkpoint(tick, *start.checkpoint, initial_bodies));
  }
  return blocks;
}

}  // namespace

Start Start::of(const room::Room& room) {
  return {room.whole(), room.current_tick() > 0 ? std::optional(room.checkpoint()) : std::nullopt};
}

Start Start::of(room::CheckpointDraft& draft, const Setup& setup) {
  room::Checkpoint checkpoint = draft.take();
  return {room::Room(setup.room, checkpoint).whole(), std::move(checkpoint)};
}

std::unique_ptr<Writer> Writer::create(Destination destination, const Metadata& metadata, const Start& start,
                                       Appender::Options options) {
  auto make_start = [blocks = encode_start(metadata, start)]() mutable { return std::move(blocks); };
  return std::make_unique<Writer>(
      Appender::create(std::move(destination), std::move(make_start), std::move(options)), *metadata.setup);
}

std::unique_ptr<Writer> Writer::create(Destination destination, const Metadata& metadata,
                                       std::shared_ptr<room::CheckpointDraft> draft,
                                       Appender::Options options) {
  auto make_start = [metadata, draft = std::move(draft)] {
    return encode_start(metadata, Start::of(*draft, *metadata.setup));
  };
  return std::make_unique<Writer>(
      Appender::create(std::move(destination), std::move(make_start), std::move(options)), *metadata.setup);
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
  if (next_is_fresh) poses_.clear();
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

void Writer::keyframe_and_checkpoint(std::shared_ptr<room::CheckpointDraft> draft,
                                     std::shared_ptr<const Setup> setup) {
  end_batch(true);
  const auto start = std::make_shared<Start>();
  file_->append_later(BlockKind::keyframe,
                      [start, draft = std::move(draft), setup = std::move(setup), initial = initial_bodies_] {
                        *start = Start::of(*draft, *setup);
                        return encode_keyframe(start->whole, initial);
                      });
  file_->append_later(BlockKind::checkpoint, [start, initial = initial_bodies_] {
    return encode_checkpoint(start->whole.tick, *start->checkpoint, initial);
  });
}

void Writer::finish() {
  end_batch(true);
  file_->finish();
}

bool Writer::wait() {
  while (!file_->wait_until(SteadyClock::now() + std::chrono::hours(1))) continue;
  return file_->failure().empty();
}

}  // namespace arbiter::recording
