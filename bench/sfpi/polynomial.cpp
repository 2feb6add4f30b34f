// The polynomial that sfpi_bench.lua also gives to m:map.
#ifdef TRISC_MATH
sfpi_inline vFloat polynomial(vFloat x) {
  return (((0.0417f * x + 0.1667f) * x + 0.4999f) * x + 1.0001f) * x + 0.9999f;
}
#endif

#define FUNCTION polynomial
#include "tiles.h"
