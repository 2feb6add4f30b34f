#include "sim/engine/simd.h"

#include <stdatomic.h>

#include "sim/engine/engine.h"

static _Atomic sim_path limit = SIM_PATH_AVX512;

void sim_limit_path(sim_path widest) { atomic_store(&limit, widest); }

sim_path sim_current_path(void) {
#if SIM_HAS_AVX2
  sim_path widest = atomic_load_explicit(&limit, memory_order_relaxed);
  if (widest == SIM_PATH_AVX512 && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq"))
    return SIM_PATH_AVX512;
  if (widest >= SIM_PATH_AVX2 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return SIM_PATH_AVX2;
#endif
  return SIM_PATH_PORTABLE;
}

const sim_engine *sim_current_engine(void) {
  switch (sim_current_path()) {
#if SIM_HAS_AVX2
  case SIM_PATH_AVX512: return &sim_avx512_engine;
  case SIM_PATH_AVX2: return &sim_avx2_engine;
#endif
  default: return &sim_portable_engine;
  }
}
