#include "sim/compute/vector_unit.h"

#include <stdlib.h>
#include <xxhash.h>

#include "sim/chip/fault.h"
#include "sim/compute/sfpu_faults.h"
#include "sim/compute/sfpu_inits.h"
#include "sim/engine/machine/lookup.h"

_Static_assert((int)SIM_MACHINE_SLOTS == (int)SIM_MAX_SLOTS, "the machine reaches every slot");

static sim_machine *machine_of(const sim_kernel *kernel) {
  return &kernel->core->vector_unit->machine;
}

/* A traced instruction runs after its kernel has moved on, so a report briefly restores the site
   that issued it. Code without a line of the user's is blamed on the call that runs it. */
static sim_origin go_to(sim_kernel *kernel, sim_origin place) {
  sim_origin now = sim_here(kernel);
  kernel->site = place.site;
  kernel->primitive = place.primitive;
  return now;
}

static sim_origin go_back_to(sim_kernel *kernel, sim_site site) {
  bool stays = site == kernel->site || sim_locate(kernel, site).line == 0;
  return go_to(kernel, stays ? sim_here(kernel) : (sim_origin){NULL, site});
}

static bool report(sim_machine *m, sim_fault fault, uint32_t number, uint32_t site) {
  sim_kernel *kernel = m->host.data;
  sim_origin now = go_back_to(kernel, site);
  sim_step step = sim_report_fault(kernel, fault, number);
  go_to(kernel, now);
  return step == SIM_OK;
}

static uint32_t offset_of(uint32_t vector, uint32_t lane) {
  return vector / 2 * 2 * SIM_LANES + 2 * lane + vector % 2;
}

static void take_marks(const sim_kernel *kernel, uint32_t slot, sim_window *window) {
  memset(window->marked, 0, sizeof window->marked);
  if (!sim_dst_has_marks(kernel)) return;
  sim_marks marks = sim_dst_marks(kernel, slot);
  for (uint32_t vector = 0; sim_marked_columns(&marks) && vector < SIM_SLOT_VECTORS; vector++)
    for (uint32_t lane = 0; lane < SIM_LANES; lane++)
      window->marked[vector] |= (uint32_t)sim_is_marked(&marks, offset_of(vector, lane)) << lane;
}

static void give_marks(sim_kernel *kernel, uint32_t slot, const sim_window *window) {
  sim_marks marks = {0};
  for (uint32_t vector = 0; vector < SIM_SLOT_VECTORS; vector++)
    SIM_EACH_BIT(lane, window->marked[vector]) sim_mark(&marks, offset_of(vector, lane), true);
  sim_dst_mark(kernel, slot, &marks);
}

static sim_step find_words(sim_kernel *kernel, uint32_t slot, bool writes, uint32_t **words) {
  if (writes) {
    sim_target to;
    SIM_TRY(sim_dst_target(kernel, slot, &to));
    if (to.empty) memset(to.tile, 0, sizeof *to.tile);
    *words = to.tile->words;
    return SIM_OK;
  }
  sim_slot from;
  SIM_TRY(sim_dst_source(kernel, slot, &from));
  kernel->core->vector_unit->has_read_reduction |= from.reduced;
  *words = (uint32_t *)from.tile->words;
  return SIM_OK;
}

static bool open_slot(sim_machine *m, uint32_t slot, bool writes, uint32_t site) {
  sim_kernel *kernel = m->host.data;
  /* What has been stored can be loaded. */
  if (slot < SIM_MAX_SLOTS && m->dst.writable >> slot & 1) return true;
  uint32_t *words;
  sim_origin now = go_back_to(kernel, site);
  sim_step step = find_words(kernel, slot, writes, &words);
  go_to(kernel, now);
  if (step != SIM_OK) return false;
  m->dst.windows[slot].words = words;
  if (m->dst.readable >> slot & 1) return true;
  take_marks(kernel, slot, &m->dst.windows[slot]);
  if (!m->dst.is_plain)
    kernel->core->vector_unit->types[slot] =
        sim_dst_retype(kernel, slot, sim_typing_of(TANTO_FLOAT32));
  return true;
}

/* Metalium lets 16-bit accesses reach a 32-bit DST's high halves for the formats that need it. */
static bool shows_high_halves(const sim_kernel *kernel) {
  for (const sim_cb *cb = kernel->core->cbs; cb < kernel->core->cbs + SIM_MAX_CBS; cb++)
    if (cb->config && sim_is_integer(cb->config->format)) return true;
  return kernel->config->unpack_to_dest != 0;
}

static sim_step take_unit(sim_kernel *kernel, sim_vector_unit **unit) {
  sim_chip *chip = kernel->chip;
  sim_payer lender = chip->launch->lender;
  pthread_mutex_lock(&chip->idle.lock);
  *unit = chip->idle.count > 0 ? chip->idle.units[--chip->idle.count] : NULL;
  bool is_paid = *unit || !lender.pay || lender.pay(lender.data, sizeof **unit);
  pthread_mutex_unlock(&chip->idle.lock);
  if (!*unit && is_paid) *unit = aligned_alloc(_Alignof(sim_vector_unit), sizeof **unit);
  if (*unit) return SIM_OK;
  if (is_paid) sim_fail(kernel, TANTO_OUT_OF_MEMORY, "no host memory for a core's SFPU");
  else
    sim_fail(kernel, TANTO_DENIED,
             "this core's SFPU passes the host's memory limit: use fewer cores");
  return SIM_FAILED;
}

void sim_vector_unit_give_back(sim_kernel *kernel) {
  sim_chip *chip = kernel->chip;
  pthread_mutex_lock(&chip->idle.lock);
  chip->idle.units[chip->idle.count++] = kernel->core->vector_unit;
  pthread_mutex_unlock(&chip->idle.lock);
  kernel->core->vector_unit = NULL;
}

sim_step sim_vector_unit_of(sim_kernel *kernel, sim_vector_unit **unit) {
  sim_core *core = kernel->core;
  *unit = core->vector_unit;
  if (*unit) return SIM_OK;
  SIM_TRY(take_unit(kernel, unit));
  core->vector_unit = *unit;
  sim_machine_reset(&(*unit)->machine,
                    (sim_machine_host){open_slot, report, kernel, kernel->chip->launch->cancelled});
  (*unit)->machine.dst.shows_high_halves = shows_high_halves(kernel);
  (*unit)->trace = (sim_trace_state){0};
  return SIM_OK;
}

/* Until something else takes its bits, a slot is shown as what was last stored in it. */
static tanto_data_format format_stored(const sim_window *window) {
  static const uint8_t formats[] = {TANTO_FLOAT32, TANTO_FLOAT32, TANTO_FLOAT32, TANTO_FLOAT32,
                                    TANTO_INT32,   TANTO_INT8,    TANTO_UINT16,  TANTO_UINT32,
                                    TANTO_UINT16,  TANTO_UINT32,  TANTO_INT32,   TANTO_FLOAT32,
                                    TANTO_INT32,   TANTO_INT8,    TANTO_UINT16,  TANTO_UINT16};
  return formats[window->stored_as];
}

static void close_slots(sim_kernel *kernel, const tanto_data_format *format) {
  sim_vector_unit *unit = kernel->core->vector_unit;
  const sim_machine_dst *dst = &unit->machine.dst;
  sim_write how = unit->has_read_reduction ? SIM_REDUCED : SIM_MODIFIED;
  SIM_EACH_BIT(slot, format ? 0 : dst->readable & ~dst->writable)
    sim_dst_retype(kernel, slot, unit->types[slot]);
  SIM_EACH_BIT(slot, dst->writable) {
    if (format) sim_dst_wrote(kernel, slot, *format, how);
    else sim_dst_wrote_cells(kernel, slot, format_stored(&dst->windows[slot]), how);
    give_marks(kernel, slot, &dst->windows[slot]);
    kernel->counts.tiles[SIM_UNIT_SFPU]++;
  }
}

static sim_step check_registers(sim_kernel *kernel, const sim_plan *plan, bool is_sfpi) {
  if (plan->crowd <= SIM_GENERAL_REGISTERS && !plan->is_too_crowded) return SIM_OK;
  sim_origin now = go_back_to(kernel, plan->crowd_site);
  if (plan->is_too_crowded)
    sim_fail(kernel, TANTO_BAD_ARGUMENT, "more than %d vectors are alive at once: use each sooner",
             SIM_REGISTERS - SIM_L_DEALT);
  else if (is_sfpi)
    sim_warn(kernel, TANTO_CONTRACT,
             "%u vectors are alive here, and Tenstorrent's compiler refuses what does not fit into "
             "the SFPU's 8 registers: use each sooner, or keep some in DST",
             plan->crowd);
  go_to(kernel, now);
  return plan->is_too_crowded ? SIM_FAILED : SIM_OK;
}

/* A 16-bit DST would keep only their low halves. */
static sim_step check_integers(sim_kernel *kernel, const sim_machine_dst *dst) {
  const uint32_t *words = dst->windows[__builtin_ctz(dst->writable)].words;
  SIM_EACH_ELEMENT(i) {
    if (words[i] <= UINT16_MAX) continue;
    return sim_find(kernel, TANTO_FORMAT_MISMATCH,
                    "a 16-bit DST holds integers from 0 to 65535, and this stores %d: return "
                    "x:to_float(), or use k.math \"int32\"",
                    (int32_t)words[i]);
  }
  return SIM_OK;
}

/* With a `format` for its result, the plan is Tanto's, and takes slots as they are. */
static sim_step run(sim_kernel *kernel, sim_plan *plan, bool is_shelved,
                    const tanto_data_format *format) {
  sim_machine *m = machine_of(kernel);
  SIM_TRY(check_registers(kernel, plan, !format));
  sim_sfpu_hand_over(kernel, m);
  kernel->core->vector_unit->has_read_reduction = false;
  m->dst.precision = sim_dst_precision(kernel);
  m->dst.is_plain = format;
  m->dst.readable = m->dst.writable = 0;
  m->cycles = 0;
  uint32_t *last_slot = &sim_compute_of(kernel)->dst.last_slot;
  if (!m->addressing.has_offset) m->addressing.offset = *last_slot * SIM_SLOT_ROWS;
  if (!is_shelved || !sim_plan_look_up(plan, m, &kernel->chip->shelf)) sim_plan_run(plan, m);
  if (!kernel->sfpu_is_behind) sim_machine_idle(m);
  if (format && *format == TANTO_INT32 && !kernel->config->fp32_dst && !m->has_failed)
    m->has_failed = check_integers(kernel, &m->dst) != SIM_OK;
  close_slots(kernel, format);
  *last_slot = m->addressing.offset / SIM_SLOT_ROWS;
  if (m->has_failed) return SIM_FAILED;
  sim_sfpu_take_back(kernel, m);
  SIM_OBSERVE(kernel, SIM_EVENT_ENGINE,
              .engine = {SIM_OP_SFPU, .slot = m->dst.writable ? __builtin_ctz(m->dst.writable) : 0,
                         .cycles = (uint32_t)m->cycles, .was_traced = true});
  return SIM_OK;
}

sim_plan *sim_shelved_plan(sim_kernel *kernel, const sim_instruction *trace, uint32_t count,
                           uint32_t repeats) {
  sim_shelf *shelf = &kernel->chip->shelf;
  uint64_t key = XXH3_64bits_withSeed(trace, count * sizeof *trace, repeats);
  sim_plan *plan = (sim_plan *)sim_shelf_find(shelf, key, NULL);
  if (plan || sim_shelf_is_full(shelf)) return plan;
  plan = sim_plan_make(trace, count, repeats);
  if (!plan) return NULL;
  plan->shelved.key = key;
  sim_shelf_put(shelf, &plan->shelved, sim_plan_bytes(count));
  return plan;
}

static sim_step plan_and_run(sim_kernel *kernel, const sim_instruction *trace, uint32_t count,
                             uint32_t repeats, const tanto_data_format *format) {
  sim_plan *plan = sim_shelved_plan(kernel, trace, count, repeats);
  if (plan) return run(kernel, plan, true, format);
  plan = sim_plan_make(trace, count, repeats);
  if (!plan) return sim_fail(kernel, TANTO_OUT_OF_MEMORY, "no host memory for the SFPU's code");
  sim_step step = run(kernel, plan, false, format);
  free(plan);
  return step;
}

sim_step sim_run_plan(sim_kernel *kernel, sim_plan *plan) { return run(kernel, plan, true, NULL); }

sim_step sim_run_trace(sim_kernel *kernel, const sim_instruction *trace, uint32_t count) {
  return plan_and_run(kernel, trace, count, 1, NULL);
}

sim_step sim_leave_slot(sim_kernel *kernel) {
  sim_machine_leave(machine_of(kernel));
  return machine_of(kernel)->has_failed ? SIM_FAILED : SIM_OK;
}

sim_step sim_map_slot(sim_kernel *kernel, uint32_t slot, const sim_instruction *trace,
                      uint32_t count, tanto_data_format format) {
  sim_vector_unit *unit;
  SIM_TRY(sim_vector_unit_of(kernel, &unit));
  SIM_TRY(sim_dst_check_size(kernel, (uint64_t)slot + 1));
  sim_machine_enter(&unit->machine, slot);
  SIM_TRY(plan_and_run(kernel, trace, count, SIM_SLOT_VECTORS, &format));
  return sim_leave_slot(kernel);
}
