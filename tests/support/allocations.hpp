#pragma once

#include <cstddef>

namespace arbiter::test {

/// How often any thread has called operator new, which linking arbiter_test_allocations replaces.
size_t allocation_count();

}  // namespace arbiter::test
