#include "sim/observers/check/tiles.h"

#include "sim/observers/check/happens_before.h"
#include "sim/observers/check/race.h"
#include "sim/observers/check/undefined.h"

enum { SIDE = SIM_TILE_SIDE };

/* Tiles side by side, or the top left of one. */
typedef struct block {
  sim_operand operand;
  uint32_t rows, columns;
} block;

static block tile_at(sim_operand operand) { return (block){operand, SIDE, SIDE}; }

/* The block's runs of bytes: how many there are, and how long each is. */
static uint32_t runs_of(block b, uint32_t *bytes) {
  sim_operand operand = b.operand;
  if (operand.pitch == 0) {
    *bytes = b.columns / SIDE * sim_tile_bytes(operand.format);
    return 1;
  }
  *bytes = b.columns * sim_element_bytes(operand.format);
  if (*bytes != operand.pitch) return b.rows;
  *bytes *= b.rows;
  return 1;
}

/* Checks for races. Tells whether all is `defined`; without that, makes it so. */
static sim_step touch(checker *c, const check_actor *actor, check_way way, block b, bool *defined) {
  check_access access = check_access_by(actor, way);
  uint32_t bytes, runs = runs_of(b, &bytes);
  for (uint32_t i = 0; i < runs; i++) {
    check_bytes run = check_own_l1(actor, b.operand.address + i * b.operand.pitch, bytes);
    SIM_TRY(check_touch(c, &access, run, false));
    check_bits bits = check_l1_bits(c, run.core, run.start);
    if (defined) *defined = *defined && check_bits_all(bits, bytes);
    else check_bits_fill(bits, bytes, true);
  }
  return SIM_OK;
}

static uint32_t offset_of(sim_operand operand, uint32_t row, uint32_t column) {
  uint32_t size = sim_element_bytes(operand.format);
  if (operand.pitch) return row * operand.pitch + column * size;
  uint32_t index = sim_tile_offset(row, column);
  return size ? index * size : SIM_TILE_EXPONENTS + index * sim_formats[operand.format].bits / 8;
}

static uint32_t exponent_of(uint32_t row, uint32_t column) {
  return sim_tile_offset(row, column) / SIM_FACE_SIDE;
}

static check_tile read_mask(const checker *c, uint32_t core, block b) {
  check_bits bits = check_l1_bits(c, core, b.operand.address);
  uint32_t size = sim_element_bytes(b.operand.format);
  check_tile mask = {0};
  for (uint32_t row = 0; row < b.rows; row++) {
    for (uint32_t column = 0; column < b.columns; column++) {
      uint32_t offset = offset_of(b.operand, row, column);
      bool defined = size ? check_bit(bits, offset) && check_bit(bits, offset + size - 1)
                          : check_bit(bits, offset) && check_bit(bits, exponent_of(row, column));
      mask.rows[row] |= (uint32_t)!defined << column;
    }
  }
  return mask;
}

/* In a block format, one undefined element spoils the exponent that sixteen share. */
static void write_mask(const checker *c, uint32_t core, block b, const check_tile *mask) {
  check_bits bits = check_l1_bits(c, core, b.operand.address);
  uint32_t size = sim_element_bytes(b.operand.format);
  for (uint32_t row = 0; row < b.rows; row++) {
    for (uint32_t rest = mask->rows[row]; rest; rest &= rest - 1) {
      uint32_t column = (uint32_t)__builtin_ctz(rest);
      if (column >= b.columns) break;
      uint32_t offset = offset_of(b.operand, row, column);
      if (size == 0) offset = exponent_of(row, column);
      check_bits_fill(check_bits_after(bits, offset), sim_max(size, 1), false);
    }
  }
}

static uint32_t all_if(uint32_t bits) { return bits ? UINT32_MAX : 0; }

static uint32_t any_row(const check_tile *mask) {
  uint32_t columns = 0;
  for (int row = 0; row < SIDE; row++) columns |= mask->rows[row];
  return columns;
}

static check_tile transposed(const check_tile *mask) {
  check_tile result = {0};
  for (int row = 0; row < SIDE; row++)
    for (int column = 0; column < SIDE; column++)
      result.rows[column] |= (mask->rows[row] >> column & 1) << row;
  return result;
}

static uint32_t broadcast_row(const check_tile *mask, sim_part part, int row) {
  uint32_t source = mask->rows[part == SIM_FIRST_ROW || part == SIM_FIRST_ELEMENT ? 0 : row];
  return part == SIM_FIRST_COLUMN || part == SIM_FIRST_ELEMENT ? all_if(source & 1) : source;
}

static uint32_t columns_in(sim_part part, int row) {
  if (row > 0 && (part == SIM_FIRST_ROW || part == SIM_FIRST_ELEMENT)) return 0;
  return part == SIM_FIRST_COLUMN || part == SIM_FIRST_ELEMENT ? 1 : UINT32_MAX;
}

static check_tile combine(const sim_engine_event *step, check_tile a, check_tile b) {
  if (step->op == SIM_OP_COPY) {
    b = a;
    a = (check_tile){0};
  }
  if (step->transposes) b = transposed(&b);
  uint32_t columns_of_a = any_row(&a), columns_of_b = any_row(&b);
  check_tile result;
  for (int row = 0; row < SIDE; row++) {
    if (step->op == SIM_OP_MATMUL) {
      result.rows[row] = all_if(a.rows[row]) | columns_of_b;
    } else if (step->op == SIM_OP_REDUCE) {
      uint32_t reduced = step->part == SIM_FIRST_ROW      ? columns_of_a
                         : step->part == SIM_FIRST_COLUMN ? all_if(a.rows[row])
                                                          : all_if(columns_of_a);
      result.rows[row] = (reduced | all_if(b.rows[0] & 1)) & columns_in(step->part, row);
    } else {
      result.rows[row] = a.rows[row] | broadcast_row(&b, step->part, row);
    }
  }
  return result;
}

static void add_slots(const check_core *core, uint32_t slots, check_tile *mask) {
  for (slots &= core->undefined_slots; slots; slots &= slots - 1)
    for (int row = 0; row < SIDE; row++)
      mask->rows[row] |= core->dst[__builtin_ctz(slots)].rows[row];
}

static void set_slot(check_core *core, uint32_t slot, const check_tile *mask) {
  core->dst[slot] = *mask;
  core->undefined_slots &= ~(1U << slot);
  core->undefined_slots |= (uint32_t)(any_row(mask) != 0) << slot;
}

static sim_step compute(checker *c, const check_actor *unpacker, const sim_engine_event *step) {
  uint32_t index = unpacker->clock.core, self = 1U << step->slot;
  check_core *core = &c->cores[index];
  bool unpacks = step->op <= SIM_OP_REDUCE, a_defined = true, b_defined = true;
  if (unpacks) SIM_TRY(touch(c, unpacker, CHECK_LOAD, tile_at(step->a), &a_defined));
  if (unpacks && step->op != SIM_OP_COPY)
    SIM_TRY(touch(c, unpacker, CHECK_LOAD, tile_at(step->b), &b_defined));
  if (a_defined && b_defined && !core->undefined_slots) return SIM_OK;

  check_tile result = {0}, none = {0};
  if (!a_defined || !b_defined)
    result = combine(step, a_defined ? none : read_mask(c, index, tile_at(step->a)),
                     b_defined ? none : read_mask(c, index, tile_at(step->b)));
  if (step->op == SIM_OP_SFPU) add_slots(core, step->from, &result);
  if (step->accumulates || step->op == SIM_OP_TRANSPOSE_SLOT) add_slots(core, self, &result);
  if (step->op == SIM_OP_TRANSPOSE_SLOT) result = transposed(&result);
  set_slot(core, step->slot, &result);
  return SIM_OK;
}

static sim_step pack(checker *c, const check_actor *packer, const sim_engine_event *step) {
  uint32_t index = packer->clock.core;
  const check_core *core = &c->cores[index];
  block out = tile_at(step->out);
  if (step->out.pitch && step->rows) out.rows = step->rows;
  if (step->out.pitch && step->columns) out.columns = step->columns;
  bool kept_defined = true;
  SIM_TRY(touch(c, packer, CHECK_STORE, out, step->accumulates ? &kept_defined : NULL));
  if (!(core->undefined_slots >> step->slot & 1)) return SIM_OK;
  check_tile mask = core->dst[step->slot];
  for (int row = 0; row < SIDE; row++) mask.rows[row] &= columns_in(step->part, row);
  write_mask(c, index, out, &mask);
  return SIM_OK;
}

static block tile_of(sim_operand operand, uint32_t tile) {
  operand.address += tile * (operand.pitch ? SIDE * sim_element_bytes(operand.format)
                                           : sim_tile_bytes(operand.format));
  return tile_at(operand);
}

static sim_step convert(checker *c, check_actor *unpacker, check_actor *packer,
                        const sim_engine_event *step) {
  bool defined = true;
  SIM_TRY(touch(c, unpacker, CHECK_LOAD, (block){step->a, SIDE, step->tiles * SIDE}, &defined));
  SIM_TRY(touch(c, packer, CHECK_STORE, (block){step->out, SIDE, step->tiles * SIDE}, NULL));
  for (uint32_t tile = 0; !defined && tile < step->tiles; tile++) {
    check_tile mask = read_mask(c, packer->clock.core, tile_of(step->a, tile));
    write_mask(c, packer->clock.core, tile_of(step->out, tile), &mask);
  }
  return SIM_OK;
}

sim_step check_engine_step(checker *c, check_actor *unpacker, check_actor *packer,
                           const sim_engine_event *step) {
  if (step->op < SIM_OP_PACK) return compute(c, unpacker, step);
  return step->op == SIM_OP_PACK ? pack(c, packer, step) : convert(c, unpacker, packer, step);
}
