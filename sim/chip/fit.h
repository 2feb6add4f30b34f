/* Whether a card's processors would have room for a kernel. Ours have far more. */
#pragma once

#include "sim/chip/code.h"

/* When the kernel has returned. */
void sim_check_fit(sim_kernel *kernel);

/* Keeps the greater of each size. */
void sim_add_sizes(tanto_kernel_sizes *most, tanto_kernel_sizes more);
