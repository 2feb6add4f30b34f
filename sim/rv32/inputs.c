#include "sim/rv32/inputs.h"

#include "sim/api/catalogue.h"
#include "sim/api/threads.h"
#include "sim/rv32/leader.h"

/* An input's place is a word's address, or STACK_POINTER. IN_MATH_THREAD is added for the inputs of
   the math thread's follower. */
enum { STACK_POINTER = 0, IN_MATH_THREAD = 1 };

static bool read_place(const sim_kernel *kernel, uint32_t place, uint32_t *value) {
  if (place & IN_MATH_THREAD) kernel = rv32_math_thread_of(kernel);
  uint32_t address = place & ~(uint32_t)IN_MATH_THREAD, undefined = 0;
  const void *word = address == STACK_POINTER ? (const void *)&rv32_hart_of(kernel)->x[RV32_SP]
                                              : rv32_memory_at(kernel, address, sizeof *value);
  const uint8_t *bits = word ? sim_undefined_in_ram(kernel, address) : NULL;
  if (word) memcpy(value, word, sizeof *value);
  if (bits) memcpy(&undefined, bits, sizeof undefined);
  return word && !undefined;
}

static void add(const sim_kernel *kernel, uint32_t address) {
  sim_inputs *inputs = rv32_hart_of(kernel)->inputs;
  uint32_t place = address | (kernel->thread ? IN_MATH_THREAD : 0), value;
  for (uint32_t i = 0; i < inputs->count; i++)
    if (inputs->words[i].place == place) return;
  inputs->has_effects |= inputs->count == SIM_MAX_INPUTS || !read_place(kernel, address, &value);
  if (!inputs->has_effects) inputs->words[inputs->count++] = (struct sim_input_word){place, value};
}

static void begin(sim_kernel *kernel, sim_inputs *inputs) {
  rv32_hart *hart = rv32_hart_of(kernel);
  hart->inputs = inputs;
  hart->own_stack_end = hart->x[RV32_SP];
  if (inputs) add(kernel, STACK_POINTER);
}

void rv32_note_inputs(sim_kernel *kernel, sim_inputs *inputs) {
  sim_find_shares();
  if (inputs) inputs->count = inputs->first_step = inputs->has_effects = 0;
  begin(kernel, inputs);
  if (rv32_image_of(kernel)->threads[SIM_MATH]) begin(rv32_math_thread_of(kernel), inputs);
}

bool rv32_has_inputs(const sim_kernel *kernel, const sim_inputs *inputs) {
  for (uint32_t i = 0, value; i < inputs->count; i++)
    if (!read_place(kernel, inputs->words[i].place, &value) || value != inputs->words[i].value)
      return false;
  return true;
}

/* A store counts as a load: in the end, the word must be as it was. */
static void note_bytes(const sim_kernel *kernel, uint32_t address, uint32_t bytes) {
  const rv32_hart *hart = rv32_hart_of(kernel);
  hart->inputs->has_effects |= !rv32_is_ram(address) || !rv32_memory_at(kernel, address, bytes);
  for (uint32_t at = address & ~3U; at < address + bytes && !hart->inputs->has_effects; at += 4)
    if (at >= hart->own_stack_end) add(kernel, at);
}

static void note_call(const sim_kernel *kernel, const sim_primitive *call) {
  const rv32_hart *hart = rv32_hart_of(kernel);
  const uint32_t *words = &hart->x[RV32_A0];
  sim_role role = sim_share_of(call)->role;
  /* An observer must see every copy, so under one a call that copies is never skipped. */
  if (role >= SIM_COPIES && !SIM_OBSERVED(kernel)) {
    note_bytes(kernel, words[0], words[2]);
    if (role != SIM_FILLS) note_bytes(kernel, words[1], words[2]);
  } else if (!call->traces && !(call->is_pure && call->api == SIM_FOR_COMPILERS)) {
    hart->inputs->has_effects = true;
  }
}

void rv32_note(sim_kernel *kernel, const rv32_instruction *at) {
  rv32_hart *hart = rv32_hart_of(kernel);
  if (at->op == RV32_ECALL && sim_primitive_at(hart->x[RV32_T0]))
    note_call(kernel, sim_primitive_at(hart->x[RV32_T0]));
  if (!RV32_IS_ACCESS(at->op)) return;
  if (!kernel->thread && !hart->inputs->first_step) hart->inputs->first_step = kernel->steps;
  note_bytes(kernel, hart->x[at->rs1] + (uint32_t)at->imm, rv32_width_of(at->op));
}

/* During a call only the saved registers matter. */
void rv32_each_word(const sim_kernel *kernel, sim_see_word *see, void *data) {
  const rv32_hart *hart = rv32_hart_of(kernel);
  SIM_EACH_BIT(saved, 0x0FFC0300) see(data, hart->x[saved]);
  for (uint64_t at = (hart->x[RV32_SP] - SIM_RAM_BASE) & ~3U; at + 4 <= hart->ram_bytes; at += 4) {
    uint32_t word;
    memcpy(&word, hart->ram + at, sizeof word);
    see(data, word);
  }
}
