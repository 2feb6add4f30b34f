/* The trace of a compiled kernel's SFPU code. Whether a product is fused depends on its later uses,
   so instruction words and SFPI nodes are only recorded as they are issued. They run at the end of
   their wrapper, or before the next call that could see DST. The kernel refers to each vector by a
   handle. */
#pragma once

#include "sim/chip/chip.h"
#include "sim/engine/machine/instruction.h"

sim_step sim_trace_word(sim_kernel *kernel, uint32_t word);
/* Its operands are handles, or the numbers of the registers that never change. */
sim_step sim_trace_node(sim_kernel *kernel, sim_instruction node, const uint32_t operands[3],
                        uint32_t *handle);

/* Runs what has been recorded. Call only while `kernel->sfpu_is_behind`. */
sim_step sim_trace_catch_up(sim_kernel *kernel);
/* When the kernel has returned. */
sim_step sim_trace_finish(sim_kernel *kernel);

/* A wrapper's start and end. */
sim_step sim_trace_enter(sim_kernel *kernel, uint32_t slot);
sim_step sim_trace_leave(sim_kernel *kernel);

/* These go before and after a call of a function that may only issue SFPU code. If any core has
   made the call before with the same values in its memory, `*is_known` is set and the kernel must
   skip the call. `is_literal` means that a compiler could compute all of the function's floats. */
sim_step sim_trace_recall(sim_kernel *kernel, uint32_t function, bool is_literal, bool *is_known);
sim_step sim_trace_remember(sim_kernel *kernel);
