/* Metal's matrix products. */
#include "sim/api/metal/fpu.h"
#include "sim/compute/block.h"
#include "sim/compute/sources.h"

/* An init programs the engines to reuse either the rows of a or the columns of b, whichever the
   block has fewer of. The setup also depends on whether there are several of them and, if b's are
   reused, on a's width. `width` encodes all that, so a call with another shape is noticed. */
static sim_operation product_of(bool transposes, uint32_t columns, uint32_t rows, uint32_t inner) {
  bool reuses_b = rows > columns, reuses_several = sim_min(columns, rows) > 1;
  return (sim_operation){SIM_MATMUL, .flag = transposes,
                         .width = reuses_several | (reuses_b ? 2 | inner << 2 : 0)};
}

/* `words` has the transpose flag and, if the row sets `variant`, a block's shape. */
static sim_operation product_for(const sim_kernel *kernel, const uint32_t *words) {
  if (!kernel->primitive->variant) return product_of(words[0], 1, 1, 1);
  return product_of(words[0], words[1], words[2], words[3]);
}

/* Upstream swaps the sources only for the unpacker, so the FPU gets the two formats crossed. */
static sim_step full_init(sim_kernel *kernel, uint32_t *words) {
  sim_inits *inits = &sim_compute_of(kernel)->inits;
  SIM_TRY(sim_configure(kernel, words[1], words[0], words[2]));
  inits->ports[SIM_SRC_A].fpu_format = inits->ports[SIM_SRC_B].format;
  inits->ports[SIM_SRC_B].fpu_format = inits->ports[SIM_SRC_A].format;
  sim_init(kernel, product_for(kernel, words + 3));
  return SIM_OK;
}

static sim_step short_init(sim_kernel *kernel, uint32_t *words) {
  return sim_metal_init(kernel, product_for(kernel, words + 2), words[0], words[1]);
}

static sim_operation prepared(const sim_kernel *kernel, uint32_t columns, uint32_t rows,
                              uint32_t inner) {
  return sim_metal_as_prepared(kernel, product_of(false, columns, rows, inner));
}

static sim_step tiles(sim_kernel *kernel, uint32_t *words) {
  return sim_fpu_binary(kernel, prepared(kernel, 1, 1, 1), (sim_input){words[0], words[2]},
                        (sim_input){words[1], words[3]}, words[4]);
}

static sim_step block(sim_kernel *kernel, uint32_t *words) {
  uint32_t columns = words[5], rows = words[6], a_stride = words[7];
  sim_tile_block block = {{words[0], words[2]}, {words[1], words[3]}, rows, columns, a_stride};
  return sim_multiply_block(kernel, prepared(kernel, columns, rows, a_stride), block, words[4]);
}

static sim_step unpack_only(sim_kernel *kernel, uint32_t *words) {
  return sim_unpack_ahead(kernel, prepared(kernel, 1, 1, 1), (sim_input){words[0], words[2]},
                          (sim_input){words[1], words[3]});
}

static sim_step math_only(sim_kernel *kernel, uint32_t *words) {
  return sim_fpu_unpacked(kernel, prepared(kernel, 1, 1, 1), 0, words[0]);
}

/* clang-format off */
#define BLOCK ", uint32 ct, uint32 rt, uint32 kt"

/* The sources are swapped, which the plain startup does not allow for. */
static const sim_primitive rows[] = {
  ROW("mm_init", "uint32 a, uint32 b, uint32 out, uint32 transpose = 0", full_init,
      "Configures the engines, and prepares matrix products.",
      .produces = CONFIGURED ", " READY("MATMUL"))
  ROW("mm_init_short", "uint32 a, uint32 b, uint32 transpose = 0", short_init,
      "Prepares matrix products, which transpose the second tile if asked here.",
      .after = "mm_init", .produces = READY("MATMUL"))
  ROW("matmul_tiles", TWO, tiles, "Adds a matrix product onto a slot: y += a @ b.",
      FROM_TWO("mm_init_short"))
  ROW("mm_block_init", "uint32 a, uint32 b, uint32 out, uint32 transpose" BLOCK, full_init,
      "Configures the engines, and prepares matmul_block for blocks of this shape.", .variant = true,
      .produces = CONFIGURED ", " READY("MATMUL_BLOCK"))
  ROW("mm_block_init_short", "uint32 a, uint32 b, uint32 transpose" BLOCK, short_init,
      "Prepares matmul_block for blocks of this shape.", .variant = true, .after = "mm_block_init",
      .produces = READY("MATMUL_BLOCK"))
  ROW("matmul_block", TWO BLOCK, block,
      "Does one step of a matrix product for rt by ct slots; kt is the width of a's rows.",
      FROM_TWO("mm_block_init_short"))
  ROW("llk_unpack_AB_matmul", "uint32 a, uint32 b, uint32 tile_a, uint32 tile_b", unpack_only,
      "Unpacks two tiles for matmul_tiles_math.", .after = "mm_init_short",
      .needs = "CB[a]: HAS_DATA, CB[b]: HAS_DATA")
  ROW("matmul_tiles_math", "uint32 idst", math_only,
      "Does as matmul_tiles does, with two tiles that are already unpacked.",
      .after = "mm_init_short", FILLS)
};
/* clang-format on */
SIM_GROUP(metal_matmul) { SIM_ADD_ROWS(SIM_FOR_METAL, rows); }
