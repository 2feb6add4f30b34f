/* Copies that go past the host's caches. */
#pragma once

#include "sim/base/basics.h"

#ifdef __SSE2__
#include <emmintrin.h>

/* Fills whole cache lines. Other threads are sure to see them only after a fence, or a lock. */
static inline void sim_stream(uint8_t *to, const uint8_t *from, size_t bytes) {
#pragma GCC unroll 4
  for (size_t i = 0; i < bytes; i += sizeof(__m128i))
    _mm_stream_si128((__m128i *)(to + i), _mm_loadu_si128((const __m128i *)(from + i)));
}

static inline void sim_stream_fence(void) { _mm_sfence(); }
#else
static inline void sim_stream(uint8_t *to, const uint8_t *from, size_t bytes) {
  memcpy(to, from, bytes);
}
static inline void sim_stream_fence(void) {}
#endif
