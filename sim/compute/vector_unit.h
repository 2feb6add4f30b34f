/* A core's vector unit, which connects an SFPU machine (sim/engine/machine) to the core's DST. */
#pragma once

#include "sim/compute/dst.h"
#include "sim/engine/machine/plan.h"

/* What trace.c has yet to run, and what it keeps from trace to trace. */
typedef struct sim_trace_state {
  sim_plan *ready; /* on the shelf; it comes before the nodes */
  uint32_t count, epoch;
  uint32_t kept[SIM_KEPT_VALUES]; /* handles, or 0 */
  bool is_literal;                /* every float is a constant to the compiler */
  bool is_one_call; /* the nodes are all of one call's, and need nothing from before */
  uint64_t call_key;
  sim_inputs inputs;
} sim_trace_state;

typedef struct sim_vector_unit {
  sim_machine machine;
  sim_typing types[SIM_MAX_SLOTS]; /* of the open slots, before they were opened */
  bool has_read_reduction;
  sim_trace_state trace;
  sim_instruction nodes[SIM_MAX_NODES];
} sim_vector_unit;

/* Gives the core's unit, which is allocated and reset when the kernel first asks for it. */
sim_step sim_vector_unit_of(sim_kernel *kernel, sim_vector_unit **unit);
/* Call when the kernel has returned, so that another core of the launch can reuse the unit. */
void sim_vector_unit_give_back(sim_kernel *kernel);

/* Finds the trace's plan on the launch's shelf, or puts it there. NULL if there is no room. */
sim_plan *sim_shelved_plan(sim_kernel *kernel, const sim_instruction *trace, uint32_t count,
                           uint32_t repeats);
/* These three need the unit. */
sim_step sim_run_plan(sim_kernel *kernel, sim_plan *plan);
sim_step sim_run_trace(sim_kernel *kernel, const sim_instruction *trace, uint32_t count);
/* Ends what sim_machine_enter has begun. */
sim_step sim_leave_slot(sim_kernel *kernel);

/* For Tanto's `map`: runs a trace once for each vector of a slot. The trace must step the address
   itself, and store `format`: floats as SIM_AS_DST_FLOAT, and integers as SIM_AS_INT32. */
sim_step sim_map_slot(sim_kernel *kernel, uint32_t slot, const sim_instruction *trace,
                      uint32_t count, tanto_data_format format);
