#pragma once
// New recordings from old ones. Each makes its file as a Recorder does, and leaves out the sessions.

#include "physics/executor.hpp"
#include "recording/recording.hpp"

namespace arbiter::recording {

/// Copies the ticks up to `to`, with the hashes and poses that were recorded, starting from the state at
/// `from`. If this engine cannot reproduce that state, the copy starts at the checkpoint before it.
std::filesystem::path trim(const Recording& recording, uint32_t from, uint32_t to,
                           const std::filesystem::path& path,
                           physics::Executor& executor = physics::serial_executor());

/// Runs the recording's commands through this program's engine, and records what happens now.
std::filesystem::path record_again(const Recording& recording, const std::filesystem::path& path,
                                   physics::Executor& executor = physics::serial_executor());

}  // namespace arbiter::recording
