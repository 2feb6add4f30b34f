/* The choice between each engine's AVX2 path and its portable one. Both give the same bits. */
#ifndef SIM_ENGINE_SIMD_H
#define SIM_ENGINE_SIMD_H

#include <stdbool.h>

#if defined(__x86_64__)
#define SIM_HAS_AVX2 1
#define SIM_AVX2 __attribute__((target("avx2,fma")))
#else
#define SIM_HAS_AVX2 0
#endif

#define SIM_INLINE static inline __attribute__((always_inline))

/* True when the processor has AVX2 and FMA, and nobody asked for the portable path. */
bool sim_use_avx2(void);
void sim_force_portable(bool portable);

#endif
