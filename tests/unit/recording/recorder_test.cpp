#include <sys/resource.h>
#include <unistd.h>

#include <thread>

#include "recording/appender.hpp"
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

TEST_CASE("when the disk is full, recording stops and leaves a valid file") {
  const TempFolder folder;
  Session session(folder / "full.arb", kept_setup("shapes"));
  rlimit before{};
  REQUIRE(getrlimit(RLIMIT_FSIZE, &before) == 0);
  const rlimit small{fs::file_size(folder / "full.arb") + 1001, before.rlim_max};
  REQUIRE(setrlimit(RLIMIT_FSIZE, &small) == 0);
  uint32_t committed = 0;
  while (committed < 200 && session.run_to(committed + 1).recorder.commit()) ++committed;
  REQUIRE(setrlimit(RLIMIT_FSIZE, &before) == 0);

  CHECK(has(session.recorder.failure(), "full.arb: recording stopped: File too large"));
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

TEST_CASE("a live recording gives up on a disk that hangs, and other rooms do not wait for it again") {
  const TempFolder folder;
  Session other(folder / "other.arb", small_setup(), 50, true);
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  {
    const File never_read(ends[0]);
    const auto hung = std::make_shared<Appender>(File(ends[1]), "hung.arb", 0, true);
    hung->append(BlockKind::tick, Bytes(4 << 20));
    CHECK(!hung->commit());
    CHECK(hung->failure() == "hung.arb: recording stopped: the disk lags by 250 ms");
    CHECK(!other.run_to(1).recorder.commit());
  }
  // With the pipe closed the write returns, and new recordings work.
  Session(folder / "later.arb", small_setup()).run_to(5).finish();
  CHECK(Session(folder / "live.arb", small_setup(), 50, true).run_to(5).recorder.commit());
}

TEST_CASE("a live recording gives up on a disk that is always slow") {
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  constexpr size_t kBlockBytes = 256 << 10;  // More than a pipe holds.
  std::atomic<bool> stop = false;
  std::thread disk([&, in = File(ends[0])] {
    Bytes taken(kBlockBytes / 8);
    while (!stop && read(in.descriptor(), taken.data(), taken.size()) > 0) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
  });
  auto slow = std::make_shared<Appender>(File(ends[1]), "slow.arb", 0, true);
  for (int tick = 0; tick < 50 && slow->commit(); ++tick) slow->append(BlockKind::tick, Bytes(kBlockBytes));
  CHECK(has(slow->failure(), "the disk lags"));
  stop = true;
  slow.reset();
  disk.join();
}

}  // namespace
}  // namespace arbiter::recording::testing
