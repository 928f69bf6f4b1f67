#include "tests/support/programs.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>
#include <utility>

namespace arbiter::test {
namespace {

int checked(int result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

std::vector<char*> pointers_to(Arguments& texts) {
  std::vector<char*> pointers;
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

Arguments serve_command(const Arguments& options) {
  Arguments command{"arbiter", "serve", "--listen", "127.0.0.1:0"};
  command.insert(command.end(), options.begin(), options.end());
  return command;
}

}  // namespace

void wait_until(std::string_view what, const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error("timed out waiting for " + std::string(what));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

std::string read_text(const std::filesystem::path& file) {
  return (std::ostringstream() << std::ifstream(file, std::ios::binary).rdbuf()).str();
}

TempFolder::TempFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "arbiter-test-XXXXXX";
  checked(mkdtemp(pattern.data()) ? 0 : -1, "mkdtemp");
  path_ = pattern;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempFolder::write(std::string_view name, std::string_view text) const {
  std::ofstream(path_ / name, std::ios::binary) << text;
  return *this / name;
}

Process::Process(Arguments arguments, Arguments environment) {
  std::signal(SIGPIPE, SIG_IGN);
  arguments[0] = std::filesystem::read_symlink("/proc/self/exe").parent_path() / arguments[0];
  for (char** variable = environ; *variable; ++variable) {
    if (!std::string_view(*variable).starts_with("ARBITER_")) environment.emplace_back(*variable);
  }
  const std::vector<char*> argv = pointers_to(arguments), envp = pointers_to(environment);

  std::array<int, 2> input{};
  checked(pipe2(input.data(), O_CLOEXEC), "pipe2");
  input_ = input[1];
  const auto create = [&](const char* name) {
    return checked(open((folder_ / name).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600), "open");
  };
  const std::array streams{input[0], create("output"), create("log")};

  pid_ = checked(fork(), "fork");
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // A test that crashes leaves no server behind.
    std::signal(SIGPIPE, SIG_DFL);
    for (int stream = 0; stream < 3; ++stream) dup2(streams[stream], stream);
    execve(argv[0], argv.data(), envp.data());
    _exit(127);
  }
  for (const int stream : streams) close(stream);
}

Process::~Process() {
  close_input();
  signal(SIGKILL);
  if (!status_) waitpid(pid_, nullptr, 0);
}

void Process::write_input(std::string_view text) const {
  checked(static_cast<int>(write(input_, text.data(), text.size())), "write");
}

void Process::close_input() {
  if (input_ >= 0) close(std::exchange(input_, -1));
}

bool Process::running() {
  int status = 0;
  if (!status_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return !status_;
}

void Process::signal(int number) {
  if (running()) kill(pid_, number);
}

int Process::wait() {
  wait_until("a program to end", [this] { return !running(); });
  return *status_;
}

ServerProcess::ServerProcess(const Arguments& options, Arguments environment)
    : Process(serve_command(options), std::move(environment)) {
  wait_until("the server to listen", [this] { return !running() || output().ends_with('\n'); });
  constexpr std::string_view kReady = "listening on ";
  const std::string line = output();
  if (!line.starts_with(kReady)) throw std::runtime_error("the server did not start: " + line + log());
  address_ = line.substr(kReady.size(), line.find('\n') - kReady.size());
}

int ServerProcess::stop() {
  signal(SIGTERM);
  return wait();
}

Finished run(Arguments arguments, Arguments environment) {
  Process process(std::move(arguments), std::move(environment));
  process.close_input();
  const int status = process.wait();
  return {status, process.output(), process.log()};
}

}  // namespace arbiter::test
