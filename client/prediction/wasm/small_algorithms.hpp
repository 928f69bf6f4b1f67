#pragma once
// Comes first in every unit of the WebAssembly build. The standard algorithms are then compiled for size even
// in units that are compiled for speed, where each sort would take several kilobytes. The short ones are
// still inlined.

#pragma clang attribute push(__attribute__((minsize)), apply_to = function)
#include <algorithm>
#pragma clang attribute pop
