/* The pedantic rules of circular buffers: reserve, write, push and wait, read, pop in that order,
   and each pipe used as its kind says. */
#pragma once

#include "sim/chip/chip.h"

void check_pipe_protocol(sim_kernel *kernel, const sim_event *event);
