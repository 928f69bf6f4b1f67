#include "cli/options.hpp"

namespace arbiter::cli {

// Each subcommand has a file of its own.

}  // namespace arbiter::cli

int main(int argc, char** argv) {
  using namespace arbiter::cli;
  const std::vector<Subcommand> subcommands = {
      // {"NAME", "What it does", declare_NAME},
  };
  return run_program("arbiter", "An authoritative physics server for multiplayer games", subcommands, argc,
                     argv);
}
