#include "sim/engine/simd.h"

_Atomic sim_path sim_chosen_path;

void sim_limit_path(sim_path widest) {
  sim_path path = SIM_PATH_PORTABLE;
#if SIM_HAS_AVX2
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) path = SIM_PATH_AVX2;
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq"))
    path = SIM_PATH_AVX512;
#endif
  sim_chosen_path = path < widest ? path : widest;
}

SIM_AT_LOAD static void choose_path(void) { sim_limit_path(SIM_PATH_AVX512); }
