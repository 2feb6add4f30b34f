/* The operations that take tiles through the unpacker and the FPU into a DST slot. */
#pragma once

#include "sim/compute/unpacker.h"

/* For the families SIM_COPY, SIM_TRANSPOSE and SIM_BROADCAST. */
sim_step sim_fpu_copy(sim_kernel *kernel, sim_operation operation, sim_input from, uint32_t slot);
/* For the families SIM_ELTWISE, SIM_MATMUL, SIM_REDUCE and SIM_ROW_MAXIMA. */
sim_step sim_fpu_binary(sim_kernel *kernel, sim_operation operation, sim_input first,
                        sim_input second, uint32_t slot);
/* Likewise, but for the pair of tiles that has waited longest in the source registers. */
sim_step sim_fpu_unpacked(sim_kernel *kernel, sim_operation operation, uint32_t faces,
                          uint32_t slot);
/* SIM_REUSE_DST: the slot is the other operand. */
sim_step sim_fpu_reuse(sim_kernel *kernel, sim_operation operation, sim_input from, uint32_t slot);
sim_step sim_fpu_transpose_slot(sim_kernel *kernel, bool as_32_bits, uint32_t slot);
