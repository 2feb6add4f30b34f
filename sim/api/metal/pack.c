/* Metal's packs, and its conversions between rows and tiles. */
#include "sim/api/metal/compute.h"
#include "sim/chip/fault.h"
#include "sim/compute/row_blocks.h"

static sim_step pack_tile(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(sim_pack_begin(kernel, words[1]));
  return sim_pack(kernel, words[0], words[1]);
}

static sim_step pack_tile_at(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(sim_pack_begin(kernel, words[1]));
  return sim_pack_at(kernel, words[0], words[1], words[2]);
}

static sim_step pack_tile_block(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(sim_pack_begin(kernel, words[1]));
  for (uint32_t i = 0; i < words[2]; i++) SIM_TRY(sim_pack(kernel, words[0] + i, words[1]));
  return SIM_OK;
}

static sim_step convert_init(sim_kernel *kernel, uint32_t *words) {
  sim_family family = kernel->primitive->variant;
  SIM_TRY(sim_cb_check(kernel, words[0]));
  sim_init(kernel, (sim_operation){family, .width = family == SIM_TILIZE ? words[1] : 0});
  return SIM_OK;
}

static sim_step convert_uninit(sim_kernel *kernel, uint32_t *words) {
  (void)words;
  const sim_compute *compute = sim_compute_of(kernel);
  sim_family family = kernel->primitive->variant;
  if (sim_checks(kernel, SIM_PEDANTIC) && !sim_repairs_quietly(compute))
    sim_warn(kernel, TANTO_CONTRACT, "%s() is deprecated: %s", kernel->primitive->name,
             kernel->primitive->deprecation);
  sim_note_uninit(kernel, compute->inits.dirty.operation.family == family);
  sim_uninit_unpack(kernel, family);
  return SIM_OK;
}

static sim_step tilize_uninit_with_format(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(sim_reconfigure(kernel, SIM_SRC_A, words[1]));
  return convert_uninit(kernel, words);
}

static sim_step tilize_block(sim_kernel *kernel, uint32_t *words) {
  return sim_block_tilize(kernel, words[0], words[1], words[2], words[3], words[4]);
}

static sim_step tilize_tile(sim_kernel *kernel, uint32_t *words) {
  return sim_tilize_to_slot(kernel, (sim_input){words[0], words[2]}, words[1], words[3]);
}

static sim_step untilize_block(sim_kernel *kernel, uint32_t *words) {
  return sim_block_untilize(kernel, words[0], words[1], words[2]);
}

/* Words: the widths of a block and of its rows, and how many rows and columns of a tile are kept.
   Where those are 0, all are. */
static sim_step set_untilizing(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(sim_dst_check_size(kernel, words[0]));
  sim_init_pack_mode(kernel,
                     (sim_pack_mode){words[0], words[1], words[2] ? words[2] : SIM_TILE_SIDE,
                                     words[3] ? words[3] : SIM_TILE_SIDE});
  return SIM_OK;
}

/* It configures the packer afresh. */
static sim_step init_packer(sim_kernel *kernel, uint32_t out, uint32_t *mode) {
  SIM_TRY(sim_reconfigure(kernel, SIM_PACKER, out));
  sim_compute_of(kernel)->inits.pack = (sim_packer){0};
  return set_untilizing(kernel, mode);
}

static sim_step pack_untilize_dest_init(sim_kernel *kernel, uint32_t *words) {
  sim_begin_init(kernel);
  return init_packer(kernel, words[2], (uint32_t[]){words[0], words[1], words[3], words[4]});
}

static sim_step pack_untilize_init(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(sim_cb_check(kernel, words[2]));
  sim_init(kernel, (sim_operation){SIM_COPY});
  return init_packer(kernel, words[3], (uint32_t[]){words[0], words[1], 0, 0});
}

static sim_step pack_untilize_block(sim_kernel *kernel, uint32_t *words) {
  sim_row_block block = {words[0], words[1], words[3], words[5], SIM_TILE_SIDE, SIM_TILE_SIDE};
  return sim_block_pack_untilize(kernel, words[2], words[4], block);
}

static sim_step pack_untilize_dest(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(sim_pack_begin(kernel, words[2]));
  sim_row_block block = {words[0], words[1], words[3], words[4], words[6], words[7]};
  return sim_pack_rows(kernel, words[5], words[2], block);
}

/* Deprecated, but the documented sequence of calls needs it, so `pedantic` does not warn. */
static sim_step pack_untilize_uninit(sim_kernel *kernel, uint32_t *words) {
  (void)words;
  sim_note_uninit(kernel, sim_compute_of(kernel)->inits.pack.mode.block_tiles > 0);
  sim_init_pack_mode(kernel, (sim_pack_mode){0});
  return SIM_OK;
}

static sim_step pack_rows_init(sim_kernel *kernel, uint32_t *words) {
  enum { MOST_ROWS = SIM_TILE_SIZE / SIM_FACE_SIDE };
  if (words[0] - 1 >= MOST_ROWS)
    return sim_fail(kernel, TANTO_BAD_ARGUMENT, "a slot has 1 to %d rows of 16 to pack, not %u",
                    MOST_ROWS, words[0]);
  sim_begin_init(kernel);
  sim_init_pack_mode(kernel, (sim_pack_mode){.face_rows = words[0]});
  return SIM_OK;
}

static sim_step pack_rows(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(sim_pack_begin(kernel, words[1]));
  return sim_pack_face_rows(kernel, words[0], words[1], words[2]);
}

static sim_step pack_rows_uninit(sim_kernel *kernel, uint32_t *words) {
  (void)words;
  sim_note_uninit(kernel, sim_compute_of(kernel)->inits.pack.mode.face_rows > 0);
  sim_init_pack_mode(kernel, (sim_pack_mode){0});
  return SIM_OK;
}

/* clang-format off */
#define WRITES .produces = "CB[out]: WRITTEN"
#define FROM_DST(init) .after = init, .needs = "DST[idst]: WAITED, CB[out]: RESERVED", WRITES
#define THROUGH_DST(init) \
  .after = init, .needs = "DST[all]: RELEASED, CB[in]: HAS_DATA, CB[out]: RESERVED", WRITES
#define WIDTHS "uint32 block_ct, uint32 full_ct, "
#define UNINIT(name, signature, run, effect, family, init, state) \
  ROW(name, signature, run, effect, .variant = (family), .after = init, .undoes = true, \
      .produces = "SFPU: " state "_UNINITIALIZED", \
      .deprecation = "TT-Metalium means to remove it, but has no replacement yet")
#define ENDS_TILIZE(name, signature, run, effect) \
  UNINIT(name, signature, run, effect, SIM_TILIZE, "tilize_init", "TILIZE")

static const sim_primitive rows[] = {
  ROW("pack_tile", "uint32 idst, uint32 out", pack_tile,
      "Writes DST slot `idst` to the next reserved tile of buffer `out`. After a push, the next tile is "
      "the first one again.", FROM_DST(STARTUP))
  ROW("pack_tile_at", "uint32 idst, uint32 out, uint32 index", pack_tile_at,
      "Writes DST slot `idst` to reserved tile number `index` of buffer `out`. In C++ this call is "
      "pack_tile<true>.", FROM_DST(STARTUP))
  ROW("pack_tile_block", "uint32 idst, uint32 out, uint32 count", pack_tile_block,
      "Does the same as `pack_tile` for `count` slots, from slot `idst` on.", FROM_DST(STARTUP))
  ROW("pack_rows_init", "uint32 rows", pack_rows_init,
      "Prepares `pack_rows` to write `rows` rows of 16 elements, where `rows` is 1 to 64.",
      .after = STARTUP, .produces = READY("PACK_ROWS"))
  ROW("pack_rows", "uint32 idst, uint32 out, uint32 index = 0", pack_rows,
      "Writes the first rows of DST slot `idst`, in the order of its faces, to page `index` of buffer "
      "`out`. The init sets the number of rows.",
      FROM_DST("pack_rows_init"))
  ROW("pack_rows_uninit", "", pack_rows_uninit, "Makes the packer pack whole tiles again.",
      .after = "pack_rows_init", .undoes = true, .produces = "SFPU: PACK_ROWS_UNINITIALIZED")
  ROW("tilize_init", "uint32 in, uint32 block, uint32 out", convert_init,
      "Prepares tilizing rows that are `block` tiles wide.", .variant = SIM_TILIZE,
      .after = STARTUP, .produces = READY("TILIZE"))
  ROW("tilize_block", "uint32 in, uint32 block, uint32 out, uint32 in_index = 0, uint32 out_index = 0",
      tilize_block,
      "Converts 32 rows of `block` * 32 elements in buffer `in` to `block` tiles in buffer `out`: tile "
      "= row_major.", THROUGH_DST("tilize_init"))
  ROW("tilize_tile", "uint32 in, uint32 block, uint32 tile, uint32 idst", tilize_tile,
      "Gathers tile number `tile` from 32 rows of `block` * 32 elements in buffer `in`, into DST slot "
      "`idst`.", .after = "tilize_init",
      .needs = "DST[idst]: ACQUIRED, CB[in]: HAS_DATA", .produces = "DST[idst]: HAS_DATA")
  ENDS_TILIZE("tilize_uninit", "uint32 in, uint32 out", convert_uninit,
              "Takes the unpacker out of its tilizing mode.")
  ENDS_TILIZE("tilize_uninit_no_pack", "uint32 in", convert_uninit,
              "Does the same as `tilize_uninit`, but leaves the packer unchanged.")
  ENDS_TILIZE("tilize_uninit_with_dt", "uint32 old, uint32 in, uint32 out", tilize_uninit_with_format,
              "Does the same as `tilize_uninit`, and sets source A to the format of `in`.")
  ROW("untilize_init", "uint32 in", convert_init, "Prepares untilizing on the unpacker.",
      .variant = SIM_UNTILIZE, .after = STARTUP, .produces = READY("UNTILIZE"))
  ROW("untilize_block", "uint32 in, uint32 block, uint32 out", untilize_block,
      "Converts `block` tiles in buffer `in` to 32 rows of `block` * 32 elements in buffer `out`, on "
      "the unpacker.", THROUGH_DST("untilize_init"))
  UNINIT("untilize_uninit", "uint32 in", convert_uninit,
         "Takes the unpacker out of its untilizing mode.", SIM_UNTILIZE, "untilize_init", "UNTILIZE")
  ROW("pack_untilize_init", WIDTHS "uint32 in, uint32 out", pack_untilize_init,
      "Prepares `pack_untilize_block` for blocks of `block_ct` tiles, in rows that are `full_ct` tiles "
      "wide.", .after = STARTUP,
      .produces = READY("PACK_UNTILIZE"))
  ROW("pack_untilize_block", WIDTHS "uint32 in, uint32 block_rt, uint32 out, uint32 block_c_index",
      pack_untilize_block, 
      "Converts `block_ct` tiles in buffer `in` to block number `block_c_index` of 32 rows in buffer "
      "`out`, on the packer. It does so `block_rt` times, to the same place.",
      THROUGH_DST("pack_untilize_init"))
  ROW("pack_untilize_dest_init", WIDTHS "uint32 out, uint32 rows = 0, uint32 columns = 0",
      pack_untilize_dest_init,
      "Prepares `pack_untilize_dest` to write `rows` rows and `columns` columns of each slot, where 0 "
      "means all 32.",
      .after = "pack_untilize_init",
      .produces = READY("PACK_UNTILIZE_DEST"))
  ROW("pack_untilize_dest",
      WIDTHS "uint32 out, uint32 block_rt, uint32 block_c_index, uint32 idst, uint32 rows, uint32 columns",
      pack_untilize_dest,
      "Writes DST slots from `idst` on, `block_ct` across and `block_rt` down, to buffer `out` as block "
      "number `block_c_index` of rows that are `full_ct` tiles wide: row_major = tile.",
      FROM_DST("pack_untilize_dest_init"))
  UNINIT("pack_untilize_uninit", "uint32 out", pack_untilize_uninit,
         "Takes the packer out of its untilizing mode.", 0, "pack_untilize_init", "PACK_UNTILIZE")
};

static const sim_primitive internal_rows[] = {
  ROW("llk_pack_untilize_init", WIDTHS "uint32 rows, uint32 columns", set_untilizing,
      "Does the same as pack_untilize_dest_init, without configuring the packer.")
};
/* clang-format on */
SIM_GROUP(metal_pack) {
  SIM_ADD_ROWS(SIM_FOR_METAL, rows);
  SIM_ADD_ROWS(SIM_FOR_HEADERS, internal_rows);
}
