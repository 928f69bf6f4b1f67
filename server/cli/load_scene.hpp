#pragma once

#include <string>

#include "scene/scene.hpp"

namespace arbiter::cli {

/// scene::load(), with its progress shown if stderr is a terminal.
scene::Scene load_with_progress(const std::string& file);

}  // namespace arbiter::cli
