#include "sim/compute/packer.h"

#include <string.h>

#include "sim/chip/fault.h"
#include "sim/engine/ieee/convert.h"
#include "sim/engine/small_tile.h"

static sim_packer *packer_of(const sim_kernel *kernel) {
  return &sim_compute_of(kernel)->inits.pack;
}

sim_step sim_pack_begin(sim_kernel *kernel, uint32_t cb) {
  SIM_TRY(sim_cb_check(kernel, cb));
  return sim_cb_await_reserves(kernel);
}

bool sim_packs_plainly(const sim_kernel *kernel) {
  const sim_packer *pack = packer_of(kernel);
  return pack->mask == SIM_WHOLE && !pack->relu.mode && !pack->accumulates;
}

static bool loses_data(const sim_tile *tile, sim_part mask) {
  sim_tile masked = *tile;
  sim_tile_mask(&masked, mask);
  return memcmp(masked.words, tile->words, sizeof masked.words) != 0;
}

/* A mask that a kernel sets by itself is taken to be for the first buffer that it then packs to. */
static void note_masked_buffer(sim_kernel *kernel, uint32_t cb, sim_slot from) {
  sim_packer *pack = packer_of(kernel);
  if (pack->masked == 0) pack->masked = UINT64_C(1) << cb;
  if (pack->masked >> cb & 1 || from.reduced || !loses_data(from.tile, pack->mask)) return;
  sim_warn(kernel, TANTO_MISSING_INIT,
           "the packer zeroes most of this tile, through the mask that line %u set for %s: call "
           "reduce_uninit() first, or set the mask again if it is meant",
           sim_locate(kernel, pack->mask_origin.site).line,
           sim_cb_label(kernel, (uint32_t)__builtin_ctzll(pack->masked)).text);
}

sim_step sim_expect_no_mask(sim_kernel *kernel, const sim_tile *tile) {
  const sim_packer *pack = packer_of(kernel);
  if (pack->mask == SIM_WHOLE || pack->mask_is_meant) return SIM_OK;
  if (tile && !loses_data(tile, pack->mask)) return SIM_OK;
  SIM_TRY(sim_report_state(kernel, SIM_REPAIR_PACK_MASK,
                           "the packer would zero most of this tile, through the mask that was set",
                           pack->mask_origin, "reduce_uninit()"));
  sim_init_pack_mask(kernel, SIM_WHOLE, false);
  return SIM_OK;
}

sim_step sim_set_pack_relu(sim_kernel *kernel, uint32_t mode, uint32_t threshold) {
  if (mode > SIM_CLAMP_TO)
    return sim_fail(kernel, TANTO_BAD_ARGUMENT, "the packer has no ReLU mode %u", mode);
  if (mode > SIM_ZERO_RELU && threshold > INT16_MAX)
    return sim_fail(kernel, TANTO_BAD_ARGUMENT,
                    "0x%X is not the bits of a 16-bit float without a sign, as the packer's ReLU "
                    "needs for its threshold",
                    threshold);
  uint16_t bits = (uint16_t)threshold;
  sim_relu *relu = &packer_of(kernel)->relu;
  relu->mode = mode;
  bool is_half = sim_dst_precision(kernel) == TANTO_FLOAT16;
  sim_to_floats(&relu->threshold, &bits, is_half ? TANTO_FLOAT16 : TANTO_BFLOAT16, 1);
  return SIM_OK;
}

/* The chip's packer reads sign and magnitude. From a 32-bit DST it saturates. */
static void to_chip_bytes(const sim_kernel *kernel, sim_tile *to, const sim_tile *from,
                          tanto_data_format format) {
  uint32_t sign = sim_sign_bit(kernel), highest = (uint32_t)sim_highest(format);
  for (size_t i = 0; i < SIM_TILE_SIZE; i++) {
    uint32_t magnitude = from->words[i] & (sign - 1);
    magnitude =
        kernel->config->fp32_dst ? (uint32_t)sim_min(magnitude, highest) : magnitude & highest;
    if (!(from->words[i] & sign)) to->words[i] = magnitude;
    else to->words[i] = sim_is_signed(format) ? magnitude | ~highest : 0;
  }
}

/* Writes to L1 the part of a whole tile that the operand covers, as rows or as faces. */
static void scatter(const sim_kernel *kernel, sim_operand to, sim_tile *from) {
  if (to.pitch) {
    sim_move_rows(kernel->core->l1, to, (uint8_t *)from, true);
    return;
  }
  sim_tile faces;
  sim_tile_shrink(&faces, from, to.format, to.shape);
  memcpy(kernel->core->l1 + to.address, &faces, to.bytes);
}

void sim_packer_write(const sim_kernel *kernel, sim_operand out, sim_slot from) {
  const sim_packer *pack = packer_of(kernel);
  bool as_chip = !sim_compute_of(kernel)->in_tanto;
  sim_tile bytes, staged;
  if (as_chip && sim_element_bytes(out.format) == 1 && sim_is_integer(from.format)) {
    to_chip_bytes(kernel, &bytes, from.tile, out.format);
    from.tile = &bytes;
  }
  bool in_place = !out.pitch && out.bytes == sim_tile_bytes(out.format);
  if (!in_place && pack->accumulates) sim_gather(kernel, out, &staged);
  sim_pack_step step = {{from.tile, from.format},
                        sim_dst_precision(kernel),
                        out.format,
                        pack->mask,
                        pack->relu,
                        pack->accumulates,
                        as_chip,
                        kernel->config->pack_precise};
  sim_engine_of(kernel)->pack(in_place ? kernel->core->l1 + out.address : (void *)&staged, &step);
  if (!in_place) scatter(kernel, out, &staged);
}

/* The chip cannot accumulate onto a narrow format, so silicon numerics have no result to give. */
static sim_step check_accumulation(sim_kernel *kernel, tanto_data_format format) {
  if (!packer_of(kernel)->accumulates ||
      sim_element_bytes(format) >= (sim_is_integer(format) ? 4 : 2))
    return SIM_OK;
  return sim_report(
      kernel, sim_engine_of(kernel)->is_silicon ? SIM_FINDING : SIM_WARNING, TANTO_FORMAT_MISMATCH,
      "on silicon a pack cannot add onto %s: accumulate in a buffer of bfloat16 or of 32 "
      "bits, or call pack_reconfig_l1_acc(0) first",
      sim_format_names[format]);
}

/* DST keeps a uint16 in another place than it keeps the other integers. */
static sim_step check_integer_width(sim_kernel *kernel, sim_slot from, tanto_data_format format) {
  if (from.bits == 0 || (from.bits == 16) == (format == TANTO_UINT16) ||
      sim_compute_of(kernel)->in_tanto)
    return SIM_OK;
  return sim_find(kernel, TANTO_FORMAT_MISMATCH,
                  "a pack does not convert %u-bit integers to %s: typecast them first", from.bits,
                  sim_format_names[format]);
}

/* Tanto's packs convert values. The chip's packs reinterpret the bits as the configured format. */
sim_step sim_check_packing(sim_kernel *kernel, sim_slot *from, tanto_data_format format) {
  SIM_TRY(check_accumulation(kernel, format));
  if (sim_is_integer(from->format) == sim_is_integer(format))
    return sim_is_integer(format) ? check_integer_width(kernel, *from, format) : SIM_OK;
  const char *held = sim_is_integer(format) ? "floats" : "integers",
             *name = sim_format_names[format];
  if (sim_compute_of(kernel)->in_tanto) {
    if (sim_checks(kernel, SIM_PEDANTIC))
      sim_warn(
          kernel, TANTO_FORMAT_MISMATCH,
          "on silicon a pack does not convert between floats and integers: typecast to %s first",
          name);
    return SIM_OK;
  }
  if (from->tile && sim_tile_is_all(from->tile, 0)) return SIM_OK;
  if (!kernel->config->fp32_dst || (sim_is_integer(format) && sim_element_bytes(format) < 4))
    return sim_find(kernel, TANTO_FORMAT_MISMATCH,
                    "a pack does not convert %s to %s: typecast them first", held, name);
  sim_warn(kernel, TANTO_FORMAT_MISMATCH,
           "a pack does not convert %s to %s, but takes their bits: typecast them to keep their "
           "values",
           held, name);
  from->format = sim_held_format(format);
  return SIM_OK;
}

static sim_step pack_slot(sim_kernel *kernel, uint32_t slot, uint32_t cb, sim_operand out) {
  const sim_packer *pack = packer_of(kernel);
  sim_slot from;
  SIM_TRY(sim_dst_take(kernel, slot, cb, &from));
  if (!from.reduced) SIM_TRY(sim_expect_no_mask(kernel, from.tile));
  if (pack->mask_is_meant) note_masked_buffer(kernel, cb, from);
  if (from.empty) from.format = sim_held_format(out.format);
  SIM_TRY(sim_check_packing(kernel, &from, out.format));
  SIM_OBSERVE(kernel, SIM_EVENT_ENGINE,
              .engine = {SIM_OP_PACK, .out = out, .slot = slot, .part = pack->mask,
                         .accumulates = pack->accumulates});
  kernel->counts.tiles[SIM_UNIT_PACK]++;
  sim_packer_write(kernel, out, from);
  return SIM_OK;
}

static sim_step pack_at(sim_kernel *kernel, uint32_t slot, uint32_t cb, uint32_t index,
                        sim_operand out) {
  SIM_TRY(sim_expect_format(kernel, SIM_PACKER, cb));
  SIM_TRY(
      sim_reach_back(kernel, cb, (uint64_t)index * sim_tile_stride(kernel, cb), out.bytes, &out));
  return pack_slot(kernel, slot, cb, out);
}

sim_step sim_pack_at(sim_kernel *kernel, uint32_t slot, uint32_t cb, uint32_t index) {
  SIM_TRY(sim_expect_pack(kernel, (sim_pack_mode){0}));
  return pack_at(kernel, slot, cb, index, sim_tile_of(kernel, cb));
}

sim_step sim_pack(sim_kernel *kernel, uint32_t slot, uint32_t cb) {
  return sim_pack_at(kernel, slot, cb, kernel->ports.of[cb].packed++);
}

sim_step sim_pack_face_rows(sim_kernel *kernel, uint32_t slot, uint32_t cb, uint32_t index) {
  uint32_t rows = packer_of(kernel)->mode.face_rows;
  if (rows == 0)
    return sim_fail(
        kernel, TANTO_MISSING_INIT,
        "the packer has not been told how many rows to pack: call pack_rows_init() first");
  SIM_TRY(sim_expect_configured(kernel));
  SIM_TRY(sim_check_rows(kernel, cb));
  sim_operand out =
      sim_rows_of(kernel->core->cbs[cb].config->format, SIM_TILE_SIDE, SIM_TILE_SIDE, 0);
  out.bytes = (uint16_t)sim_bytes_of(out.format, (uint64_t)rows * SIM_FACE_SIDE);
  return pack_at(kernel, slot, cb, index, out);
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

sim_step sim_reach_rows(sim_kernel *kernel, uint32_t cb, sim_row_block block, uint32_t tile_row,
                        sim_operand *out) {
  SIM_TRY(check_block(kernel, block));
  SIM_TRY(sim_check_rows(kernel, cb));
  SIM_TRY(sim_expect_pack(
      kernel, (sim_pack_mode){block.block_tiles, block.row_tiles, block.rows, block.columns}));
  SIM_TRY(sim_expect_format(kernel, SIM_PACKER, cb));
  tanto_data_format format = kernel->core->cbs[cb].config->format;
  uint64_t run = (uint64_t)block.columns * sim_element_bytes(format);
  uint64_t pitch = run * block.row_tiles, width = run * block.block_tiles;
  uint64_t above = (uint64_t)tile_row * block.row_tiles * sim_tile_stride(kernel, cb);
  *out = sim_rows_of(format, block.rows, block.columns, pitch);
  return sim_reach_back(kernel, cb, above + width * block.column, (block.rows - 1) * pitch + width,
                        out);
}

sim_step sim_pack_rows(sim_kernel *kernel, uint32_t first_slot, uint32_t cb, sim_row_block block) {
  SIM_TRY(check_block(kernel, block));
  SIM_TRY(sim_dst_check_size(kernel, first_slot + (uint64_t)block.block_tiles * block.tile_rows));
  for (uint32_t row = 0, slot = first_slot; row < block.tile_rows; row++) {
    sim_operand out;
    SIM_TRY(sim_reach_rows(kernel, cb, block, row, &out));
    for (uint32_t i = 0; i < block.block_tiles; i++, out.address += out.bytes / block.rows)
      SIM_TRY(pack_slot(kernel, slot++, cb, out));
  }
  return SIM_OK;
}
