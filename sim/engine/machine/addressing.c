/* The counter of DST's rows, and the registers that say how it steps. The instructions that set
   them also have fields for the FPU's counters, which are ignored because every FPU init resets
   them. */
#include "sim/engine/machine/parts.h"

enum { ROWS = SIM_MACHINE_SLOTS * SIM_SLOT_ROWS };

static void count_from(sim_addressing *a, uint32_t row) {
  a->counter = a->saved_counter = row % ROWS;
}

static bool set_register(sim_addressing *a, uint32_t reg, uint16_t value) {
  if (reg == SIM_OFFSET_REGISTER) {
    a->offset = value % ROWS;
    a->has_offset = true;
  } else if (reg == SIM_STEP_BASE_REGISTER) {
    a->uses_upper_steps = value & 1;
  } else if (reg - SIM_STEP_REGISTERS < SIM_STEPS) {
    a->steps[reg - SIM_STEP_REGISTERS] = value;
    a->unset_steps &= ~(1U << (reg - SIM_STEP_REGISTERS));
  } else if (reg - SIM_BIAS_REGISTERS < SIM_STEPS) {
    a->biases[reg - SIM_BIAS_REGISTERS] = (uint8_t)value;
  } else {
    return reg - SIM_SOURCE_STEP_REGISTERS < 2 * SIM_STEPS;
  }
  return true;
}

bool sim_steer(sim_addressing *a, const sim_instruction *in) {
  uint32_t word = in->word, rows = word >> 14 & 15;
  bool from_saved = word >> 20 & 1, from_counter = word >> 21 & 1, flips_sources = word >> 22 & 3;
  switch (in->op) {
  case SIM_I_INCRWC:
    if (from_saved) count_from(a, a->saved_counter + rows);
    else a->counter = (a->counter + rows) % ROWS;
    return true;
  case SIM_I_SETRWC:
    if (word & 4 || from_counter)
      count_from(a, rows + (from_counter ? a->counter : from_saved ? a->saved_counter : 0));
    return !flips_sources;
  case SIM_I_SETC16: return set_register(a, word >> 16 & 0xFF, (uint16_t)word);
  default: return in->op == SIM_I_NOP || in->op == SIM_I_STALLWAIT;
  }
}

/* An instruction word's address wraps around, as does a node's negative one. Any other node's
   address can pass the end of DST. */
uint32_t sim_address_of(const sim_addressing *a, const sim_instruction *in) {
  bool is_for_all = (in->mod & SIM_FORMAT_BITS) == SIM_AS_INT32_ALL;
  uint32_t address = in->imm + a->offset + (is_for_all ? a->counter % 4 : a->counter);
  return in->is_word || in->imm > INT32_MAX ? address % ROWS : address;
}

bool sim_step_address(sim_addressing *a, const sim_instruction *in) {
  enum { FROM_SAVED = 1 << 10, CLEARS = 1 << 11, SAVES = 1 << 12, CLEARS_BIAS = 1 << 4 };
  uint32_t index = in->mod >> SIM_STEP_SHIFT & 3;
  if (a->uses_upper_steps || a->is_biased) index += 4;
  uint32_t step = a->steps[index], bias = a->biases[index];
  if (step & CLEARS) count_from(a, 0);
  else if (step & SAVES) count_from(a, a->counter + step);
  else if (step & FROM_SAVED) count_from(a, a->saved_counter + step);
  else a->counter = (a->counter + step) % ROWS;
  a->is_biased = !(bias & CLEARS_BIAS) && a->is_biased != !!(bias & 3);
  return !(a->unset_steps >> index & 1);
}
