/* Checks that a kernel's code, data and stack would fit a card's processor. The simulated
   processors have far more room. */
#pragma once

#include "sim/chip/code.h"

/* Warns if the kernel would not fit. Call when it has returned. */
void sim_check_fit(sim_kernel *kernel);

/* Keeps the greater of each size. */
void sim_add_sizes(tanto_kernel_sizes *most, tanto_kernel_sizes more);
