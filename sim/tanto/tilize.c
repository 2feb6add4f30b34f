/* Tanto's block conversions between rows and tiles. */
#include "engine/tilize.h"

#include "fault.h"
#include "tanto/object.h"

enum { TO_TILES, TO_ROWS };

static sim_step convert_block(sim_kernel *kernel, uint32_t *words) {
  uint32_t tiles = words[1];
  uint64_t count = (uint64_t)tiles * SIM_TILE_SIZE;
  sim_stretch src, dst;
  SIM_TRY(sim_stretch_of(kernel, words[0], SIM_ARG_PIPE, SIM_READ_FRAME, 0, count, &src));
  SIM_TRY(sim_stretch_of(kernel, words[2], SIM_ARG_PIPE, SIM_WRITE_FRAME, 0, count, &dst));
  uint32_t element_bytes = sim_element_bytes(src.format);
  if (src.format != dst.format || element_bytes == 0)
    return sim_fail(kernel, TANTO_FORMAT_MISMATCH, "a block of %s cannot become one of %s",
                    sim_format_names[src.format], sim_format_names[dst.format]);
  SIM_TRY(sim_cb_await_reserves(kernel));

  uint8_t *l1 = kernel->core->l1;
  size_t pitch = (size_t)tiles * SIM_TILE_SIDE * element_bytes;
  if (kernel->primitive->variant == TO_TILES)
    sim_tilize(l1 + dst.start, l1 + src.start, pitch, tiles, element_bytes);
  else sim_untilize(l1 + dst.start, pitch, l1 + src.start, tiles, element_bytes);
  return SIM_OK;
}

static const sim_primitive rows[] = {
    {"tilize_block", "pipe src, uint32 tiles, pipe dst", SIM_IN_MATH, convert_block,
     "Turns 32 rows of `tiles` * 32 elements into tiles.", TO_TILES},
    {"untilize_block", "pipe src, uint32 tiles, pipe dst", SIM_IN_MATH, convert_block,
     "Turns `tiles` tiles into 32 rows.", TO_ROWS},
};
SIM_GROUP(tanto_tilize, "tanto", rows);
