#include "sim/observers/check/tiles.h"

#include "sim/compute/dst.h"
#include "sim/observers/check/happens_before.h"
#include "sim/observers/check/race.h"
#include "sim/observers/check/undefined.h"

enum { SIDE = SIM_TILE_SIDE, HALF = SIM_FACE_SIDE, LEFT = 0xFFFF };

/* Tiles side by side. */
typedef struct block {
  sim_operand operand;
  uint32_t tiles;
} block;

static block tile_at(sim_operand operand) { return (block){operand, 1}; }

/* Checks the block for races. Clears `*defined` if a byte is undefined. With NULL there, it marks
   all the bytes as defined instead. */
static sim_step touch(checker *c, const check_actor *actor, check_way way, block b, bool *defined) {
  check_access access = check_access_by(actor, way);
  uint32_t bytes, runs = sim_runs_of(b.operand, b.tiles, &bytes);
  for (uint32_t i = 0; i < runs; i++) {
    check_bytes run = check_own_l1(actor, b.operand.address + i * b.operand.pitch, bytes);
    SIM_TRY(check_touch(c, &access, run, false));
    check_bits bits = check_l1_bits(c, run.core, run.start);
    if (defined) *defined = *defined && check_bits_all(bits, bytes);
    else check_bits_fill(bits, bytes, true);
  }
  return SIM_OK;
}

static uint32_t offset_of(sim_operand tile, uint32_t row, uint32_t column) {
  uint32_t bits = sim_formats[tile.format].bits, index = sim_shaped_offset(tile.shape, row, column);
  if (tile.pitch) return row * tile.pitch + column * bits / 8;
  return sim_exponent_bytes(tile.format, tile.shape) + index * bits / 8;
}

static bool is_used(sim_operand tile, uint32_t row, uint32_t column) {
  return column < tile.shape.width && (tile.pitch || offset_of(tile, row, column) < tile.bytes);
}

static sim_marks read_mask(const checker *c, uint32_t core, sim_operand tile) {
  check_bits bits = check_l1_bits(c, core, tile.address);
  uint32_t size = sim_element_bytes(tile.format);
  sim_marks mask = {0};
  for (uint32_t row = 0; row < tile.shape.height; row++) {
    for (uint32_t column = 0; is_used(tile, row, column); column++) {
      uint32_t offset = offset_of(tile, row, column);
      uint32_t other = size ? offset + size - 1 : sim_shaped_offset(tile.shape, row, column) / HALF;
      mask.rows[row] |= (uint32_t) !(check_bit(bits, offset) && check_bit(bits, other)) << column;
    }
  }
  return mask;
}

/* In a block format, one undefined element spoils the exponent that sixteen share. */
static void write_mask(const checker *c, uint32_t core, sim_operand tile, const sim_marks *mask) {
  check_bits bits = check_l1_bits(c, core, tile.address);
  uint32_t size = sim_element_bytes(tile.format);
  for (uint32_t row = 0; row < tile.shape.height; row++) {
    for (uint32_t rest = mask->rows[row]; rest; rest &= rest - 1) {
      uint32_t column = (uint32_t)__builtin_ctz(rest);
      if (!is_used(tile, row, column)) break;
      uint32_t offset =
          size ? offset_of(tile, row, column) : sim_shaped_offset(tile.shape, row, column) / HALF;
      check_bits_fill(check_bits_after(bits, offset), sim_max(size, 1), false);
    }
  }
}

static uint32_t all_if(uint32_t bits) { return bits ? UINT32_MAX : 0; }

static sim_marks turned(const sim_marks *mask, unsigned turns) {
  uint32_t swapped = (turns & SIM_TURN_FACES ? HALF : 0) | (turns & SIM_TURN_WITHIN ? HALF - 1 : 0);
  sim_marks result = {0};
  for (uint32_t row = 0; row < SIDE; row++) {
    for (uint32_t column = 0; column < SIDE; column++) {
      uint32_t change = (row ^ column) & swapped;
      result.rows[row ^ change] |= (mask->rows[row] >> column & 1) << (column ^ change);
    }
  }
  return result;
}

static uint32_t broadcast_row(const sim_marks *mask, const sim_engine_event *step, int row) {
  sim_part part = step->part;
  uint32_t source =
      mask->rows[part == SIM_FIRST_ROW || part == SIM_FIRST_ELEMENT ? step->row : row];
  return part == SIM_FIRST_COLUMN || part == SIM_FIRST_ELEMENT ? all_if(source & 1) : source;
}

/* Of two faces' weights, side by side, those that go with the elements of a row. */
static uint32_t weights_for(uint32_t weights, sim_part part, int row) {
  if (part == SIM_FIRST_COLUMN) return weights;
  weights >>= row % HALF;
  return (all_if(weights & 1) & LEFT) | (all_if(weights >> HALF & 1) & ~(uint32_t)LEFT);
}

/* An undefined weight makes its elements undefined, and a weight of 0 leaves them out. */
static void weigh(const sim_engine_event *step, sim_marks *a, const sim_marks *scaler) {
  for (int row = 0; row < SIDE; row++) {
    uint32_t left_out = (uint32_t)(step->left_out >> row / HALF * SIDE);
    a->rows[row] &= ~weights_for(left_out, step->part, row);
    a->rows[row] |= step->weighs ? weights_for(scaler->rows[row & HALF], step->part, row)
                                 : all_if(scaler->rows[0] & 1);
  }
}

static uint32_t columns_in(sim_part part, int row) {
  if (row > 0 && (part == SIM_FIRST_ROW || part == SIM_FIRST_ELEMENT)) return 0;
  return part == SIM_FIRST_COLUMN || part == SIM_FIRST_ELEMENT ? 1 : UINT32_MAX;
}

static sim_marks combine(const sim_engine_event *step, sim_marks a, sim_marks b) {
  if (step->op == SIM_OP_COPY) {
    b = a;
    a = (sim_marks){0};
  }
  if (step->turns) b = turned(&b, step->turns);
  if (step->op == SIM_OP_REDUCE) weigh(step, &a, &b);
  uint32_t columns_of_a = sim_marked_columns(&a), columns_of_b = sim_marked_columns(&b);
  sim_marks result;
  for (int row = 0; row < SIDE; row++) {
    if (step->op == SIM_OP_MATMUL) {
      result.rows[row] = all_if(a.rows[row]) | columns_of_b;
    } else if (step->op == SIM_OP_REDUCE) {
      uint32_t reduced = step->part == SIM_FIRST_ROW      ? columns_of_a
                         : step->part == SIM_FIRST_COLUMN ? all_if(a.rows[row])
                                                          : all_if(columns_of_a);
      result.rows[row] = reduced & columns_in(step->part, row);
    } else {
      result.rows[row] = a.rows[row] | broadcast_row(&b, step, row);
    }
  }
  return step->is_tall ? turned(&result, SIM_TURN_FACES) : result;
}

/* A reduction of rows goes on from the first row of each left face, and keeps its results there as
   well as in the first column. */
static void gather_rows(sim_marks *slot, const sim_marks *terms) {
  for (int top = 0; top < SIDE; top += HALF) {
    for (int i = 0; i < HALF; i++) slot->rows[top] |= (terms->rows[top + i] & 1) << i;
    for (int i = 1; i < HALF; i++)
      slot->rows[top + i] = (slot->rows[top + i] & ~1U) | (slot->rows[top] >> i & 1);
  }
}

/* Reads the operands' masks, and tells whether both are `defined`. If so, it leaves them alone. */
static sim_step unpack(checker *c, const check_actor *unpacker, const sim_engine_event *step,
                       sim_marks masks[2], bool *defined) {
  SIM_TRY(touch(c, unpacker, CHECK_LOAD, tile_at(step->a), defined));
  if (step->op != SIM_OP_COPY) SIM_TRY(touch(c, unpacker, CHECK_LOAD, tile_at(step->b), defined));
  if (*defined) return SIM_OK;
  masks[0] = read_mask(c, unpacker->clock.core, step->a);
  masks[1] = read_mask(c, unpacker->clock.core, step->b);
  for (int row = SIDE - 1; step->repeats && row >= 0; row--)
    masks[1].rows[row] = (masks[1].rows[row % HALF] & LEFT) * (1U + (1U << HALF));
  return SIM_OK;
}

static sim_step unpack_ahead(checker *c, const check_actor *unpacker,
                             const sim_engine_event *step) {
  check_core *core = &c->cores[unpacker->clock.core];
  bool defined = true;
  SIM_TRY(unpack(c, unpacker, step, core->sources[step->slot], &defined));
  core->undefined_sources &= ~(1U << step->slot);
  core->undefined_sources |= (uint32_t)!defined << step->slot;
  return SIM_OK;
}

static sim_step compute(checker *c, const check_actor *unpacker, const sim_engine_event *step) {
  sim_kernel *kernel = unpacker->kernel;
  check_core *core = &c->cores[unpacker->clock.core];
  sim_marks own[2], *masks = step->unpacked ? core->sources[step->from] : own;
  bool defined = !(step->unpacked && core->undefined_sources >> step->from & 1);
  if (step->op <= SIM_OP_REDUCE && !step->unpacked)
    SIM_TRY(unpack(c, unpacker, step, masks, &defined));
  if (defined && !sim_dst_has_marks(kernel)) return SIM_OK;

  sim_marks result = defined ? (sim_marks){0} : combine(step, masks[0], masks[1]);
  sim_marks held = sim_dst_marks(kernel, step->slot);
  if (step->weighs && step->part == SIM_FIRST_COLUMN) {
    gather_rows(&held, &result);
    result = held;
  } else if (step->op == SIM_OP_TRANSPOSE_SLOT) {
    result = turned(&held, SIM_TURN_BOTH);
  } else if (step->accumulates) {
    for (int row = 0; row < SIDE; row++) result.rows[row] |= held.rows[row];
  }
  sim_dst_mark(kernel, step->slot, &result);
  return SIM_OK;
}

static sim_step pack(checker *c, const check_actor *packer, const sim_engine_event *step) {
  uint32_t index = packer->clock.core;
  bool kept_defined = true;
  SIM_TRY(
      touch(c, packer, CHECK_STORE, tile_at(step->out), step->accumulates ? &kept_defined : NULL));
  if (!sim_dst_has_marks(packer->kernel)) return SIM_OK;
  sim_marks mask = sim_dst_marks_to_pack(packer->kernel, step->slot);
  for (int row = 0; row < SIDE; row++) mask.rows[row] &= columns_in(step->part, row);
  write_mask(c, index, step->out, &mask);
  return SIM_OK;
}

static sim_operand tile_of(sim_operand operand, uint32_t tile) {
  operand.address += tile * (operand.pitch ? operand.bytes / operand.shape.height : operand.bytes);
  return operand;
}

static sim_step convert(checker *c, check_actor *unpacker, check_actor *packer,
                        const sim_engine_event *step) {
  bool defined = true;
  SIM_TRY(touch(c, unpacker, CHECK_LOAD, (block){step->a, step->tiles}, &defined));
  SIM_TRY(touch(c, packer, CHECK_STORE, (block){step->out, step->tiles}, NULL));
  for (uint32_t tile = 0; !defined && tile < step->tiles; tile++) {
    sim_marks mask = read_mask(c, packer->clock.core, tile_of(step->a, tile));
    if (step->is_tall) mask = turned(&mask, SIM_TURN_FACES);
    write_mask(c, packer->clock.core, tile_of(step->out, tile), &mask);
  }
  return SIM_OK;
}

sim_step check_engine_step(checker *c, check_actor *unpacker, check_actor *packer,
                           const sim_engine_event *step) {
  if (step->op == SIM_OP_SFPU) return SIM_OK; /* it carries the marks itself */
  if (step->op == SIM_OP_UNPACK) return unpack_ahead(c, unpacker, step);
  if (step->op < SIM_OP_PACK) return compute(c, unpacker, step);
  return step->op == SIM_OP_PACK ? pack(c, packer, step) : convert(c, unpacker, packer, step);
}
