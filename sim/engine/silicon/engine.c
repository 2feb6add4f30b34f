/* The IEEE engine already treats integers as the chip does, so they are left to it. */
#include "sim/engine/silicon/engine.h"

#include "sim/engine/ieee/engine.h"
#include "sim/engine/silicon/reduce.h"
#include "sim/engine/silicon/sfpu.h"

static void unpack(sim_target to, sim_source from, sim_move how) {
  if (sim_is_integer(from.format)) {
    sim_ieee_engine.unpack(to, from, how);
    return;
  }
  silicon_current_loops()->load(to.tile, from);
  if (from.width != SIM_AS_STORED) silicon_current_loops()->move(to.tile, from.width, how);
}

static silicon_fpu fpu_for(sim_target to, const sim_fpu_step *step) {
  return (silicon_fpu){to.precision, step->a.width == SIM_AS_FLOAT16, step->keeps_zeroes,
                       step->fidelity};
}

static void eltwise(sim_target to, const sim_fpu_step *step) {
  if (sim_is_integer(step->a.format)) {
    sim_ieee_engine.eltwise(to, step);
    return;
  }
  const silicon_loops *loops = silicon_current_loops();
  const silicon_fpu fpu = fpu_for(to, step);
  sim_tile a, b;
  loops->load(&a, step->a);
  loops->load(&b, step->b);
  sim_tile_spread(&b, step->part);
  loops->eltwise(to, step->op, &a, &b, &fpu);
}

static void matmul(sim_target to, const sim_fpu_step *step) {
  if (sim_is_integer(step->a.format)) {
    sim_ieee_engine.matmul(to, step);
    return;
  }
  const silicon_loops *loops = silicon_current_loops();
  const silicon_fpu fpu = fpu_for(to, step);
  sim_tile left, right;
  loops->load(step->transposes ? &left : &right, step->b);
  if (step->transposes) sim_tile_transpose(&right, &left);
  loops->load(&left, step->a);
  loops->matmul(to, &right, &left, &fpu);
}

static void reduce(sim_target to, const sim_fpu_step *step) {
  const silicon_fpu fpu = fpu_for(to, step);
  if (sim_is_integer(step->a.format)) sim_ieee_engine.reduce(to, step);
  else silicon_reduce(to, step, &fpu);
}

/* The chip cannot accumulate onto a block format. Only `allow` lets such a pack get here. */
static void pack(void *to, const sim_pack_step *step) {
  if (sim_is_integer(step->from.format) || sim_is_integer(step->format) ||
      (step->accumulates && sim_is_block(step->format)))
    sim_ieee_engine.pack(to, step);
  else silicon_current_loops()->pack(to, step);
}

const sim_engine sim_silicon_engine = {unpack, eltwise,           matmul, reduce, silicon_sfpu,
                                       pack,   .is_silicon = true};
