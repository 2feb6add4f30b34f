/* Vectors for AVX2, in a file that tools/engines.mk gives those instructions. */
#include <immintrin.h>

#define LANES 8
#define FLOATS_NAME(name, ulps) Sleef_finz_##name##8_##ulps##avx2
#define DOUBLES_NAME(name, ulps) Sleef_finz_##name##4_##ulps##avx2
#define MULTIPLY_ADD _mm256_fmadd_ps
#define IF_NAN(x, yes, no) _mm256_blendv_ps(no, yes, _mm256_cmp_ps(x, x, _CMP_UNORD_Q))
/* One shuffle, since a load can fill both halves. A byte of 0x80 picks zero. */
#define WIDEN(x)                                                                        \
  _mm256_shuffle_epi8(_mm256_broadcastsi128_si256((__m128i)(x)),                        \
                      _mm256_setr_epi32(0x01008080, 0x03028080, 0x05048080, 0x07068080, \
                                        0x09088080, 0x0B0A8080, 0x0D0C8080, 0x0F0E8080))
#define NARROW(x) \
  _mm_packus_epi32(_mm256_castsi256_si128((__m256i)(x)), _mm256_extracti128_si256((__m256i)(x), 1))

#include "sim/engine/lanes/sleef_vectors.h"
