/* The primitives that the headers in kernels/include/tanto/sfpi/ call. */
#include "sim/compute/trace.h"

static sim_step start(sim_kernel *kernel, uint32_t *words) {
  return sim_trace_enter(kernel, words[0]);
}

static sim_step done(sim_kernel *kernel, uint32_t *words) {
  (void)words;
  return sim_trace_leave(kernel);
}

static sim_step issue(sim_kernel *kernel, uint32_t *words) {
  return sim_trace_word(kernel, words[0]);
}

static sim_step add_node(sim_kernel *kernel, uint32_t *words) {
  sim_instruction node = {(uint8_t)words[0], (uint8_t)(words[0] >> 8), .imm = words[4]};
  return sim_trace_node(kernel, node, words + 1, words);
}

static sim_step recall(sim_kernel *kernel, uint32_t *words) {
  bool is_known;
  SIM_TRY(sim_trace_recall(kernel, words[1], words[2], &is_known));
  words[0] = is_known;
  return SIM_OK;
}

static sim_step remember(sim_kernel *kernel, uint32_t *words) {
  (void)words;
  return sim_trace_remember(kernel);
}

#define ROW(name, signature, run, effect) \
  {name, signature, SIM_IN_MATH, run, effect, .traces = true},
/* clang-format off */
static const sim_primitive rows[] = {
  ROW("sfpu_start", "uint32 idst", start, "Makes SFPU code address DST from this slot.")
  ROW("sfpu_done", "", done, "Ends the SFPU code that sfpu_start began.")
  ROW("sfpu_issue", "uint32 word", issue, "Issues one of the chip's instructions.")
  ROW("sfpu_node", "uint32 op_and_mod, uint32 x, uint32 y, uint32 z, uint32 imm -> uint32", add_node,
      "Issues one of SFPI's operations, and returns its value's handle.")
};

/* See tanto/metal/start.s. */
static const sim_primitive call_rows[] = {
  ROW("sfpu_recall", "uint32 context, uint32 function, bool is_literal -> bool", recall,
      "Returns whether the function's SFPU code is known, and has been issued.")
  ROW("sfpu_remember", "", remember, "Ends the call of a function whose code was not known.")
};
/* clang-format on */

SIM_GROUP(metal_sfpi) {
  SIM_ADD_ROWS(SIM_FOR_HEADERS, rows);
  SIM_ADD_ROWS(SIM_FOR_COMPILERS, call_rows);
}
