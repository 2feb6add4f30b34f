/* Traces for the machine of machine.h, as SFPI's headers would issue them. */
#pragma once

#include "spec/support/machine.h"

enum { ZEROES = SIM_L_ZERO };

static sim_instruction trace[SIM_MAX_NODES];
static uint32_t trace_count;

static inline uint16_t add_node(sim_instruction made) {
  CHECK(sim_is_valid_node(&made));
  sim_drop_unread(&made);
  made.site = trace_count;
  trace[trace_count] = made;
  return (uint16_t)(SIM_FIRST_NODE + trace_count++);
}

#define NODE(name, mod, y, z, ...) \
  add_node((sim_instruction){SIM_I_##name, mod, .b = (y), .c = (z), __VA_ARGS__})

static inline void add_word(uint32_t word) { trace[trace_count++] = sim_decode(word, word); }

static inline uint16_t constant(uint32_t bits, uint8_t kind) {
  return NODE(CONSTANT, kind, ZEROES, ZEROES, .imm = bits);
}

static inline uint16_t load(uint8_t format, uint32_t vector) {
  return NODE(SFPLOAD, format | SIM_NO_STEP, ZEROES, ZEROES, .imm = 2 * vector);
}

static inline void store(uint16_t value, uint8_t format, uint32_t vector) {
  NODE(SFPSTORE, format | SIM_NO_STEP, value, ZEROES, .imm = 2 * vector);
}

static inline void begin_if(uint16_t value, uint8_t signs) {
  NODE(SFPPUSHC, 0, ZEROES, ZEROES);
  uint16_t holds = NODE(TEST, signs, ZEROES, value);
  NODE(SFPSETCC, 2, ZEROES, holds);
}

static inline void begin_else(void) { NODE(SFPCOMPC, 0, ZEROES, ZEROES); }
static inline void end_if(void) { NODE(SFPPOPC, 0, ZEROES, ZEROES); }
static inline void next_vector(void) { add_word(INCRWC << 24 | 2 << 14); }

/* Ends the trace. */
static inline sim_plan *plan_of_trace(uint32_t repeats) {
  sim_plan *plan = sim_plan_make(trace, trace_count, repeats);
  CHECK(plan);
  trace_count = 0;
  return plan;
}

static inline void run_trace(uint32_t repeats) {
  sim_plan *plan = plan_of_trace(repeats);
  sim_plan_run(plan, &machine);
  free(plan);
}
