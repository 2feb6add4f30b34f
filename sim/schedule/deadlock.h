/* The report of a launch that ended with kernels unfinished: a deadlock, or a cancellation. */
#pragma once

#include "sim/chip/chip.h"

tanto_status sim_report_stall(const sim_chip *chip, tanto_status code);
/* False once what it waited for has come, even if it has not run since. */
bool sim_is_waiting(const sim_kernel *kernel);
/* The call that a waiting kernel is in, what it needs and what it has. */
void sim_describe_wait(sim_text *text, const sim_kernel *kernel);
