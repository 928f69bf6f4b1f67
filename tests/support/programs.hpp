#pragma once
// Runs the real programs, which lie beside the test's own. Whatever takes too long throws.

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace arbiter::test {

/// Far longer than anything should take, even under a sanitizer on a busy machine.
inline constexpr std::chrono::seconds kPatience{60};

/// Polls until the condition holds. `what` completes "timed out waiting for".
void wait_until(std::string_view what, const std::function<bool()>& condition);

std::string read_text(const std::filesystem::path& file);

/// A new folder, removed with all that is in it.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  ~TempFolder();

  const std::filesystem::path& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ / name; }
  /// Gives the file's path.
  std::string write(std::string_view name, std::string_view text) const;

 private:
  std::filesystem::path path_;
};

using Arguments = std::vector<std::string>;

/// A running program, killed if it outlives this. Its output goes to files, so it never blocks.
class Process {
 public:
  /// The first argument is one of our programs, such as "arbiter", or an absolute path.
  /// `environment` holds NAME=VALUE; no ARBITER_ variable is inherited.
  explicit Process(Arguments arguments, Arguments environment = {});
  Process(const Process&) = delete;
  ~Process();

  void write_input(std::string_view text) const;
  void close_input();
  /// So far.
  std::string output() const { return read_text(folder_ / "output"); }
  std::string log() const { return read_text(folder_ / "log"); }

  bool running();
  void signal(int number);
  /// Gives the exit status, or 128 and the signal that ended it.
  int wait();
  pid_t pid() const { return pid_; }

 private:
  TempFolder folder_;
  pid_t pid_ = 0;
  int input_ = -1;
  std::optional<int> status_;
};

/// `arbiter serve` on a free port of the loopback, ready for clients.
class ServerProcess : public Process {
 public:
  explicit ServerProcess(const Arguments& options, Arguments environment = {});

  /// HOST:PORT
  const std::string& address() const { return address_; }
  /// With SIGTERM. Gives the exit status.
  int stop();

 private:
  std::string address_;
};

struct Finished {
  int status = 0;
  std::string output, log;
};

/// Runs a program to its end.
Finished run(Arguments arguments, Arguments environment = {});

}  // namespace arbiter::test
