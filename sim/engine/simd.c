#include "engine/simd.h"

#include <stdatomic.h>

static atomic_bool portable_forced;

void sim_force_portable(bool portable) { atomic_store(&portable_forced, portable); }

bool sim_use_avx2(void) {
#if SIM_HAS_AVX2
  return !atomic_load_explicit(&portable_forced, memory_order_relaxed) &&
         __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
  return false;
#endif
}
