#include <sys/resource.h>
#include <unistd.h>

#include <future>

#include "recording/disk/appender.hpp"
#include "recording/playback.hpp"
#include "recording/resume.hpp"
#include "recording/simulation.hpp"
#include "sessions.hpp"

namespace arbiter::recording::testing {
namespace {

TEST_CASE("a committed tick is in the file") {
  const TempFolder folder;
  Session session(folder / "live.arb", small_setup());
  for (uint32_t tick = 1; tick <= 20; ++tick) {
    REQUIRE(session.run_to(tick).recorder.commit());
    const Recording recording(folder / "live.arb");
    REQUIRE(recording.last_tick() == tick);
    REQUIRE(!recording.complete());
  }
}

TEST_CASE("what waits for a commit runs once, when the tick is in the file") {
  const TempFolder folder;
  Session session(folder / "live.arb", small_setup());
  std::vector<uint32_t> in_file;
  for (uint32_t tick = 1; tick <= 20; ++tick) {
    std::promise<void> done;
    session.run_to(tick).recorder.commit_later([&] {
      in_file.push_back(Recording(folder / "live.arb").last_tick());
      done.set_value();
    });
    if (tick % 2 == 0) done.get_future().wait();  // It needs no settle().
    session.recorder.settle();
    REQUIRE((in_file.size() == tick && in_file.back() == tick));
  }
}

TEST_CASE("a large live room spreads each checkpoint over ticks, and its file verifies from each") {
  const TempFolder folder;
  Session session(folder / "a.arb", setup_of(R"({"bodies": [
    {"motion": "static", "shape": {"type": "plane", "normal": [0, 1, 0]}},
    {"shape": {"type": "box", "size": [1, 1, 1]}, "position": [0, 0.5, 0], "repeat": {"count": [20, 2, 10], "step": [2, 1, 2]}},
    {"shape": {"type": "sphere", "radius": 0.5}, "position": [-9, 0.5, 0], "velocity": [8, 0, 0], "mass": 9000,
     "repeat": {"count": [1, 1, 3], "step": [0, 0, 2]}}]})"),
                  20, /*live=*/true);
  std::vector<uint32_t> finished;
  for (uint32_t tick = 1; tick <= 300; ++tick) {
    const bool was_drafting = session.recorder.drafting();
    if (!session.run_to(tick).recorder.drafting() && was_drafting) finished.push_back(tick);
  }
  session.finish();
  CHECK(verify(folder / "a.arb").empty());

  const Recording recording(folder / "a.arb");
  REQUIRE(finished.size() >= 2);
  REQUIRE(recording.index().checkpoints.size() == finished.size());
  for (size_t i = 0; i < finished.size(); ++i) {
    CHECK(recording.index().checkpoints[i].tick == finished[i]);
    const uint32_t later = std::min(finished[i] + 15, 300U);
    CHECK(Simulation(recording, later).room().whole().hash == session.frames[later].hash);
  }
}

TEST_CASE("an existing file is never overwritten") {
  const TempFolder folder;
  write_file(folder / "match.arb", bytes_of("precious"));
  CHECK_THROWS_AS(Session(folder / "match.arb", small_setup()), BadInput);
  CHECK(text_of(read_file(folder / "match.arb")) == "precious");
  CHECK(has(error_of([&] { Session(folder / "absent/match.arb", small_setup()); }), "No such file"));
}

TEST_CASE("recordings in a folder get new names, which sort by age and owe nothing to the room's") {
  const TempFolder folder;
  Setup setup = small_setup();
  setup.room_name = "../escape";
  std::vector<fs::path> made;
  made.reserve(12);
  for (int i = 0; i < 12; ++i) made.push_back(Session(folder / "matches/", setup).recorder.path());
  CHECK(recordings_in(folder / "") == made);
  CHECK(made[0].parent_path() == fs::path(folder / "matches"));
  CHECK(Recording(made[0]).setup().room_name == "../escape");
}

TEST_CASE("checkpoints are rarer when most bodies sleep") {
  const auto checkpoints_with_sleep = [](const std::string& sleep) {
    const TempFolder folder;
    Session(folder / "a.arb",
            setup_of(R"({"world": {"gravity": [0, 0, 0], "sleep": )" + sleep + R"(}, "bodies": [
      {"shape": {"type": "sphere", "radius": 0.1}, "repeat": {"count": [100, 1, 1], "step": [1, 0, 0]}}]})"),
            100)
        .run_to(500)
        .finish();
    return Recording(folder / "a.arb").index().checkpoints.size();
  };
  CHECK(checkpoints_with_sleep("false") == 5);
  CHECK(checkpoints_with_sleep("true") <= 1);
}

TEST_CASE("a large level in which little moves still gets checkpoints") {
  const TempFolder folder;
  Session(folder / "a.arb", setup_of(R"({"world": {"gravity": [0, 0, 0], "sleep": false}, "bodies": [
    {"shape": {"type": "sphere", "radius": 0.1}, "position": [0, 5, 0], "velocity": [1, 0, 0]},
    {"motion": "static", "shape": {"type": "sphere", "radius": 0.1},
     "repeat": {"count": [500, 1, 1], "step": [1, 0, 0]}}]})"),
          100)
      .run_to(1900)
      .finish();
  const Recording recording(folder / "a.arb");
  REQUIRE(recording.index().checkpoints.size() == 3);
  CHECK(recording.index().checkpoints[2].tick == 1800);
}

TEST_CASE("after a crash, playback reaches the last tick") {
  const TempFolder folder;
  Session session(folder / "a.arb", kept_setup("machines"), 1200);
  REQUIRE(session.run_to(100).recorder.commit());
  const Recording recording(folder / "a.arb");
  REQUIRE(recording.last_outcome_tick() < 100);
  CHECK(recording.last_stored_tick() == 100);
  Playback playback(recording);
  while (const room::Frame* frame = playback.next()) {
    REQUIRE(frame->events.size() == session.frames.at(frame->tick).events.size());
  }
  CHECK(playback.tick() == 100);
  playback.seek(95);
  const room::BodyUpdate& last = session.frames[95].updates.back();
  CHECK(length(playback.mirror().find(last.id)->state.pose.position - last.state.pose.position) < 0.001F);
}

/// While it lives, no file of this process can grow past a size.
class SizeLimit {
 public:
  explicit SizeLimit(rlim_t bytes) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit small{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
  }
  SizeLimit(const SizeLimit&) = delete;
  ~SizeLimit() { setrlimit(RLIMIT_FSIZE, &before_); }

 private:
  rlimit before_{};
};

TEST_CASE("when the disk is full, a recording that is not live stops and leaves a valid file") {
  const TempFolder folder;
  Session session(folder / "full.arb", kept_setup("shapes"));
  uint32_t committed = 0;
  {
    const SizeLimit limit(fs::file_size(folder / "full.arb") + 1001);
    while (committed < 200 && session.run_to(committed + 1).recorder.commit()) ++committed;
  }
  CHECK(has(session.recorder.failure(), "full.arb: cannot write the recording: File too large"));
  session.run_to(220).recorder.finish();
  CHECK(!session.recorder.wait());
  const Recording recording(folder / "full.arb");
  CHECK(committed > 10);
  // A batch of poses is written from another thread, and can fail just after a tick has gone through.
  CHECK(recording.last_tick() >= committed);
  CHECK(recording.last_tick() <= committed + 1);
  CHECK((!recording.complete() && recording.torn_bytes() == 0));
  CHECK(verify(folder / "full.arb").empty());
}

TEST_CASE("a live recording outlasts a full disk, and loses nothing") {
  const TempFolder folder;
  const auto storage = std::make_shared<Storage>();
  Session session(folder / "a.arb", kept_setup("shapes"), RecorderOptions{.storage = storage});
  {
    const SizeLimit limit(fs::file_size(folder / "a.arb") + 1001);
    session.run_to(200).recorder.commit();
    test::wait_until("the failure", [&] { return storage->status().failing == 1; });
  }
  session.run_to(240).finish();
  const Storage::Status status = storage->status();
  CHECK((status.errors == 1 && status.losses == 0 && status.failing == 0 && status.buffered_bytes == 0));
  CHECK(Recording(folder / "a.arb").last_outcome_tick() == 240);
  CHECK(verify(folder / "a.arb").empty());
}

TEST_CASE("when its buffer fills, a live recording goes on from a checkpoint in its next part") {
  const TempFolder folder;
  const auto storage = std::make_shared<Storage>(1000);
  Session session(folder / "a.arb", kept_setup("machines"), RecorderOptions{.storage = storage});
  session.recorder.record_session("red", {7});
  session.run_to(10).recorder.commit();
  std::optional<SizeLimit> limit(std::in_place, fs::file_size(folder / "a.arb"));
  session.run_to(100).recorder.commit();
  test::wait_until("the failure", [&] { return storage->status().failing == 1; });
  session.run_to(150);
  const Storage::Status during = storage->status();

  // A room that opens meanwhile holds nothing, and gets its file later.
  room::Room late_room(session.setup.room);
  Recorder late({folder / "late.arb"}, Metadata::of(session.setup), late_room, {.storage = storage});
  late.record({}, late_room.tick({}));
  limit.reset();
  CHECK(during.losses == 1);

  test::wait_until("the next part", [&] {
    session.run_to(session.room.current_tick() + 1).recorder.commit();
    return fs::exists(folder / "a.part-2.arb");
  });
  const uint32_t last_tick = session.room.current_tick() + 20;
  session.run_to(last_tick).finish();
  late.record({}, late_room.tick({}));
  late.finish();
  CHECK(late.wait());

  const Recording first(folder / "a.arb");
  CHECK((first.complete() && first.last_outcome_tick() == first.last_tick()));
  CHECK((first.last_tick() > 10 && first.last_tick() <= 100));
  CHECK(Recording(folder / "late.arb").first_tick() == 2);
  for (const fs::path& part : recordings_in(folder.path())) CHECK(verify(part).empty());
  const Resumed resumed = resume(folder / "a.arb");
  CHECK(resumed.room->current_tick() == last_tick);
  CHECK(resumed.sessions == Sessions{{"red", {7}}});
}

TEST_CASE("a live recording does not wait for a disk that hangs, and then catches up") {
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  const File disk(ends[0]);
  const auto storage = std::make_shared<Storage>();
  const auto hung = Appender::reopen({File(ends[1]), "hung.arb"}, 0, {.live = true, .storage = storage});
  constexpr size_t kBlocks = 100, kPayloadBytes = 10'000;  // More than a pipe holds.
  for (size_t i = 0; i < kBlocks; ++i) {
    hung->append(BlockKind::tick, Bytes(kPayloadBytes));
    hung->commit();
  }
  CHECK(storage->status().buffered_bytes > 0);

  hung->finish();
  Bytes taken(kBlocks * (kBlockHeaderBytes + kPayloadBytes) + kBlockHeaderBytes);
  for (size_t count = 0; count < taken.size();) count += read(ends[0], &taken[count], taken.size() - count);
  storage->close();
  CHECK(whole_block_bytes(taken) == taken.size());
  CHECK((hung->failure().empty() && storage->status().losses == 0 && storage->status().buffered_bytes == 0));
}

}  // namespace
}  // namespace arbiter::recording::testing
