#pragma once

#include <cstddef>
#include <cstdint>

// The two states of a semaphore that serves as a flag.
inline constexpr std::uint32_t INVALID = 0, VALID = 1;

inline constexpr std::size_t DEFAULT_L1_SMALL_SIZE = 0;
inline constexpr std::size_t DEFAULT_TRACE_REGION_SIZE = 0;
inline constexpr std::size_t DEFAULT_WORKER_L1_SIZE = 0;
