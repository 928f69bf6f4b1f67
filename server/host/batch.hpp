#pragma once
// Requests from JSON, and their results back into it.

#include <span>

#include "host/rules.hpp"
#include "scene/json.hpp"

namespace arbiter::host {

struct Batch {
  std::vector<Step> steps;
  /// For each, its place in the list that was sent, where one spawn can stand for many.
  std::vector<uint32_t> places;
};

// Each throws scene::Error.

/// A request is a list of steps, or one step.
std::vector<scene::Json> steps_in(scene::Json request);
Batch read_batch(std::span<const scene::Json> steps, const physics::WorldSettings& world);

std::string results_json(std::span<const Result> results);

}  // namespace arbiter::host
