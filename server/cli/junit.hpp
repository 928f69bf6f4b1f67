#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace arbiter::cli {

struct TestResult {
  enum class Kind : uint8_t { passed, failed, error };

  std::string name;
  Kind kind = Kind::passed;
  std::string message;
  double time_s = 0;
};

/// Writes JUnit XML, which CI systems show as one test each. Throws std::runtime_error if it cannot.
void write_junit(const std::string& path, const std::string& suite_name, std::span<const TestResult> results);

}  // namespace arbiter::cli
