#include "sim/engine/simd.h"

#if SIM_HAS_AVX2
#include "sim/engine/lanes/avx512.h"
#define LOOPS machine_avx512_loops
#include "sim/engine/machine/one_path.h"
#endif
