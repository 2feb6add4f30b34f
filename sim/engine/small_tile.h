/* Converts between a tile of any shape, as it lies in L1, and a 32x32 tile of the same format with
   the same elements at the same rows and columns. The two sides must not overlap. */
#pragma once

#include "sim/tables/format.h"

/* The rest of the full tile is zeroes. */
void sim_tile_expand(void *full, const void *small, tanto_data_format format, sim_tile_shape shape);
/* Writes all sim_shaped_tile_bytes: those that pad a block format's exponents are zeroes. */
void sim_tile_shrink(void *small, const void *full, tanto_data_format format, sim_tile_shape shape);
