#pragma once

#include "net/embedded.hpp"
#include "net/listener.hpp"

namespace arbiter::net {

/// The viewer's files, which the build writes into the program. None without ARBITER_VIEWER.
std::span<const EmbeddedFile> viewer_files();

inline bool has_viewer() { return !viewer_files().empty(); }

/// Only what is built in is served, so no path can reach the disk.
std::optional<Page> find_page(std::string_view path);

}  // namespace arbiter::net
