/* Tilizing and untilizing, 32 rows at a time. All but the last function acquire DST themselves. */
#pragma once

#include "sim/compute/packer.h"

/* `first_in` counts tiles along the rows of the input, and `first_out` those of the output. */
sim_step sim_block_tilize(sim_kernel *kernel, uint32_t from, uint32_t tiles, uint32_t to,
                          uint32_t first_in, uint32_t first_out);
/* Untilizes on the unpacker, and writes at the pack cursor. */
sim_step sim_block_untilize(sim_kernel *kernel, uint32_t from, uint32_t tiles, uint32_t to);
/* Untilizes on the packer. */
sim_step sim_block_pack_untilize(sim_kernel *kernel, uint32_t from, uint32_t to,
                                 sim_row_block block);

/* Tilizes one tile, from rows that are `width` tiles wide, into a slot. */
sim_step sim_tilize_to_slot(sim_kernel *kernel, sim_input from, uint32_t width, uint32_t slot);
