/* Kernels' output. The library never prints: it hands each line to the launch's callback. */
#pragma once

#include "sim/base/error.h"
#include "sim/chip/code.h"

/* Each line of the text goes out as "(x,y) kind: line", with no line end. A final "\n" is optional.
   The callback runs on the kernel's thread, one call at a time, and a text's lines stay
   together. */
sim_step sim_print(sim_kernel *kernel, const char *text, size_t bytes);
/* The same for a launch that is over, and so can no longer fail. Returns an errno value, or 0. */
int sim_send_lines(const sim_kernel *kernel, const char *text, size_t bytes);

/* Adds a float or a double with as few digits as give the same number back. */
void sim_print_number(sim_text *text, double value, bool is_float);
