#include "sim/compute/packer.h"

#include <string.h>

#include "sim/chip/fault.h"
#include "sim/engine/tilize.h"

static sim_packer *packer_of(const sim_kernel *kernel) {
  return &sim_compute_of(kernel)->inits.pack;
}

sim_step sim_pack_begin(sim_kernel *kernel, uint32_t cb) {
  SIM_TRY(sim_cb_check(kernel, cb));
  return sim_cb_await_reserves(kernel);
}

bool sim_packs_plainly(const sim_kernel *kernel) {
  const sim_packer *pack = packer_of(kernel);
  return pack->mask == SIM_WHOLE && !pack->relu && !pack->accumulates;
}

sim_step sim_expect_no_mask(sim_kernel *kernel, const sim_tile *tile) {
  const sim_packer *pack = packer_of(kernel);
  if (pack->mask == SIM_WHOLE || pack->mask_is_meant) return SIM_OK;
  if (tile) {
    sim_tile masked = *tile;
    sim_tile_mask(&masked, pack->mask);
    if (memcmp(masked.words, tile->words, sizeof masked.words) == 0) return SIM_OK;
  }
  SIM_TRY(sim_report_state(kernel, SIM_REPAIR_PACK_MASK,
                           "the packer would zero most of this tile, through the mask that was set",
                           pack->mask_origin, "reduce_uninit()"));
  sim_init_pack_mask(kernel, SIM_WHOLE, false);
  return SIM_OK;
}

/* Between part of a tile and its rows in L1. */
static void move_rows(uint8_t *l1, sim_operand out, uint8_t *tile, uint32_t rows, uint32_t columns,
                      bool to_l1) {
  size_t size = sim_element_bytes(out.format);
  if (to_l1 && rows == SIM_TILE_SIDE && columns == SIM_TILE_SIDE) {
    sim_untilize(l1 + out.address, out.pitch, tile, 1, (uint32_t)size);
    return;
  }
  for (uint32_t row = 0; row < rows; row++) {
    for (uint32_t column = 0; column < columns; column += SIM_FACE_SIDE) {
      uint8_t *in_l1 = l1 + out.address + row * out.pitch + column * size;
      uint8_t *in_tile = tile + sim_tile_offset(row, column) * size;
      memcpy(to_l1 ? in_l1 : in_tile, to_l1 ? in_tile : in_l1,
             sim_min(columns - column, SIM_FACE_SIDE) * size);
    }
  }
}

void sim_packer_write(const sim_kernel *kernel, sim_operand out, sim_slot from, uint32_t rows,
                      uint32_t columns) {
  const sim_packer *pack = packer_of(kernel);
  uint8_t *l1 = kernel->core->l1;
  sim_tile staged;
  void *stored = out.pitch ? (void *)&staged : l1 + out.address;
  if (out.pitch && pack->accumulates)
    move_rows(l1, out, memset(stored, 0, sizeof staged), rows, columns, false);
  sim_pack_step step = {
      {from.tile, from.format}, sim_dst_precision(kernel), out.format, pack->mask, pack->relu,
      pack->accumulates};
  sim_engine_of(kernel)->pack(stored, &step);
  if (out.pitch) move_rows(l1, out, stored, rows, columns, true);
}

static sim_step pack_slot(sim_kernel *kernel, uint32_t slot, uint32_t cb, sim_operand out,
                          uint32_t rows, uint32_t columns) {
  const sim_packer *pack = packer_of(kernel);
  sim_slot from;
  SIM_TRY(sim_dst_take(kernel, slot, cb, &from));
  if (!from.reduced) SIM_TRY(sim_expect_no_mask(kernel, from.tile));
  if (sim_checks(kernel, SIM_PEDANTIC) && !from.empty &&
      sim_is_integer(from.format) != sim_is_integer(out.format))
    sim_warn(kernel, TANTO_FORMAT_MISMATCH,
             "on silicon a pack does not convert between floats and integers: typecast slot %u to "
             "%s first",
             slot, sim_format_names[out.format]);
  if (from.empty) from.format = sim_held_format(out.format);
  SIM_OBSERVE(kernel, SIM_EVENT_ENGINE,
              .engine = {SIM_OP_PACK, .out = out, .slot = slot, .part = pack->mask,
                         .accumulates = pack->accumulates, .rows = rows % SIM_TILE_SIDE,
                         .columns = columns % SIM_TILE_SIDE});
  kernel->counts.tiles[SIM_UNIT_PACK]++;
  sim_packer_write(kernel, out, from, rows, columns);
  return SIM_OK;
}

sim_step sim_pack_at(sim_kernel *kernel, uint32_t slot, uint32_t cb, uint32_t index) {
  sim_operand out;
  SIM_TRY(sim_expect_pack(kernel, 0, 0));
  SIM_TRY(sim_expect_format(kernel, SIM_PACKER, cb));
  SIM_TRY(sim_reach_back(kernel, cb, (uint64_t)index * sim_tile_stride(kernel, cb),
                         sim_tile_bytes(kernel->core->cbs[cb].config->format), &out));
  return pack_slot(kernel, slot, cb, out, SIM_TILE_SIDE, SIM_TILE_SIDE);
}

sim_step sim_pack(sim_kernel *kernel, uint32_t slot, uint32_t cb) {
  return sim_pack_at(kernel, slot, cb, kernel->ports.of[cb].packed++);
}

static sim_step check_block(sim_kernel *kernel, sim_row_block block) {
  enum { MOST_TILES = 1 << 16 }; /* far beyond L1, and keeps the arithmetic in range */
  if (block.rows - 1 >= SIM_TILE_SIDE || block.columns - 1 >= SIM_TILE_SIDE)
    return sim_fail(kernel, TANTO_BAD_ARGUMENT, "a tile has no part of %u rows and %u columns",
                    block.rows, block.columns);
  if (block.block_tiles == 0 || block.tile_rows == 0)
    return sim_fail(kernel, TANTO_BAD_ARGUMENT, "a block to untilize needs at least one tile");
  if (block.row_tiles > MOST_TILES || block.tile_rows > MOST_TILES)
    return sim_fail(kernel, TANTO_OUT_OF_BOUNDS, "%u rows of %u tiles cannot fit L1",
                    block.tile_rows, block.row_tiles);
  if (((uint64_t)block.column + 1) * block.block_tiles > block.row_tiles)
    return sim_fail(kernel, TANTO_OUT_OF_BOUNDS,
                    "block %u, of %u tiles each, lies outside a row of %u tiles", block.column,
                    block.block_tiles, block.row_tiles);
  return SIM_OK;
}

sim_step sim_reach_rows(sim_kernel *kernel, uint32_t cb, sim_row_block block, sim_operand *out) {
  SIM_TRY(check_block(kernel, block));
  SIM_TRY(sim_check_rows(kernel, cb));
  SIM_TRY(sim_expect_pack(kernel, block.block_tiles, block.row_tiles));
  SIM_TRY(sim_expect_format(kernel, SIM_PACKER, cb));
  uint64_t run = (uint64_t)block.columns * sim_element_bytes(kernel->core->cbs[cb].config->format);
  uint64_t pitch = run * block.row_tiles, width = run * block.block_tiles;
  uint64_t rows = (uint64_t)block.rows * block.tile_rows;
  SIM_TRY(sim_reach_back(kernel, cb, width * block.column, (rows - 1) * pitch + width, out));
  out->pitch = (uint32_t)pitch;
  return SIM_OK;
}

sim_step sim_pack_rows(sim_kernel *kernel, uint32_t first_slot, uint32_t cb, sim_row_block block) {
  sim_operand first;
  SIM_TRY(sim_dst_check_size(kernel, first_slot + (uint64_t)block.block_tiles * block.tile_rows));
  SIM_TRY(sim_reach_rows(kernel, cb, block, &first));
  uint32_t run = block.columns * sim_element_bytes(first.format);
  for (uint32_t i = 0; i < block.block_tiles * block.tile_rows; i++) {
    sim_operand out = first;
    out.address += i / block.block_tiles * block.rows * first.pitch + i % block.block_tiles * run;
    SIM_TRY(pack_slot(kernel, first_slot + i, cb, out, block.rows, block.columns));
  }
  return SIM_OK;
}
