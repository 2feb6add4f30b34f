#pragma once

#include <cstddef>
#include <span>

namespace ttsl {

template <typename T, std::size_t Extent = std::dynamic_extent> using Span = std::span<T, Extent>;

using std::as_bytes;
using std::as_writable_bytes;

auto make_span(auto &container) { return std::span(container.data(), container.size()); }
auto make_const_span(const auto &container) { return make_span(container); }

} // namespace ttsl

namespace tt::stl {
using namespace ::ttsl;
}
