#include "net/pages.hpp"

#include <algorithm>
#include <array>

namespace arbiter::net {
namespace {

std::string content_type_of(std::string_view name) {
  constexpr auto kTypes = std::to_array<std::pair<std::string_view, const char*>>({
      {".html", "text/html; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".css", "text/css; charset=utf-8"},
      {".svg", "image/svg+xml"},
  });
  for (const auto& [ending, type] : kTypes) {
    if (name.ends_with(ending)) return type;
  }
  return "application/octet-stream";
}

}  // namespace

std::optional<Page> find_page(std::string_view path) {
  if (!path.starts_with('/')) return {};
  if (path == "/" && !has_viewer()) {
    return Page{
        "text/plain; charset=utf-8",
        "This is an Arbiter server. It was built without its viewer; -DARBITER_VIEWER=ON adds that.\n"};
  }
  const std::span<const EmbeddedFile> files = viewer_files();
  const auto file =
      std::ranges::find(files, path == "/" ? "index.html" : path.substr(1), &EmbeddedFile::name);
  if (file == files.end()) return {};
  return Page{content_type_of(file->name), std::string(file->content)};
}

}  // namespace arbiter::net
