/* Chooses the engines' path, which is the host instruction set that their loops use. All paths give
   the same bits. */
#pragma once

#include <stdatomic.h>

#include "sim/base/basics.h"

#if defined(__x86_64__)
#define SIM_HAS_AVX2 1
#define SIM_AVX2 __attribute__((target("avx2,fma")))
#else
#define SIM_HAS_AVX2 0
#endif

typedef enum sim_path { SIM_PATH_PORTABLE, SIM_PATH_AVX2, SIM_PATH_AVX512 } sim_path;

/* The widest path that the processor has and that the limit allows. */
extern _Atomic sim_path sim_chosen_path;
static inline sim_path sim_current_path(void) {
  return atomic_load_explicit(&sim_chosen_path, memory_order_relaxed);
}
void sim_limit_path(sim_path widest);

/* Picks the current path's table among an engine's three tables of loops. */
#if SIM_HAS_AVX2
#define SIM_FOR_CURRENT_PATH(engine)                              \
  (sim_current_path() == SIM_PATH_AVX512 ? &engine##_avx512_loops \
   : sim_current_path() == SIM_PATH_AVX2 ? &engine##_avx2_loops   \
                                         : &engine##_portable_loops)
#else
#define SIM_FOR_CURRENT_PATH(engine) (&engine##_portable_loops)
#endif

static inline bool sim_use_avx2(void) { return sim_current_path() >= SIM_PATH_AVX2; }
