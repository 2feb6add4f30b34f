/* Runs a compute kernel that names its threads. The leader is the merged image, which has the code
   of all three threads. Only the leader acts on the chip, so it decides the order of events. One
   follower for each thread decides the rest: a call takes its arguments from the followers that
   make it, and it is an error if they disagree with each other or do not reach the call. */
#pragma once

#include "sim/rv32/image.h"

/* For the image's sim_code_class. */
sim_step rv32_leader_start(sim_kernel *kernel);
sim_step rv32_leader_resume(sim_kernel *kernel, uint64_t fuel);
void rv32_leader_stop(sim_kernel *kernel);
sim_step rv32_leader_reach(sim_kernel *kernel, uint32_t address, uint32_t bytes, uint8_t **out);

/* Before each call, each access outside RAM, and any instruction while the hart `has_led`. Unless
   this returns SIM_OK, the instruction must be tried again. */
sim_step rv32_lead(sim_kernel *kernel, const rv32_instruction *at);

/* The sim_kernel of the math thread's follower. */
sim_kernel *rv32_math_thread_of(const sim_kernel *kernel);

void rv32_team_drop(struct rv32_team *team);
