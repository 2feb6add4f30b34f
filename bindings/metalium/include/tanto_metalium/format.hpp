// Lets fmt print what Metalium's programs give it: containers, optionals and any enum.
#pragma once

#include <cstddef>
#include <optional>
#include <ostream>
#include <type_traits>

#include <fmt/format.h>
#include <fmt/ostream.h>
#include <fmt/ranges.h>
#include <fmt/std.h>

namespace tanto::metalium {

// fmt has its own rules for std::byte, and for an enum with a format_as.
template <typename T>
concept UnformattedEnum = std::is_enum_v<T> && !std::is_same_v<T, std::byte> && !requires(T value) {
  format_as(value);
};

// A stream takes any unscoped enum, but only as a number or a character.
template <typename T>
concept NamedEnum = UnformattedEnum<T> && !std::is_convertible_v<T, int> &&
                    requires(std::ostream & stream, T value) {
  stream << value;
};

template <typename T>
concept NumberedEnum = UnformattedEnum<T> && !NamedEnum<T>;

} // namespace tanto::metalium

template <typename T>
struct fmt::formatter<T, char, std::enable_if_t<tanto::metalium::NamedEnum<T>>>
    : fmt::ostream_formatter {};

template <typename T>
struct fmt::formatter<T, char, std::enable_if_t<tanto::metalium::NumberedEnum<T>>>
    : fmt::formatter<long long> {
  auto format(T value, fmt::format_context &context) const {
    return fmt::formatter<long long>::format(static_cast<long long>(value), context);
  }
};

#if FMT_VERSION < 100000
template <typename T> struct fmt::formatter<std::optional<T>> : fmt::formatter<fmt::string_view> {
  auto format(const std::optional<T> &value, fmt::format_context &context) const {
    return fmt::formatter<fmt::string_view>::format(
        value ? fmt::format("optional({})", *value) : "none", context);
  }
};
#endif
