#include "cli/load_scene.hpp"

#include <unistd.h>

#include <cstdio>

namespace arbiter::cli {
namespace {

/// A line that is written over as the work goes on, and wiped when it ends.
struct StatusLine {
  ~StatusLine() { std::fputs("\r\033[K", stderr); }
  static void show(std::string_view stage) {
    std::fprintf(stderr, "\r\033[K%.*s...", static_cast<int>(stage.size()), stage.data());
  }
};

}  // namespace

scene::Scene load_with_progress(const std::string& file) {
  if (isatty(STDERR_FILENO) == 0) return scene::load(file);
  const StatusLine line;
  return scene::load(file, StatusLine::show);
}

}  // namespace arbiter::cli
