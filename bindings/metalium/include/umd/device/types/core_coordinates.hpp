#pragma once

#include <umd/device/types/xy_pair.hpp>

namespace tt {

enum class CoreType {
  ARC,
  DRAM,
  ACTIVE_ETH,
  IDLE_ETH,
  PCIE,
  TENSIX,
  ROUTER_ONLY,
  SECURITY,
  L2CPU,
  HARVESTED,
  ETH,
  WORKER,
  COUNT
};

} // namespace tt
