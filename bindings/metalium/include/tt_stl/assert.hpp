// Checks that throw std::runtime_error. TT_ASSERT is checked in every kind of build.
#pragma once

#include <stdexcept>
#include <string>

#include <tanto_metalium/format.hpp>
#include <tt-logger/tt-logger.hpp>

namespace tanto::metalium {

[[noreturn]] void throw_at(const char *file, int line, const char *macro, const char *condition,
                           const std::string &message = {});

} // namespace tanto::metalium

#define TANTO_METALIUM_THROW(macro, condition, ...)      \
  ::tanto::metalium::throw_at(__FILE__, __LINE__, macro, \
                              condition __VA_OPT__(, ::fmt::format(__VA_ARGS__)))

#define TT_THROW(...) TANTO_METALIUM_THROW("TT_THROW", "tt::exception", __VA_ARGS__)
#define TT_FATAL(condition, ...) \
  ((condition) ? void() : TANTO_METALIUM_THROW("TT_FATAL", #condition, __VA_ARGS__))
#define TT_ASSERT(condition, ...) \
  ((condition) ? void() : TANTO_METALIUM_THROW("TT_ASSERT", #condition, __VA_ARGS__))
