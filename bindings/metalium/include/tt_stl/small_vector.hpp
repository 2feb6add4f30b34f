#pragma once

#include <cstddef>
#include <vector>

namespace ttsl {

// The inline capacity changes only the speed.
template <typename T, std::size_t InlineCapacity = 0> using SmallVector = std::vector<T>;

} // namespace ttsl

namespace tt::stl {
using namespace ::ttsl;
}
