/* Circular buffers as an order: a wait follows the push that satisfies it, and a reserve the pop
   that makes its room, but no later one. */
#pragma once

#include "sim/observers/check/state.h"

/* Takes the events from SIM_EVENT_RESERVED to SIM_EVENT_POP. */
void check_pipe_event(checker *c, check_actor *actor, const sim_event *event);
/* Once the launch has ended, reports a pipe whose first frame the math kernel never popped. */
sim_step check_pipes_moved_on(const check_core *core, sim_kernel *math);
void check_pipes_destroy(check_core *core);
