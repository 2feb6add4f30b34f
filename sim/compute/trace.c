#include "sim/compute/trace.h"

#include <stdlib.h>
#include <xxhash.h>

#include "sim/chip/fault.h"
#include "sim/compute/vector_unit.h"

/* A handle consists of an unlikely tag byte, its trace's epoch, and its node's number. */
#define HANDLE_TAG 0xA7000000U
enum { EPOCHS = (1 << 24) / SIM_MAX_NODES };

/* A trace that grows this long is run. It is cut after a store if possible, so that no product is
   separated from its sum. */
enum { LONG_TRACE = SIM_MAX_NODES * 3 / 4, FULL_TRACE = SIM_MAX_NODES - SIM_KEPT_VALUES };

static uint32_t first_handle(const sim_trace_state *trace) {
  return HANDLE_TAG + trace->epoch * SIM_MAX_NODES;
}

static uint32_t place_among_kept(const sim_trace_state *trace, uint32_t handle) {
  uint32_t place = 0;
  while (place < SIM_KEPT_VALUES && trace->kept[place] != handle) place++;
  return place;
}

/* To the kernel a handle is a plain word, so any of its words that looks like one counts as
   live. */
typedef struct search {
  const sim_vector_unit *unit;
  uint64_t still_kept;
  uint32_t count, found[SIM_KEPT_VALUES];
} search;

static void see_word(void *data, uint32_t word) {
  search *s = data;
  if (word >> 24 != HANDLE_TAG >> 24) return;
  uint32_t node = word - first_handle(&s->unit->trace),
           place = place_among_kept(&s->unit->trace, word);
  if (place < SIM_KEPT_VALUES) s->still_kept |= UINT64_C(1) << place;
  if (node >= s->unit->trace.count || !sim_has_value(&s->unit->nodes[node])) return;
  for (uint32_t i = 0; i < s->count; i++)
    if (s->found[i] == word) return;
  if (s->count < SIM_KEPT_VALUES) s->found[s->count++] = word;
}

/* Ends the trace with moves of the values that the kernel still holds. */
static void keep_values(sim_kernel *kernel, sim_vector_unit *unit, uint32_t newest) {
  sim_trace_state *trace = &unit->trace;
  search s = {unit};
  see_word(&s, newest);
  sim_class_of(kernel)->each_word(kernel, see_word, &s);
  uint32_t first = first_handle(trace), moved = 0;
  for (uint32_t place = 0; place < SIM_KEPT_VALUES; place++) {
    if (s.still_kept >> place & 1) continue;
    trace->kept[place] = moved < s.count ? s.found[moved++] : 0;
    if (trace->kept[place])
      unit->nodes[trace->count++] = (sim_instruction){
          SIM_I_WRITE, .a = SIM_L_ZERO, .b = SIM_L_ZERO,
          .c = SIM_FIRST_NODE + trace->kept[place] - first, .imm = SIM_L_KEPT + place};
  }
}

static void begin_epoch(sim_trace_state *trace) {
  trace->count = 0;
  for (bool is_taken = true; is_taken;) {
    trace->epoch = (trace->epoch + 1) % EPOCHS;
    is_taken = false;
    for (uint32_t place = 0; place < SIM_KEPT_VALUES; place++)
      is_taken |= trace->kept[place] - first_handle(trace) < SIM_MAX_NODES;
  }
}

static sim_step run_all(sim_kernel *kernel, uint32_t newest) {
  sim_vector_unit *unit = kernel->core->vector_unit;
  sim_trace_state *trace = &unit->trace;
  sim_plan *ready = trace->ready;
  trace->ready = NULL;
  trace->is_one_call = false;
  if (ready) SIM_TRY(sim_run_plan(kernel, ready));
  if (trace->count == 0) return SIM_OK;
  if (kernel->state != SIM_DONE) keep_values(kernel, unit, newest);
  uint32_t count = trace->count;
  begin_epoch(trace);
  return sim_run_trace(kernel, unit->nodes, count);
}

sim_step sim_trace_catch_up(sim_kernel *kernel) {
  kernel->sfpu_is_behind = false;
  return run_all(kernel, 0);
}

sim_step sim_trace_finish(sim_kernel *kernel) {
  if (!kernel->core->vector_unit) return SIM_OK;
  SIM_TRY(sim_trace_catch_up(kernel));
  SIM_TRY(sim_leave_slot(kernel));
  sim_vector_unit_give_back(kernel);
  return SIM_OK;
}

/* The event tells the profiler that the next instructions only build a trace, and cost no
   cycles. */
static sim_step fall_behind(sim_kernel *kernel, sim_vector_unit **unit) {
  SIM_TRY(sim_vector_unit_of(kernel, unit));
  if (!kernel->sfpu_is_behind) SIM_OBSERVE(kernel, SIM_EVENT_ENGINE, .engine = {SIM_OP_SFPU});
  kernel->sfpu_is_behind = true;
  return SIM_OK;
}

static sim_step append(sim_kernel *kernel, sim_vector_unit *unit, sim_instruction in,
                       uint32_t *handle) {
  *handle = first_handle(&unit->trace) + unit->trace.count;
  unit->nodes[unit->trace.count++] = in;
  bool must_run = unit->trace.count >= (in.op == SIM_I_SFPSTORE ? LONG_TRACE : FULL_TRACE);
  return must_run ? run_all(kernel, *handle) : SIM_OK;
}

sim_step sim_trace_word(sim_kernel *kernel, uint32_t word) {
  sim_vector_unit *unit;
  SIM_TRY(fall_behind(kernel, &unit));
  return append(kernel, unit, sim_decode(word, kernel->site), &word);
}

static sim_step find_operand(sim_kernel *kernel, sim_vector_unit *unit, uint32_t handle,
                             uint16_t *operand) {
  sim_trace_state *trace = &unit->trace;
  uint32_t node = handle - first_handle(trace);
  if (node < trace->count && sim_has_value(&unit->nodes[node])) {
    *operand = (uint16_t)(SIM_FIRST_NODE + node);
  } else if (sim_is_fixed(handle) || handle == SIM_L_UNSET) {
    *operand = (uint16_t)handle;
  } else if (handle && place_among_kept(trace, handle) < SIM_KEPT_VALUES) {
    *operand = (uint16_t)(SIM_L_KEPT + place_among_kept(trace, handle));
    trace->is_one_call = false;
  } else {
    return sim_fail(
        kernel, TANTO_BAD_ARGUMENT,
        "this vector no longer exists: only %d outlast the SFPU code that made them, and "
        "only in the kernel's own variables",
        SIM_KEPT_VALUES);
  }
  return SIM_OK;
}

sim_step sim_trace_node(sim_kernel *kernel, sim_instruction node, const uint32_t operands[3],
                        uint32_t *handle) {
  sim_vector_unit *unit;
  SIM_TRY(fall_behind(kernel, &unit));
  if (!sim_is_valid_node(&node))
    return sim_fail(kernel, TANTO_ILLEGAL_INSTRUCTION,
                    "SFPI has no such operation, register or mode");
  SIM_TRY(find_operand(kernel, unit, operands[0], &node.a));
  SIM_TRY(find_operand(kernel, unit, operands[1], &node.b));
  SIM_TRY(find_operand(kernel, unit, operands[2], &node.c));
  sim_drop_unread(&node);
  if (node.op == SIM_I_CONSTANT && node.mod == SIM_VARIABLE_FLOAT && unit->trace.is_literal)
    node.mod = SIM_LITERAL_FLOAT;
  node.site = kernel->site;
  return append(kernel, unit, node, handle);
}

sim_step sim_trace_enter(sim_kernel *kernel, uint32_t slot) {
  sim_vector_unit *unit;
  if (kernel->sfpu_is_behind) SIM_TRY(sim_trace_catch_up(kernel));
  if (slot >= SIM_MAX_SLOTS) return sim_dst_check_size(kernel, (uint64_t)slot + 1);
  SIM_TRY(fall_behind(kernel, &unit));
  sim_machine_enter(&unit->machine, slot);
  return SIM_OK;
}

sim_step sim_trace_leave(sim_kernel *kernel) {
  sim_vector_unit *unit;
  SIM_TRY(sim_vector_unit_of(kernel, &unit));
  SIM_TRY(sim_trace_catch_up(kernel));
  return sim_leave_slot(kernel);
}

/* A call that has issued a plan's code, and changed nothing else. */
typedef struct memo {
  sim_shelved shelved;
  sim_plan *plan;
  uint64_t steps;
  sim_inputs inputs; /* as many as it has */
} memo;

sim_step sim_trace_recall(sim_kernel *kernel, uint32_t function, bool is_literal, bool *is_known) {
  sim_vector_unit *unit;
  SIM_TRY(fall_behind(kernel, &unit));
  SIM_TRY(run_all(kernel, 0));
  const uint64_t call[] = {(uintptr_t)kernel->config->code, function, is_literal};
  uint64_t key = XXH3_64bits(call, sizeof call);
  const memo *known = sim_shelf_find(&kernel->chip->shelf, key, NULL);
  while (known && !sim_class_of(kernel)->has_inputs(kernel, &known->inputs))
    known = sim_shelf_find(&kernel->chip->shelf, key, known);
  *is_known = known;
  sim_trace_state *trace = &unit->trace;
  if (known) {
    trace->ready = known->plan;
    kernel->steps += known->steps;
    return SIM_OK;
  }
  trace->is_literal = is_literal;
  trace->is_one_call = true;
  trace->call_key = key;
  sim_class_of(kernel)->note_inputs(kernel, &trace->inputs);
  return SIM_OK;
}

static void shelve_call(sim_kernel *kernel, const sim_trace_state *trace) {
  size_t bytes = offsetof(memo, inputs.words) + trace->inputs.count * sizeof *trace->inputs.words;
  memo whole = {{.key = trace->call_key},
                trace->ready,
                kernel->steps + 1 - trace->inputs.first_step,
                trace->inputs};
  sim_shelved *copy = sim_shelf_is_full(&kernel->chip->shelf) ? NULL : malloc(bytes);
  if (copy) sim_shelf_put(&kernel->chip->shelf, memcpy(copy, &whole, bytes), bytes);
}

sim_step sim_trace_remember(sim_kernel *kernel) {
  sim_vector_unit *unit;
  SIM_TRY(fall_behind(kernel, &unit));
  sim_trace_state *trace = &unit->trace;
  const sim_code_class *class = sim_class_of(kernel);
  class->note_inputs(kernel, NULL);
  bool is_pure =
      trace->is_one_call && !trace->inputs.has_effects && class->has_inputs(kernel, &trace->inputs);
  trace->is_literal = trace->is_one_call = false;
  if (!is_pure) return SIM_OK;
  trace->ready = sim_shelved_plan(kernel, unit->nodes, trace->count, 1);
  if (!trace->ready) return SIM_OK;
  begin_epoch(trace);
  /* A debugger may want to stop in any call. */
  if (!kernel->config->code->symbols) shelve_call(kernel, trace);
  return SIM_OK;
}
