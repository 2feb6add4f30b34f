/* The interpreter's slow path, for use under an observer. It sends an event for each access, and
   tracks undefined bits (taint) through the registers until they decide something. */
#pragma once

#include "sim/rv32/decode.h"
#include "sim/rv32/hart.h"

/* Before the instruction runs. */
sim_step rv32_watch(sim_kernel *kernel, const rv32_instruction *at);
/* Instead of sim_call. */
sim_step rv32_watch_call(sim_kernel *kernel, const sim_primitive *primitive);

void rv32_set_taint(rv32_taint *taint, uint32_t reg, uint32_t bits, sim_cause cause);
