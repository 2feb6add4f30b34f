#include "sim/engine/simd.h"

#if SIM_HAS_AVX2
#include "sim/engine/lanes/avx2.h"
#define LOOPS machine_avx2_loops
#include "sim/engine/machine/one_path.h"
#endif
