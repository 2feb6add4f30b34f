/* Declarations that are private to the files of the SFPU machine. */
#pragma once

#include "sim/engine/machine/machine.h"
#include "sim/tables/sfpu_ops.h"

#define SIM_EACH_LANE(lane) for (uint32_t lane = 0; (lane) < SIM_LANES; (lane)++)

/* Reports a fault, and returns whether to continue. */
static inline bool sim_complain(sim_machine *m, sim_fault fault, uint32_t number, uint32_t site) {
  m->has_failed = m->has_failed || !m->host.report(m, fault, number, site);
  return !m->has_failed;
}

static inline void sim_update_enabled(sim_machine *m) {
  m->enabled = (m->flags.set | ~m->flags.used) & ~m->masked_rows;
}

/* Returns the lanes to fill with a result. They reach the register when the cycle ends, unless the
   register is read-only. */
static inline sim_lanes *sim_result_for(sim_machine *m, uint32_t to, uint32_t lanes,
                                        sim_doubt doubt) {
  sim_result *result = &m->results[m->result_count];
  m->result_count += to < SIM_GENERAL_REGISTERS || to >= SIM_L_MACRO;
  result->to = to, result->lanes = lanes, result->doubt = doubt;
  return &result->value;
}

/* The same for an instruction's own result. A node's takes effect at once. */
static inline sim_lanes *sim_target_of(sim_machine *m, const sim_instruction *in, sim_doubt doubt) {
  if (in->is_word) return sim_result_for(m, in->d, m->enabled, doubt);
  m->doubts[in->d] = (doubt & sim_doubt_in(m->enabled)) | (uint32_t)~m->enabled;
  return &m->registers[in->d];
}

/* How many registers a table's instruction reads. */
static inline uint32_t sim_table_registers(const sim_instruction *in) {
  return in->op == SIM_I_SFPLUTFP32 && (in->mod & 10) != 10 ? 7 : 4;
}

/* execute.c */
void sim_execute(sim_machine *m, const sim_instruction *in);
void sim_end_cycle(sim_machine *m);

/* flags.c */
void sim_set_flags(sim_machine *m, uint32_t lanes, sim_doubt doubt, uint32_t site);
void sim_execute_on_flags(sim_machine *m, const sim_instruction *in);

/* config.c */
void sim_configure_machine(sim_machine *m, const sim_instruction *in);
void sim_read_special(sim_machine *m, uint32_t which, sim_lanes *out);
/* The enabled lanes' generators go on to their next numbers. */
void sim_draw(sim_machine *m, sim_lanes *out);

/* shuffle.c */
void sim_swap(sim_machine *m, const sim_instruction *in);
void sim_transpose(sim_machine *m, uint32_t first);
void sim_shuffle(sim_machine *m, const sim_instruction *in);

/* addressing.c: the first returns false for a word that it does not know. */
bool sim_steer(sim_addressing *addressing, const sim_instruction *in);
uint32_t sim_address_of(const sim_addressing *addressing, const sim_instruction *in);
/* Returns false if nothing has set that step. */
bool sim_step_address(sim_addressing *addressing, const sim_instruction *in);

/* transfer.c: the first returns NULL once the machine has failed. */
sim_window *sim_open_slot(sim_machine *m, uint32_t slot, bool writes, uint32_t site);
void sim_load_lanes(sim_machine *m, const sim_instruction *in, uint32_t address);
void sim_store_lanes(sim_machine *m, const sim_instruction *in, uint32_t address);

/* macros.c */
void sim_schedule_macro(sim_machine *m, const sim_instruction *macro, uint32_t address);
/* Runs what is due in this cycle, and returns the set of units that it takes. */
unsigned sim_run_due(sim_machine *m, bool is_vector_cycle);
