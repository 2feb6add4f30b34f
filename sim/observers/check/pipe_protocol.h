/* The pedantic rules of circular buffers: reserve, write, push and wait, read, pop in that order,
   and each pipe used as its kind says. */
#ifndef CHECK_PIPE_PROTOCOL_H
#define CHECK_PIPE_PROTOCOL_H

#include "sim/chip/chip.h"

void check_pipe_protocol(sim_kernel *kernel, const sim_event *event);

#endif
