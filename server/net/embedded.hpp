#pragma once

#include <span>
#include <string_view>

namespace arbiter::net {

/// A file that the build has written into the program; see cmake/Embed.cmake.
struct EmbeddedFile {
  std::string_view name;
  std::string_view content;
};

}  // namespace arbiter::net
