/* The cycles of a Tensix core's processors, as the ISA's documentation gives them. Any other
   instruction takes one. */
#pragma once

enum {
  /* Until the result can be used. Instructions that do not need it run meanwhile. */
  SIM_RAM_LOAD_CYCLES = 2,
  SIM_L1_LOAD_CYCLES = 8,
  SIM_L1_STORE_CYCLES = 5, /* from one to the next */
  /* The cost of a misprediction. The predictor is not documented, so every taken jump pays it. */
  SIM_JUMP_CYCLES = 3,
  SIM_MULTIPLY_CYCLES = 2,
  /* A division by 0 or 1 is trivial. Any other takes one cycle more than the dividend has bits,
     and at least SIM_LEAST_DIVIDE_CYCLES. */
  SIM_TRIVIAL_DIVIDE_CYCLES = 2,
  SIM_LEAST_DIVIDE_CYCLES = 6,
};
