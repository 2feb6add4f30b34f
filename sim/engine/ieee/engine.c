#include "sim/engine/ieee/engine.h"

#include "sim/base/random.h"
#include "sim/engine/ieee/convert.h"
#include "sim/engine/ieee/integer.h"

/* Into the source registers, where nothing is rounded. */
static void load(sim_tile *to, sim_source from) {
  ieee_current_loops()->widen[from.format](to, from.data, SIM_TILE_SIZE);
}

static void unpack(sim_target to, sim_source from) {
  uint16_t rounded[SIM_TILE_SIZE];
  if (to.precision == TANTO_BFLOAT16 && !sim_is_integer(from.format) &&
      sim_formats[from.format].fraction_bits > sim_formats[TANTO_BFLOAT16].fraction_bits) {
    sim_convert(rounded, TANTO_BFLOAT16, from.data, from.format, SIM_TILE_SIZE);
    from = (sim_source){rounded, TANTO_BFLOAT16};
  }
  load(to.tile, from);
}

static bool is_all_bfloat16(const sim_fpu_step *step) {
  return step->a.format == TANTO_BFLOAT16 && step->b.format == TANTO_BFLOAT16;
}

static void eltwise(sim_target to, const sim_fpu_step *step) {
  if (is_all_bfloat16(step) && step->part == SIM_WHOLE) {
    ieee_current_loops()->eltwise(to, step->op, step->a.data, step->b.data, true);
    return;
  }
  sim_tile left, right;
  load(&left, step->a);
  load(&right, step->b);
  sim_tile_spread(&right, step->part);
  if (sim_is_integer(step->a.format)) sim_integer_eltwise(to, step->op, &left, &right);
  else ieee_current_loops()->eltwise(to, step->op, &left, &right, false);
}

static void matmul(sim_target to, const sim_fpu_step *step) {
  if (is_all_bfloat16(step) && !step->transposes) {
    ieee_current_loops()->matmul(to, step->a.data, step->b.data, true);
    return;
  }
  sim_tile left, right;
  load(step->transposes ? &left : &right, step->b);
  if (step->transposes) sim_tile_transpose(&right, &left);
  load(&left, step->a);
  ieee_current_loops()->matmul(to, &left, &right, false);
}

/* Of the scaler, only the first element counts. */
static void reduce(sim_target to, const sim_fpu_step *step) {
  const ieee_loops *loops = ieee_current_loops();
  sim_tile tile;
  loops->widen[step->b.format](&tile, step->b.data,
                               sim_is_block(step->b.format) ? SIM_TILE_SIZE : 1);
  uint32_t scale = tile.words[0];
  load(&tile, step->a);
  if (sim_is_integer(step->a.format))
    sim_integer_reduce(to, step->op, step->part, &tile, scale, sim_is_signed(step->a.format));
  else loops->reduce(to, step->op, step->part, &tile, sim_float_of(scale));
}

static void apply(sim_target to, sim_sfpu_id op, tanto_data_format format, const sim_tile *a,
                  const sim_tile *b, uint32_t param) {
  if (sim_is_integer(format)) sim_integer_sfpu[op](to.tile, a, b, sim_is_signed(format));
  else ieee_current_loops()->sfpu[op](to, a, b, param);
}

#define EACH_ELEMENT(i) for (size_t i = 0; (i) < SIM_TILE_SIZE; (i)++)

static void sfpu(sim_target to, const sim_sfpu_step *step) {
  const sim_tile *a = step->from[0].data ? step->from[0].data : to.tile;
  const sim_tile *b = step->from[1].data ? step->from[1].data : a, *c = step->from[2].data;
  uint32_t first = step->params[0], second = step->params[1];
  sim_tile other;
  switch (step->op->id) {
  case SIM_SFPU_copy: memmove(to.tile, a, sizeof *a); break;
  case SIM_SFPU_fill_int:
    EACH_ELEMENT(i) to.tile->words[i] = first;
    break;
  case SIM_SFPU_where: {
    uint32_t telling =
        sim_is_integer(step->from[2].format) ? UINT32_MAX : INT32_MAX; /* -0 is false */
    EACH_ELEMENT(i) to.tile->words[i] = (c->words[i] & telling ? a : b)->words[i];
    break;
  }
  case SIM_SFPU_typecast:
    sim_convert(&other, second, a, sim_held_format(first), SIM_TILE_SIZE);
    unpack(to, (sim_source){&other, second});
    break;
  case SIM_SFPU_dropout:
    if (a != to.tile) *to.tile = *a;
    ieee_current_loops()->dropout(to, sim_random_at(step->draws), first, sim_float_of(second));
    break;
  case SIM_SFPU_rand: {
    uint64_t key = sim_random_at(step->draws);
    EACH_ELEMENT(i)
      other.floats[i] = (float)(sim_random_at(key + i) >> 41) * 0x1p-23F * sim_float_of(second);
    apply(to, SIM_SFPU_add_scalar, TANTO_FLOAT32, &other, &other, first);
    break;
  }
  case SIM_SFPU_addcmul:
    EACH_ELEMENT(i) other.floats[i] = sim_float_of(first) * b->floats[i] * c->floats[i];
    apply(to, SIM_SFPU_add_dst, TANTO_FLOAT32, a, &other, 0);
    break;
  default:
    if (step->op->shape == SIM_SHAPE_SCALARS) {
      EACH_ELEMENT(i) other.words[i] = second;
      b = &other;
    }
    apply(to, step->op->id, step->format, a, b, first);
  }
}

static void pack(void *to, const sim_pack_step *step) {
  const sim_tile *from = step->from.data;
  tanto_data_format held = step->from.format;
  sim_tile changed, old;
  sim_target exact = {&changed, TANTO_FLOAT32};
  if (step->mask != SIM_WHOLE || step->relu) {
    changed = *from;
    from = &changed;
    sim_tile_mask(&changed, step->mask);
    if (step->relu) apply(exact, SIM_SFPU_relu, held, from, from, 0);
  }
  if (step->accumulates) {
    sim_convert(&old, held, to, step->format, SIM_TILE_SIZE);
    apply(exact, SIM_SFPU_add_dst, held, from, &old, 0);
    sim_convert(to, step->format, &changed, held, SIM_TILE_SIZE);
  } else if (step->format == TANTO_BFLOAT16 && step->precision == TANTO_BFLOAT16 &&
             held == TANTO_FLOAT32) {
    ieee_current_loops()->high_halves(to, from);
  } else {
    sim_convert(to, step->format, from, held, SIM_TILE_SIZE);
  }
}

const sim_engine sim_ieee_engine = {unpack, eltwise, matmul, reduce, sfpu, pack};
