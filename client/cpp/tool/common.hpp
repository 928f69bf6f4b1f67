#pragma once
// What the subcommands of arbiter-client share.

#include "arbiter/client/session.hpp"
#include "base/cli/secret_option.hpp"

namespace arbiter::client::tool {

cli::Action declare_watch(cli::Options& options);
cli::Action declare_play(cli::Options& options);
cli::Action declare_bots(cli::Options& options);

/// Where to connect, and what to ask for.
struct Target {
  std::string address;
  std::string ca_file;
  std::string room;
  std::string encoding;
  double snapshot_rate = 0;
  uint32_t byte_budget = 0;
  std::optional<std::string> events;  // JSON.

  /// What the fields hold now are the defaults.
  void declare(cli::Options& options);
  Options session_options(Role role) const;
};

/// That of one player or spectator.
struct JoinToken : cli::SecretOption {
  JoinToken() : SecretOption("token") {}
  void declare(cli::Options& options) { add_to(options, "The token to join with"); }
};

/// Whether the server ended the session as it meant to.
inline bool is_orderly(const Goodbye& goodbye) {
  return goodbye.reason == "finished" || goodbye.reason == "stopping";
}

/// One line, with no end.
std::string describe(const PredictionStats& stats);

/// From now on, SIGINT and SIGTERM only make interrupted() true, so that a client can leave properly.
void catch_interrupts();
bool interrupted();

}  // namespace arbiter::client::tool
