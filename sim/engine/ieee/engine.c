#include "sim/engine/ieee/engine.h"

#include "sim/engine/ieee/convert.h"
#include "sim/engine/ieee/fpu_step.h"
#include "sim/engine/ieee/sfpu_step.h"
#include "sim/engine/sign_magnitude.h"

static void unpack(sim_target to, sim_source from, sim_move how) {
  (void)how;
  uint16_t rounded[SIM_TILE_SIZE];
  if (to.precision == TANTO_BFLOAT16 && !sim_is_integer(from.format) &&
      sim_formats[from.format].fraction_bits > sim_formats[TANTO_BFLOAT16].fraction_bits) {
    sim_convert(rounded, TANTO_BFLOAT16, from.data, from.format, SIM_TILE_SIZE);
    from = (sim_source){rounded, TANTO_BFLOAT16};
  }
  ieee_current_loops()->widen[from.format](to.tile, from.data, SIM_TILE_SIZE);
}

static void rectify(sim_tile *tile, tanto_data_format held, sim_relu relu) {
  ieee_sfpu_apply((sim_target){tile, TANTO_FLOAT32}, SIM_SFPU_relu, held, tile, tile, 0);
  if (relu.mode == SIM_ZERO_RELU || sim_is_integer(held)) return;
  for (size_t i = 0; i < SIM_TILE_SIZE; i++) {
    float *x = &tile->floats[i];
    if (relu.mode == SIM_ZERO_UP_TO && *x <= relu.threshold) *x = 0;
    if (relu.mode == SIM_CLAMP_TO && *x > relu.threshold) *x = relu.threshold;
  }
}

/* `sum` may be the tile `from`. */
static void accumulate(void *to, const sim_pack_step *step, const sim_tile *from, sim_tile *sum) {
  tanto_data_format held = step->from.format;
  sim_tile old;
  sim_convert(&old, held, to, step->format, SIM_TILE_SIZE);
  if (step->as_chip && sim_is_integer(held) && sim_element_bytes(step->format) == 4)
    for (size_t i = 0; i < SIM_TILE_SIZE; i++)
      sum->words[i] =
          sim_sign_magnitude_add(old.words[i], (int32_t)sim_converting_load(from->words[i]));
  else ieee_sfpu_apply((sim_target){sum, TANTO_FLOAT32}, SIM_SFPU_add_dst, held, from, &old, 0);
  sim_convert(to, step->format, sum, held, SIM_TILE_SIZE);
}

static void pack(void *to, const sim_pack_step *step) {
  const sim_tile *from = step->from.data;
  tanto_data_format held = step->from.format;
  sim_tile changed;
  if (step->mask != SIM_WHOLE || step->relu.mode) {
    changed = *from;
    from = &changed;
    sim_tile_mask(&changed, step->mask);
    if (step->relu.mode) rectify(&changed, held, step->relu);
  }
  if (step->accumulates) {
    accumulate(to, step, from, &changed);
  } else if (step->format == TANTO_BFLOAT4_B && step->as_chip && held == TANTO_FLOAT32) {
    sim_pack_as_bfloat4_b(to, from->floats, step->is_precise);
  } else if (step->format == TANTO_BFLOAT16 && step->precision == TANTO_BFLOAT16 &&
             held == TANTO_FLOAT32) {
    ieee_current_loops()->high_halves(to, from);
  } else {
    sim_convert(to, step->format, from, held, SIM_TILE_SIZE);
  }
}

const sim_engine sim_ieee_engine = {unpack,      ieee_eltwise, ieee_matmul,
                                    ieee_reduce, ieee_sfpu,    pack};
