/* A launch's warnings: one for each kind of finding and place, however often it is made. */
#pragma once

#include "sim/chip/launch.h"

enum { SIM_MAX_WARNINGS = 100 };

typedef struct sim_warnings {
  struct sim_warning *items[SIM_MAX_WARNINGS];
  size_t count;
} sim_warnings;

/* Counts one. Returns where to write it if it is the first, or on a lower core; else NULL. */
sim_error *sim_warnings_count(sim_warnings *warnings, const sim_kernel *kernel, tanto_status code,
                              const char *format);

/* In the order that they were first made. */
const sim_error *sim_warning_at(const sim_warnings *warnings, size_t index);

/* Moves them to the launch's report, in order of file and line, and tells the host of each. */
void sim_warnings_hand_over(sim_warnings *warnings, const sim_launch *launch);
void sim_warnings_free(tanto_report *report);
