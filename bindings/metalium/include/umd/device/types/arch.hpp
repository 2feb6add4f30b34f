#pragma once

#include <tanto_metalium/common.hpp>

namespace tt {

enum class ARCH { GRAYSKULL = 1, WORMHOLE_B0, BLACKHOLE, QUASAR, Invalid = 0xff };

std::string arch_to_str(ARCH arch);
// Ignores case. An unknown name gives ARCH::Invalid.
ARCH arch_from_str(const std::string &name);
std::ostream &operator<<(std::ostream &stream, ARCH arch);

} // namespace tt
