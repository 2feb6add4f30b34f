/* The packer, which writes DST slots to the back of a circular buffer. */
#pragma once

#include "sim/compute/unpacker.h"

/* Checks the buffer, and waits for the pack thread's reserves. Since this alone can block, it
   comes first in each primitive that packs; the calls below rely on it. */
sim_step sim_pack_begin(sim_kernel *kernel, uint32_t cb);

/* These pack a slot to the tile at `index`, or to the pack cursor, which then advances. */
sim_step sim_pack_at(sim_kernel *kernel, uint32_t slot, uint32_t cb, uint32_t index);
sim_step sim_pack(sim_kernel *kernel, uint32_t slot, uint32_t cb);

/* Packs as many 16-element rows of a slot as the packer's mode says, to the page at `index`. */
sim_step sim_pack_face_rows(sim_kernel *kernel, uint32_t slot, uint32_t cb, uint32_t index);

/* `mode` is one of sim_relu's, and `threshold` the bits of a float as a 16-bit DST holds it. */
sim_step sim_set_pack_relu(sim_kernel *kernel, uint32_t mode, uint32_t threshold);

/* Where a block of tiles goes in a row-major result. */
typedef struct sim_row_block {
  uint32_t block_tiles, row_tiles; /* the widths of the block and of the result */
  uint32_t tile_rows;
  uint32_t column;        /* in blocks */
  uint32_t rows, columns; /* how much of each tile is kept */
} sim_row_block;

/* Checks the block against the packer and the buffer, and gives the place of the first tile in one
   of its rows of tiles. */
sim_step sim_reach_rows(sim_kernel *kernel, uint32_t cb, sim_row_block block, uint32_t tile_row,
                        sim_operand *out);
sim_step sim_pack_rows(sim_kernel *kernel, uint32_t first_slot, uint32_t cb, sim_row_block block);

/* Reports a reduction's mask that is still in force, if it would change this tile (NULL: any). */
sim_step sim_expect_no_mask(sim_kernel *kernel, const sim_tile *tile);
/* Checks what a slot holds against the format that it is packed to. Changes `from->format` if the
   chip would reinterpret the bits. `from->tile` may be NULL. */
sim_step sim_check_packing(sim_kernel *kernel, sim_slot *from, tanto_data_format format);
/* Whether the packer only converts. */
bool sim_packs_plainly(const sim_kernel *kernel);
/* Writes one tile as the packer is set to: masked, rectified, accumulated; as rows if `out` has a
   pitch. */
void sim_packer_write(const sim_kernel *kernel, sim_operand out, sim_slot from);
