/* Between rows and tiles, a block 32 rows high at a time. All but the last take DST themselves. */
#pragma once

#include "sim/compute/packer.h"

/* `first_in` counts tiles along the rows of the input, and `first_out` those of the output. */
sim_step sim_block_tilize(sim_kernel *kernel, uint32_t from, uint32_t tiles, uint32_t to,
                          uint32_t first_in, uint32_t first_out);
/* On the unpacker, to the pack cursor. */
sim_step sim_block_untilize(sim_kernel *kernel, uint32_t from, uint32_t tiles, uint32_t to);
/* On the packer. */
sim_step sim_block_pack_untilize(sim_kernel *kernel, uint32_t from, uint32_t to,
                                 sim_row_block block);

/* One tile of rows that are `width` tiles wide, into a slot. */
sim_step sim_tilize_to_slot(sim_kernel *kernel, sim_input from, uint32_t width, uint32_t slot);
