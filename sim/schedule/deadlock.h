/* The report of a launch that ended with kernels unfinished: a deadlock, or a cancellation. */
#pragma once

#include "sim/chip/chip.h"

tanto_status sim_report_stall(const sim_chip *chip, tanto_status code);
/* Whether the kernel is blocked. False once its wait could end, even if it has not run since. */
bool sim_is_waiting(const sim_kernel *kernel);
/* Adds the call that a waiting kernel is in, with the amount that it needs and the amount there. */
void sim_describe_wait(sim_text *text, const sim_kernel *kernel);
