#include "recording/simulation.hpp"

#include "room/revision.hpp"

namespace arbiter::recording {
namespace {

std::unique_ptr<room::Room> room_before(const Recording& recording, uint32_t tick,
                                        physics::Executor& executor) {
  const room::RoomDescription& description = recording.setup().room;
  const auto mark = mark_before(recording.index().checkpoints, std::max(tick, recording.first_tick()));
  if (mark && recording.is_of_this_revision()) {
    const room::Checkpoint checkpoint = read_checkpoint(recording, *mark);
    return recording.blame(mark->offset, [&] {
      auto room = std::make_unique<room::Room>(description, checkpoint, executor);
      if (room->current_tick() != mark->tick) throw BadInput("its checkpoint is for the wrong tick");
      return room;
    });
  }
  if (recording.first_tick() > 0) {
    throw BadInput(recording.path().string() + ": " + describe_revisions(recording) +
                   ". It starts from a checkpoint that only its own revision can read, so it can only be "
                   "played back from its stored poses (--stored)");
  }
  return recording.blame(kSignature.size(),
                         [&] { return std::make_unique<room::Room>(description, executor); });
}

}  // namespace

Simulation::Simulation(const Recording& recording, uint32_t tick, physics::Executor& executor)
    : room_(room_before(recording, tick, executor)), ticks_(recording, room_->current_tick()) {
  while (ticks_.tick() < tick && next() != nullptr) continue;
}

const room::Frame* Simulation::next() {
  if (!ticks_.next()) return nullptr;
  const room::Frame& frame = room_->tick(ticks_.commands());
  if (frame.hash != ticks_.hash() && !first_mismatch_) first_mismatch_ = frame.tick;
  return &frame;
}

std::string describe_revisions(const Recording& recording) {
  return "it was recorded by Arbiter " + recording.origin().program_version + " with simulation revision " +
         std::to_string(recording.origin().simulation_revision) + ", and this program has revision " +
         std::to_string(room::kSimulationRevision);
}

}  // namespace arbiter::recording
