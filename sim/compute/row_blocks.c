#include "sim/compute/row_blocks.h"

#include "sim/chip/fault.h"
#include "sim/engine/tilize.h"

/* One side of a block: rows if it has a pitch, else tiles. */
typedef struct side {
  sim_operand first;
  uint32_t step; /* from tile to tile */
} side;

static uint32_t run_bytes(tanto_data_format format) {
  return SIM_TILE_SIDE * sim_element_bytes(format);
}

static tanto_data_format format_of(const sim_kernel *kernel, uint32_t cb) {
  return kernel->core->cbs[cb].config->format;
}

static void load(const sim_kernel *kernel, sim_tile *to, sim_operand from) {
  sim_source source = sim_source_of(kernel, from);
  sim_tile gathered;
  if (from.pitch) {
    sim_tilize((uint8_t *)&gathered, source.data, from.pitch, 1, sim_element_bytes(from.format));
    source.data = &gathered;
  }
  sim_engine_of(kernel)->unpack((sim_target){to, sim_dst_precision(kernel)}, source);
}

/* Whether the way through DST and the packer would keep every bit. */
static bool is_plain_move(const sim_kernel *kernel, side in, side out) {
  tanto_data_format format = in.first.format;
  return format == out.first.format && sim_packs_plainly(kernel) &&
         sim_formats[format].fraction_bits <=
             sim_formats[sim_dst_precision(kernel)].fraction_bits &&
         (in.first.pitch ? out.step : in.step) == sim_tile_bytes(format);
}

static sim_step move(sim_kernel *kernel, sim_engine_op op, side in, side out, uint32_t tiles) {
  SIM_TRY(sim_expect_no_mask(kernel, NULL));
  sim_note_lossy(kernel, in.first.format, op != SIM_OP_UNTILIZE);
  SIM_OBSERVE(kernel, SIM_EVENT_ENGINE, .engine = {op, in.first, .out = out.first, .tiles = tiles});
  kernel->counts.tiles[SIM_UNIT_UNPACK] += tiles;
  kernel->counts.tiles[SIM_UNIT_FPU] += tiles;
  kernel->counts.tiles[SIM_UNIT_PACK] += tiles;

  if (is_plain_move(kernel, in, out)) {
    uint8_t *to = kernel->core->l1 + out.first.address, *from = kernel->core->l1 + in.first.address;
    uint32_t size = sim_element_bytes(in.first.format);
    if (op == SIM_OP_TILIZE) sim_tilize(to, from, in.first.pitch, tiles, size);
    else sim_untilize(to, out.first.pitch, from, tiles, size);
    return SIM_OK;
  }
  for (uint32_t i = 0; i < tiles; i++, in.first.address += in.step, out.first.address += out.step) {
    sim_tile tile;
    load(kernel, &tile, in.first);
    sim_packer_write(kernel, out.first, (sim_slot){&tile, sim_held_format(in.first.format)},
                     SIM_TILE_SIDE, SIM_TILE_SIDE);
  }
  return SIM_OK;
}

static sim_step expect_input(sim_kernel *kernel, sim_operation operation, uint32_t cb) {
  SIM_TRY(sim_cb_check(kernel, cb));
  SIM_TRY(sim_expect_operation(kernel, operation));
  SIM_TRY(sim_expect_format(kernel, SIM_SRC_A, cb));
  return sim_dst_check_width(kernel, format_of(kernel, cb));
}

static sim_step reach_row_input(sim_kernel *kernel, sim_input from, uint32_t width, uint32_t tiles,
                                side *in) {
  SIM_TRY(expect_input(kernel, (sim_operation){SIM_TILIZE, .width = width}, from.cb));
  SIM_TRY(sim_check_rows(kernel, from.cb));
  in->step = run_bytes(format_of(kernel, from.cb));
  uint64_t pitch = (uint64_t)width * in->step, column = from.tile % width;
  uint64_t offset = ((from.tile - column) * SIM_TILE_SIDE + column) * in->step;
  SIM_TRY(sim_reach_front(kernel, from.cb, offset,
                          (SIM_TILE_SIDE - 1) * pitch + (uint64_t)tiles * in->step, &in->first));
  in->first.pitch = (uint32_t)pitch;
  return SIM_OK;
}

static uint64_t tiles_bytes(const sim_kernel *kernel, uint32_t cb, uint64_t tiles) {
  return (tiles - 1) * sim_tile_stride(kernel, cb) + sim_tile_bytes(format_of(kernel, cb));
}

static sim_step reach_tile_input(sim_kernel *kernel, sim_family family, uint32_t cb, uint64_t tiles,
                                 side *in) {
  SIM_TRY(expect_input(kernel, (sim_operation){family}, cb));
  in->step = sim_tile_stride(kernel, cb);
  return sim_reach_front(kernel, cb, 0, tiles_bytes(kernel, cb, tiles), &in->first);
}

static sim_step expect_plain_output(sim_kernel *kernel, uint32_t cb) {
  SIM_TRY(sim_dst_check_free(kernel, 1));
  SIM_TRY(sim_expect_pack(kernel, 0, 0));
  return sim_expect_format(kernel, SIM_PACKER, cb);
}

sim_step sim_block_tilize(sim_kernel *kernel, uint32_t from, uint32_t tiles, uint32_t to,
                          uint32_t first_in, uint32_t first_out) {
  SIM_TRY(sim_pack_begin(kernel, to));
  if (tiles == 0) return sim_cb_check(kernel, from);
  side in, out = {.step = sim_tile_stride(kernel, to)};
  SIM_TRY(reach_row_input(kernel, (sim_input){from, first_in}, tiles, tiles, &in));
  SIM_TRY(expect_plain_output(kernel, to));
  SIM_TRY(sim_reach_back(kernel, to, (uint64_t)first_out * out.step, tiles_bytes(kernel, to, tiles),
                         &out.first));
  return move(kernel, SIM_OP_TILIZE, in, out, tiles);
}

sim_step sim_block_untilize(sim_kernel *kernel, uint32_t from, uint32_t tiles, uint32_t to) {
  SIM_TRY(sim_pack_begin(kernel, to));
  if (tiles == 0) return sim_cb_check(kernel, from);
  side in, out = {.step = run_bytes(format_of(kernel, to))};
  SIM_TRY(reach_tile_input(kernel, SIM_UNTILIZE, from, tiles, &in));
  SIM_TRY(sim_check_rows(kernel, to));
  SIM_TRY(expect_plain_output(kernel, to));
  uint32_t *cursor = &kernel->ports.of[to].packed;
  uint64_t tile_bytes = sim_tile_bytes(format_of(kernel, to));
  SIM_TRY(sim_reach_back(kernel, to, *cursor * tile_bytes, tiles * tile_bytes, &out.first));
  out.first.pitch = tiles * out.step;
  *cursor += tiles;
  return move(kernel, SIM_OP_UNTILIZE, in, out, tiles);
}

sim_step sim_block_pack_untilize(sim_kernel *kernel, uint32_t from, uint32_t to,
                                 sim_row_block block) {
  SIM_TRY(sim_pack_begin(kernel, to));
  /* Tanto's takes a row of any width, a DST at a time. */
  SIM_TRY(sim_dst_check_free(kernel, sim_compute_of(kernel)->in_tanto ? 1 : block.block_tiles));
  side in, out = {.step = run_bytes(format_of(kernel, to))};
  SIM_TRY(sim_reach_rows(kernel, to, block, &out.first));
  SIM_TRY(
      reach_tile_input(kernel, SIM_COPY, from, (uint64_t)block.block_tiles * block.tile_rows, &in));
  for (uint32_t row = 0; row < block.tile_rows; row++) {
    SIM_TRY(move(kernel, SIM_OP_PACK_UNTILIZE, in, out, block.block_tiles));
    in.first.address += block.block_tiles * in.step;
    out.first.address += SIM_TILE_SIDE * out.first.pitch;
  }
  return SIM_OK;
}

sim_step sim_tilize_to_slot(sim_kernel *kernel, sim_input from, uint32_t width, uint32_t slot) {
  if (width == 0) return sim_fail(kernel, TANTO_BAD_ARGUMENT, "rows cannot be 0 tiles wide");
  side in;
  sim_target to;
  SIM_TRY(reach_row_input(kernel, from, width, 1, &in));
  SIM_TRY(sim_dst_target(kernel, slot, &to));
  sim_note_lossy(kernel, in.first.format, true);
  SIM_OBSERVE(kernel, SIM_EVENT_ENGINE, .engine = {SIM_OP_COPY, in.first, .slot = slot});
  kernel->counts.tiles[SIM_UNIT_UNPACK]++;
  kernel->counts.tiles[SIM_UNIT_FPU]++;
  load(kernel, to.tile, in.first);
  sim_dst_wrote(kernel, slot, sim_held_format(in.first.format), SIM_REPLACED);
  return SIM_OK;
}
