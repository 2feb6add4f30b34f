/* Tanto's block conversions between rows and tiles. */
#include "sim/api/tanto/object.h"
#include "sim/compute/row_blocks.h"

enum { TILIZE, UNTILIZE, PACK_UNTILIZE };

static sim_step convert(sim_kernel *kernel, uint32_t in, uint32_t tiles, uint32_t out) {
  uint32_t variant = kernel->primitive->variant;
  if (variant == TILIZE) return sim_block_tilize(kernel, in, tiles, out, 0, 0);
  if (variant == UNTILIZE) return sim_block_untilize(kernel, in, tiles, out);
  if (tiles == 0) return SIM_OK;
  sim_tile_shape shape = kernel->core->cbs[in].config->tile;
  return sim_block_pack_untilize(kernel, in, out,
                                 (sim_row_block){tiles, tiles, 1, 0, shape.height, shape.width});
}

static sim_step convert_block(sim_kernel *kernel, uint32_t *words) {
  const sim_arg *src, *dst;
  SIM_TRY(sim_object(kernel, words[0], SIM_ARG_PIPE, &src));
  SIM_TRY(sim_object(kernel, words[2], SIM_ARG_PIPE, &dst));
  sim_compute *compute = sim_compute_of(kernel);
  bool before = compute->in_tanto;
  compute->in_tanto = true;
  sim_step step = convert(kernel, src->index, words[1], dst->index);
  compute->in_tanto = before;
  return step;
}

static const sim_primitive rows[] = {
    {"tilize_block", "pipe src, uint32 tiles, pipe dst", SIM_IN_MATH, convert_block,
     "Converts 32 rows of `tiles` * 32 elements in the read frame of `src` to `tiles` tiles in the "
     "write frame of `dst`.",
     TILIZE, .moves_rows = true},
    {"untilize_block", "pipe src, uint32 tiles, pipe dst", SIM_IN_MATH, convert_block,
     "Converts `tiles` tiles in the read frame of `src` to 32 rows of `tiles` * 32 elements in the "
     "write frame of `dst`.",
     UNTILIZE, .moves_rows = true},
    {"pack_untilize_block", "pipe src, uint32 tiles, pipe dst", SIM_IN_MATH, convert_block,
     "Does the same as `untilize_block` on the packer, which is faster if `tiles` is a constant "
     "and that many tiles fit in DST.",
     PACK_UNTILIZE, .moves_rows = true},
};
SIM_GROUP(tanto_tilize) {
  SIM_ADD_ROWS(SIM_FOR_TANTO, rows);
  sim_add_varying_widths(add, rows + UNTILIZE, SIM_COUNT(rows) - UNTILIZE);
}
