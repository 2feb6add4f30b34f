/* The planner. A trace is the instruction words and SFPI nodes that a kernel has issued, in order.
   Its plan is what Tenstorrent's compiler would have made of them: products are fused, and each
   value has a register. */
#pragma once

#include "sim/engine/machine/machine.h"
#include "sim/engine/machine/shelf.h"

typedef struct sim_plan {
  sim_shelved shelved;
  uint32_t count, repeats;
  /* The most values that are alive at once, and where. The chip needs a register for each. */
  uint32_t crowd, crowd_site;
  bool is_too_crowded; /* even the machine has too few, so the plan cannot run */
  /* See lookup.h. */
  atomic_uint runs;
  _Atomic(const struct sim_lookup *) lookup;
  sim_instruction code[];
} sim_plan;

static inline size_t sim_plan_bytes(uint32_t count) {
  return sizeof(sim_plan) + count * sizeof(sim_instruction);
}

/* The nodes must be valid, with each unread operand dropped, and name only earlier values. A WRITE
   may also go to a kept register, as the last of them. NULL without memory. */
sim_plan *sim_plan_make(const sim_instruction *trace, uint32_t count, uint32_t repeats);

void sim_plan_run(const sim_plan *plan, sim_machine *m);
