#include "sim/compute/row_blocks.h"

#include "sim/chip/fault.h"
#include "sim/engine/ieee/convert.h"
#include "sim/engine/tilize.h"

/* One side of a block: rows if it has a pitch, else tiles. */
typedef struct side {
  sim_operand first;
  uint32_t step; /* from tile to tile */
  sim_way way;   /* of the input into DST */
} side;

static tanto_data_format format_of(const sim_kernel *kernel, uint32_t cb) {
  return kernel->core->cbs[cb].config->format;
}

static side rows_side(sim_operand rows) { return (side){rows, rows.bytes / rows.shape.height}; }

static side tiles_side(const sim_kernel *kernel, uint32_t cb) {
  return (side){sim_tile_of(kernel, cb), sim_tile_stride(kernel, cb)};
}

/* The lower face of a tall tile is its second. */
static void load(const sim_kernel *kernel, sim_tile *to, side in) {
  sim_operand from = in.first;
  sim_unpack(kernel, (sim_target){to, sim_dst_precision(kernel)}, from, in.way);
  if (sim_dst_precision(kernel) == TANTO_FLOAT16 && !sim_is_integer(from.format))
    sim_round_as_float16_dst(to->floats);
  if (sim_lies_flat(kernel, from.shape)) sim_tile_turn(to, SIM_TURN_FACES);
}

/* Whether the way through DST and the packer would keep every bit. */
static bool is_plain_move(const sim_kernel *kernel, side in, side out) {
  tanto_data_format format = in.first.format;
  if (sim_engine_of(kernel)->is_silicon && !sim_is_integer(format) && in.way != SIM_STRAIGHT)
    return false;
  return format == out.first.format && sim_packs_plainly(kernel) &&
         sim_is_full_tile(in.first.shape) && sim_is_full_tile(out.first.shape) &&
         sim_formats[format].fraction_bits <=
             sim_formats[sim_dst_precision(kernel)].fraction_bits &&
         (in.first.pitch ? out.step : in.step) == sim_tile_bytes(format);
}

/* An event describes adjacent tiles, so tiles in pages of another size get one event each. */
static sim_step observe(sim_kernel *kernel, sim_engine_op op, side in, side out, uint32_t tiles) {
  side tiled = in.first.pitch ? out : in;
  uint32_t run = tiled.step == tiled.first.bytes ? tiles : 1;
  for (uint32_t i = 0; i < tiles; i += run) {
    SIM_OBSERVE(kernel, SIM_EVENT_ENGINE,
                .engine = {op, in.first, .out = out.first, .tiles = run,
                           .is_tall = sim_lies_flat(kernel, in.first.shape)});
    in.first.address += in.step;
    out.first.address += out.step;
  }
  return SIM_OK;
}

static sim_step move(sim_kernel *kernel, sim_engine_op op, side in, side out, uint32_t tiles) {
  sim_slot held = {.format = sim_held_format(in.first.format),
                   .bits = (uint8_t)sim_formats[in.first.format].bits};
  SIM_TRY(sim_expect_no_mask(kernel, NULL));
  SIM_TRY(sim_check_packing(kernel, &held, out.first.format));
  if (SIM_OBSERVED(kernel)) SIM_TRY(observe(kernel, op, in, out, tiles));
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
    load(kernel, &tile, in);
    sim_packer_write(kernel, out.first, (sim_slot){&tile, held.format});
  }
  return SIM_OK;
}

/* Of Metal's calls, only the untilize that the unpacker does cannot go straight to DST. */
static sim_way way_of(const sim_kernel *kernel, sim_family family, uint32_t cb) {
  return sim_way_of_copy(kernel, cb, family != SIM_UNTILIZE || sim_compute_of(kernel)->in_tanto);
}

static sim_step expect_input(sim_kernel *kernel, sim_operation operation, uint32_t cb) {
  SIM_TRY(sim_cb_check(kernel, cb));
  SIM_TRY(sim_expect_operation(kernel, operation));
  SIM_TRY(sim_expect_format(kernel, SIM_SRC_A, cb));
  sim_note_lossy(kernel, cb, operation.family != SIM_UNTILIZE);
  return sim_dst_check_width(kernel, format_of(kernel, cb));
}

/* The input's tile shape says how many rows make a tile. A later row of tiles always starts 32 rows
   further down. */
static sim_step reach_row_input(sim_kernel *kernel, sim_input from, uint32_t width, uint32_t tiles,
                                side *in) {
  SIM_TRY(expect_input(kernel, (sim_operation){SIM_TILIZE, .width = width}, from.cb));
  SIM_TRY(sim_check_rows(kernel, from.cb));
  const sim_cb_config *config = kernel->core->cbs[from.cb].config;
  uint64_t run = (uint64_t)config->tile.width * sim_element_bytes(config->format);
  uint64_t pitch = width * run, column = from.tile % width;
  *in = rows_side(sim_rows_of(config->format, config->tile.height, config->tile.width, pitch));
  in->way = way_of(kernel, SIM_TILIZE, from.cb);
  return sim_reach_front(kernel, from.cb, ((from.tile - column) * SIM_TILE_SIDE + column) * run,
                         (config->tile.height - 1) * pitch + tiles * run, &in->first);
}

static uint64_t bytes_of(side tiles, uint64_t count) {
  return (count - 1) * tiles.step + tiles.first.bytes;
}

static sim_step reach_tile_input(sim_kernel *kernel, sim_family family, uint32_t cb, uint64_t tiles,
                                 side *in) {
  SIM_TRY(expect_input(kernel, (sim_operation){family}, cb));
  *in = tiles_side(kernel, cb);
  in->way = way_of(kernel, family, cb);
  return sim_reach_front(kernel, cb, 0, bytes_of(*in, tiles), &in->first);
}

static sim_step expect_plain_output(sim_kernel *kernel, uint32_t cb) {
  SIM_TRY(sim_dst_check_free(kernel, 1));
  SIM_TRY(sim_expect_pack(kernel, (sim_pack_mode){0}));
  return sim_expect_format(kernel, SIM_PACKER, cb);
}

sim_step sim_block_tilize(sim_kernel *kernel, uint32_t from, uint32_t tiles, uint32_t to,
                          uint32_t first_in, uint32_t first_out) {
  SIM_TRY(sim_pack_begin(kernel, to));
  if (tiles == 0) return sim_cb_check(kernel, from);
  side in, out = tiles_side(kernel, to);
  SIM_TRY(reach_row_input(kernel, (sim_input){from, first_in}, tiles, tiles, &in));
  SIM_TRY(expect_plain_output(kernel, to));
  SIM_TRY(
      sim_reach_back(kernel, to, (uint64_t)first_out * out.step, bytes_of(out, tiles), &out.first));
  return move(kernel, SIM_OP_TILIZE, in, out, tiles);
}

/* The chip sends the rows through DST a whole tile's worth at a time, and packs each to a page. */
static sim_step check_untilized_pages(sim_kernel *kernel, side in, uint32_t to, bool has_several) {
  side out = tiles_side(kernel, to);
  if (!sim_is_full_tile(in.first.shape) || !sim_is_full_tile(out.first.shape))
    return sim_fail(
        kernel, TANTO_FORMAT_MISMATCH,
        "the unpacker untilizes only tiles of 32x32: untilize smaller ones on the packer");
  if (!has_several || out.step == out.first.bytes) return SIM_OK;
  return sim_find(kernel, TANTO_FORMAT_MISMATCH,
                  "this packs %u bytes to each page of %s, whose pages have %u: give it pages of "
                  "one tile, or use pack_untilize_block()",
                  out.first.bytes, sim_cb_label(kernel, to).text, out.step);
}

sim_step sim_block_untilize(sim_kernel *kernel, uint32_t from, uint32_t tiles, uint32_t to) {
  SIM_TRY(sim_pack_begin(kernel, to));
  if (tiles == 0) return sim_cb_check(kernel, from);
  side in;
  uint32_t *cursor = &kernel->ports.of[to].packed;
  SIM_TRY(reach_tile_input(kernel, SIM_UNTILIZE, from, tiles, &in));
  SIM_TRY(sim_check_rows(kernel, to));
  SIM_TRY(check_untilized_pages(kernel, in, to, *cursor + tiles > 1));
  SIM_TRY(expect_plain_output(kernel, to));
  tanto_data_format format = format_of(kernel, to);
  uint64_t tile_bytes = sim_tile_bytes(format);
  side out = rows_side(
      sim_rows_of(format, SIM_TILE_SIDE, SIM_TILE_SIDE, tiles * tile_bytes / SIM_TILE_SIDE));
  SIM_TRY(sim_reach_back(kernel, to, *cursor * tile_bytes, tiles * tile_bytes, &out.first));
  *cursor += tiles;
  return move(kernel, SIM_OP_UNTILIZE, in, out, tiles);
}

sim_step sim_block_pack_untilize(sim_kernel *kernel, uint32_t from, uint32_t to,
                                 sim_row_block block) {
  SIM_TRY(sim_pack_begin(kernel, to));
  /* Tanto's call takes a row of any width, one DST at a time. Metal's repeats its first row. */
  bool in_tanto = sim_compute_of(kernel)->in_tanto;
  if (block.tile_rows == 0 && !in_tanto) return sim_cb_check(kernel, from);
  SIM_TRY(sim_dst_check_free(kernel, in_tanto ? 1 : block.block_tiles));
  side in;
  sim_operand rows;
  SIM_TRY(sim_reach_rows(kernel, to, block, 0, &rows));
  uint64_t tiles = (uint64_t)block.block_tiles * (in_tanto ? block.tile_rows : 1);
  SIM_TRY(reach_tile_input(kernel, SIM_COPY, from, tiles, &in));
  for (uint32_t row = 0; row < block.tile_rows; row++) {
    if (row > 0 && in_tanto) {
      SIM_TRY(sim_reach_rows(kernel, to, block, row, &rows));
      in.first.address += block.block_tiles * in.step;
    }
    SIM_TRY(move(kernel, SIM_OP_PACK_UNTILIZE, in, rows_side(rows), block.block_tiles));
  }
  return SIM_OK;
}

sim_step sim_tilize_to_slot(sim_kernel *kernel, sim_input from, uint32_t width, uint32_t slot) {
  if (width == 0) return sim_fail(kernel, TANTO_BAD_ARGUMENT, "rows cannot be 0 tiles wide");
  side in;
  sim_target to;
  SIM_TRY(reach_row_input(kernel, from, width, 1, &in));
  SIM_TRY(sim_dst_target(kernel, slot, &to));
  SIM_OBSERVE(kernel, SIM_EVENT_ENGINE,
              .engine = {SIM_OP_COPY, in.first, .slot = slot,
                         .is_tall = sim_lies_flat(kernel, in.first.shape)});
  kernel->counts.tiles[SIM_UNIT_UNPACK]++;
  kernel->counts.tiles[SIM_UNIT_FPU]++;
  load(kernel, to.tile, in);
  sim_dst_wrote(kernel, slot, sim_held_format(in.first.format), SIM_REPLACED);
  sim_dst_note_width(kernel, slot, in.first.format);
  return SIM_OK;
}
