// The recordings that are kept with the tests.

#include "recording/simulation.hpp"
#include "room/revision.hpp"
#include "sessions.hpp"

namespace arbiter::recording::testing {
namespace {

TEST_CASE("the simulation's results have not changed") {
  for (const fs::path& path : recordings_in(source_path("tests/recordings"))) {
    const Recording recording(path);
    if (!recording.is_of_this_revision()) {
      FAIL(path.string() << ": " << describe_revisions(recording) << ". Run `./dev record`.");
    }
    if (const std::string divergence = verify(path); !divergence.empty()) {
      FAIL_CHECK(
          "The simulation's results, or the layout of its checkpoints, have changed, and its revision is "
          "still "
          << room::kSimulationRevision << ". Users' recordings would stop replaying, with no word of why.\n"
          << "If you meant to change them, raise kSimulationRevision in server/room/revision.hpp (once for "
          << "each release), then run `./dev record`.\n"
          << divergence);
    }
    CHECK(recording.complete());
  }
}

}  // namespace
}  // namespace arbiter::recording::testing
