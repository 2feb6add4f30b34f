/* Counts, in the kernel's `pace`, the cycles for which instructions would stall the chip's
   pipeline. */
#pragma once

#include "sim/rv32/image.h"

/* The ops that can stall, other than an access. The interpreter's tables need it as a constant. */
#define RV32_MAY_STALL(op)                                        \
  ((op) == RV32_JAL || (op) == RV32_JALR || RV32_IS_BRANCH(op) || \
   ((op) >= RV32_MUL && (op) <= RV32_REMU))

/* Call just before the instruction runs, with the kernel's steps so far. */
void rv32_price(sim_kernel *kernel, const rv32_instruction *at, uint64_t steps);
/* Call likewise while `pace.idles` is set, before the instruction's event. */
void rv32_go_on_idly(sim_kernel *kernel, const rv32_instruction *at, uint64_t steps);
/* After a call that stands for a routine of the compiler's library. */
void rv32_price_routine(sim_kernel *kernel, const sim_primitive *routine);
