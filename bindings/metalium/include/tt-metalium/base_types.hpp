// Options of a compute kernel.
#pragma once

#include <tanto_metalium/common.hpp>

enum class MathFidelity : uint8_t { LoFi = 0, HiFi2 = 2, HiFi3, HiFi4, Invalid = 0xff };
enum class UnpackToDestMode : uint8_t { UnpackToDestFp32, Default };

std::ostream &operator<<(std::ostream &stream, const MathFidelity &fidelity);
