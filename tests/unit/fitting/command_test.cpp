#include "tests/support/catch.hpp"
#include "tests/support/programs.hpp"

namespace arbiter::test {
namespace {

TEST_CASE("arbiter fit prints each volume") {
  const TempFolder folder;
  const std::string file = folder.write("line.obj", "v 1 0 0\nv 2 0 0\nv 5 0 0\n");
  const Finished json = run({"arbiter", "fit", file, "--json"});
  CHECK(json.status == 0);
  CHECK(
      json.output ==
      R"({"aabb":{"min":[1,0,0],"max":[5,0,0]},"ritter":{"center":[3,0,0],"radius":2},)"
      R"("welzl":{"center":[3,0,0],"radius":2},"obb":{"center":[3,0,0],"half_size":[2,0,0],"rotation":[0,0,0,1]},)"
      R"("hull":{"points":[[5,0,0],[1,0,0]],"volume":0}})"
      "\n");
  CHECK(run({"arbiter", "fit", file}).output.find("welzl   33.5103      center [3,0,0], radius 2\n") !=
        std::string::npos);
}

TEST_CASE("arbiter fit refuses a file with no points") {
  const TempFolder folder;
  const Finished finished = run({"arbiter", "fit", folder.write("empty.obj", "# Nothing\n")});
  CHECK(finished.status == 2);
  CHECK(finished.log.find("empty.obj") != std::string::npos);
}

}  // namespace
}  // namespace arbiter::test
