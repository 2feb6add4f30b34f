// A short way to write a range of cores.
#pragma once

#include <tt-metalium/core_coord.hpp>

using Ranges = std::vector<CoreRange>;

inline CoreRange box(size_t left, size_t top, size_t right, size_t bottom) {
  return {{left, top}, {right, bottom}};
}
