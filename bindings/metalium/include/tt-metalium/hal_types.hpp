#pragma once

#include <tanto_metalium/common.hpp>

namespace tt::tt_metal {

using DeviceAddr = std::uint64_t;

enum class HalMemType : uint8_t { L1, DRAM };
// The firmware's other regions are not simulated.
enum class HalL1MemAddrType : uint8_t { BASE, UNRESERVED = 8, DEFAULT_UNRESERVED };

} // namespace tt::tt_metal
