#include "sim/engine/silicon/sfpu.h"

#include "sim/engine/ieee/engine.h"

/* For a float16 DST the IEEE engine runs a call's 16-bit form, and leaves the result unrounded. */
static void compute(sim_target to, const sim_sfpu_step *step) {
  sim_tile result;
  tanto_data_format form = to.precision == TANTO_FLOAT32 ? TANTO_FLOAT32 : TANTO_FLOAT16;
  sim_sfpu_step unrounded = *step;
  if (!step->from[0].data) unrounded.from[0].data = to.tile;
  sim_ieee_engine.sfpu((sim_target){&result, form, true}, &unrounded);
  silicon_current_loops()->store(to, &result, unrounded.from[0].data,
                                 sim_sfpu_rounding_of(step->op, step->mode));
}

void silicon_sfpu_apply(sim_target slot, sim_sfpu_id op, uint32_t param) {
  compute(slot, &(sim_sfpu_step){
                    &sim_sfpu_ops[op], TANTO_FLOAT32, {{slot.tile, TANTO_FLOAT32}}, {param}});
}

/* Only the packer rounds to float16 or to a block format. */
static void typecast(sim_target to, sim_sfpu_step step) {
  if (sim_is_block(step.params[1]) || step.params[1] == TANTO_FLOAT16)
    step.params[1] = TANTO_FLOAT32;
  sim_ieee_engine.sfpu(to, &step);
}

/* The reciprocal is rounded to bfloat16 before it is multiplied. */
static void divide_in_16_bits(sim_target to, const sim_sfpu_step *step) {
  sim_tile quotient = *(const sim_tile *)step->from[0].data;
  silicon_sfpu_apply((sim_target){&quotient, TANTO_BFLOAT16}, SIM_SFPU_recip, 0);
  silicon_sfpu_apply((sim_target){&quotient, TANTO_FLOAT32}, SIM_SFPU_mul_scalar, step->params[0]);
  if (step->params[1])
    silicon_sfpu_apply((sim_target){&quotient, TANTO_FLOAT32},
                       step->params[1] == 1 ? SIM_SFPU_trunc : SIM_SFPU_floor, 0);
  silicon_current_loops()->store(to, &quotient, NULL, SIM_NOT_ROUNDED);
}

/* A random draw in 16 bits is the halves of a 32-bit one, and so no number to round. */
void silicon_sfpu(sim_target to, const sim_sfpu_step *step) {
  sim_sfpu_id id = step->op->id;
  bool is_narrow_call = step->mode && to.precision != TANTO_FLOAT32;
  if (id == SIM_SFPU_typecast && !step->mode) typecast(to, *step);
  else if (sim_is_integer(step->format) || step->op->any_bits ||
           (id == SIM_SFPU_rand && is_narrow_call))
    sim_ieee_engine.sfpu(to, step);
  else if (id == SIM_SFPU_rdiv && is_narrow_call && !(step->mode & SIM_SFPU_APPROXIMATE))
    divide_in_16_bits(to, step);
  else compute(to, step);
}
