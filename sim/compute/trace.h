/* Compiled kernels' SFPU code. Whether a product is fused depends on its later uses, so words and
   nodes are only noted as they are issued. They run at a wrapper's end, or before the next call
   that could see DST. A kernel knows a value by a handle. */
#pragma once

#include "sim/chip/chip.h"
#include "sim/engine/machine/instruction.h"

sim_step sim_trace_word(sim_kernel *kernel, uint32_t word);
/* Its operands are handles, or the numbers of the registers that never change. */
sim_step sim_trace_node(sim_kernel *kernel, sim_instruction node, const uint32_t operands[3],
                        uint32_t *handle);

/* While `kernel->sfpu_is_behind`. */
sim_step sim_trace_catch_up(sim_kernel *kernel);
/* When the kernel has returned. */
sim_step sim_trace_finish(sim_kernel *kernel);

/* A wrapper's start and end. */
sim_step sim_trace_enter(sim_kernel *kernel, uint32_t slot);
sim_step sim_trace_leave(sim_kernel *kernel);

/* Around a call of a function that may do nothing but issue SFPU code. If any core has made the
   call before, from the same values in its memory, then it `is_known`, and must be skipped. With
   `is_literal`, a compiler could work out all of its floats. */
sim_step sim_trace_recall(sim_kernel *kernel, uint32_t function, bool is_literal, bool *is_known);
sim_step sim_trace_remember(sim_kernel *kernel);
