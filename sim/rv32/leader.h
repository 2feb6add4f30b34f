/* A compute kernel that names its threads. Its own image has the code of all three, and only that
   acts on the chip, so it decides the order of events. A follower for each thread decides the rest:
   a call takes its threads' arguments, and what they would not all do is an error. */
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

/* The kernel that stands for it. */
sim_kernel *rv32_math_thread_of(const sim_kernel *kernel);

void rv32_team_drop(struct rv32_team *team);
