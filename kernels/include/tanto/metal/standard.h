// What is precompiled: the standard headers that Metalium's API brings with it, and the primitives,
// which the host generates from the catalogue.
#include <algorithm>
#include <array>
#include <cassert>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <limits>
#include <optional>
#include <string_view>
#include <sys/types.h>
#include <tuple>
#include <type_traits>
#include <utility>

// libc++ leaves the sorting of numbers to its binary library, which kernels lack.
#if _LIBCPP_VERSION >= 170000
_LIBCPP_BEGIN_NAMESPACE_STD
template <class Less, class Pointer>
[[gnu::always_inline]] inline void __sort(Pointer first, Pointer last, Less) {
  sort(first, last, [](auto a, auto b) { return a < b; });
}
_LIBCPP_END_NAMESPACE_STD
#endif

#include <tanto/metal/primitives.h>

// Instantiated here, or else in every kernel.
static_assert(std::string_view("a") == std::string_view("ab").substr(0, 1));
