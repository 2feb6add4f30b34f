/* The vector operations for any processor: the compiler's own vectors, and SLEEF's scalar
   functions. */
#include "sim/engine/simd.h"

#define LANES 4

#define MULTIPLY_ADD(a, b, c)                                                                 \
  (floats) {                                                                                  \
    fmaf((a)[0], (b)[0], (c)[0]), fmaf((a)[1], (b)[1], (c)[1]), fmaf((a)[2], (b)[2], (c)[2]), \
        fmaf((a)[3], (b)[3], (c)[3])                                                          \
  }

/* SLEEF's finz family gives the vector paths' bits, but on x86 it needs their instructions. The
   cinz family is as accurate and runs anywhere. */
#if SIM_HAS_AVX2
#define CAN_FUSE (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
#else
#define CAN_FUSE true
#endif
#define FUSED(name, ulps) Sleef_finz_##name##1_##ulps##purecfma
#define PLAIN(name, ulps) Sleef_cinz_##name##1_##ulps##purec
#define SCALAR(name, ulps) (CAN_FUSE ? FUSED(name, ulps) : PLAIN(name, ulps))

#define BY_LANE(vector, scalar, ours, name, ulps)                                        \
  scalar FUSED(name, ulps)(scalar x), PLAIN(name, ulps)(scalar x);                       \
  static vector ours(vector x) {                                                         \
    for (size_t i = 0; i < sizeof x / sizeof x[0]; i++) x[i] = SCALAR(name, ulps)(x[i]); \
    return x;                                                                            \
  }

#define SLEEF_FLOATS(name, ulps) BY_LANE(floats, float, name##_floats, name##f, ulps)
#define SLEEF_DOUBLES(name, ulps) BY_LANE(doubles, double, name##_doubles, name##d, ulps)
#define SLEEF_FLOATS_2(name, ulps)                                                      \
  float FUSED(name##f, ulps)(float x, float y), PLAIN(name##f, ulps)(float x, float y); \
  static floats name##_floats(floats x, floats y) {                                     \
    for (size_t i = 0; i < LANES; i++) x[i] = SCALAR(name##f, ulps)(x[i], y[i]);        \
    return x;                                                                           \
  }
