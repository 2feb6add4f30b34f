/* The vector operations for AVX-512. tools/engines.mk enables those instructions in each
   avx512.c. */
#include <immintrin.h>

#define LANES 16
#define FLOATS_NAME(name, ulps) Sleef_finz_##name##16_##ulps##avx512f
#define DOUBLES_NAME(name, ulps) Sleef_finz_##name##8_##ulps##avx512f
#define MULTIPLY_ADD _mm512_fmadd_ps
#define IF_NAN(x, yes, no) _mm512_mask_mov_ps(no, _mm512_cmp_ps_mask(x, x, _CMP_UNORD_Q), yes)
/* One shuffle each way. The mask picks the high halves. */
#define COUNTING _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
#define WIDEN(x)                                                               \
  _mm512_maskz_permutexvar_epi16(0xAAAAAAAA, (__m512i)((words)COUNTING << 16), \
                                 _mm512_castsi256_si512((__m256i)(x)))
#define HIGH_HALVES(x)    \
  _mm512_castsi512_si256( \
      _mm512_permutexvar_epi16((__m512i)((words)COUNTING * 0x40004 + 0x30001), (__m512i)(x)))
#define NARROW(x) _mm512_cvtepi32_epi16((__m512i)(x))
#define SIGNS(x) _mm512_movepi32_mask((__m512i)(x))
#define GATHER_BY_HALVES(table, x) _mm512_i32gather_epi32((__m512i)(x), table, 2)
#define INTEGER_VECTOR __m512i
#define INTEGERS(name, ...) _mm512_##name((__m512i)__VA_ARGS__)
#define SHIFT_QUARTER _mm512_srav_epi16

#include "sim/engine/lanes/sleef_vectors.h"
