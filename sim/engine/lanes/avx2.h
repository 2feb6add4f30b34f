/* The vector operations for AVX2. tools/engines.mk enables those instructions in each avx2.c. */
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
#define HIGH_HALVES(x)                             \
  _mm256_castsi256_si128(_mm256_permute4x64_epi64( \
      _mm256_shuffle_epi8((__m256i)(x), _mm256_set1_epi64x(0x0F0E0B0A07060302)), 8))
#define SIGNS(x) _mm256_movemask_ps((__m256)(x))
#define GATHER_BY_HALVES(table, x) _mm256_i32gather_epi32((const int *)(table), (__m256i)(x), 2)
#define INTEGER_VECTOR __m256i
#define INTEGERS(name, ...) _mm256_##name((__m256i)__VA_ARGS__)
/* No shift has a count for each 16 bits, so the two bytes of the power are looked up, 8 apart. */
#define POWERS _mm256_broadcastsi128_si256(_mm_set_epi64x(0x0000010204081020, 0x4080000000000000))
#define BOTH_BYTES(x) \
  _mm256_add_epi16(_mm256_mullo_epi16(x, _mm256_set1_epi16(0x101)), _mm256_set1_epi16(0x800))
#define SHIFT_QUARTER(quarter, counts)                                                          \
  _mm256_sign_epi16(                                                                            \
      _mm256_shuffle_epi8(POWERS, BOTH_BYTES(_mm256_min_epi16(counts, _mm256_set1_epi16(13)))), \
      quarter)

#include "sim/engine/lanes/sleef_vectors.h"
