#include "sim/engine/ieee/engine.h"

#include "sim/engine/ieee/convert.h"
#include "sim/engine/ieee/integer.h"
#include "sim/engine/ieee/sfpu_step.h"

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

static void pack(void *to, const sim_pack_step *step) {
  const sim_tile *from = step->from.data;
  tanto_data_format held = step->from.format;
  sim_tile changed, old;
  sim_target exact = {&changed, TANTO_FLOAT32};
  if (step->mask != SIM_WHOLE || step->relu) {
    changed = *from;
    from = &changed;
    sim_tile_mask(&changed, step->mask);
    if (step->relu) ieee_sfpu_apply(exact, SIM_SFPU_relu, held, from, from, 0);
  }
  if (step->accumulates) {
    sim_convert(&old, held, to, step->format, SIM_TILE_SIZE);
    ieee_sfpu_apply(exact, SIM_SFPU_add_dst, held, from, &old, 0);
    sim_convert(to, step->format, &changed, held, SIM_TILE_SIZE);
  } else if (step->format == TANTO_BFLOAT16 && step->precision == TANTO_BFLOAT16 &&
             held == TANTO_FLOAT32) {
    ieee_current_loops()->high_halves(to, from);
  } else {
    sim_convert(to, step->format, from, held, SIM_TILE_SIZE);
  }
}

const sim_engine sim_ieee_engine = {unpack, eltwise, matmul, reduce, ieee_sfpu, pack};
