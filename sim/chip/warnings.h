/* A launch's warnings. Repeats of the same finding at the same line are counted as one warning. */
#pragma once

#include "sim/chip/launch.h"

enum { SIM_MAX_WARNINGS = 100 };

typedef struct sim_warnings {
  struct sim_warning *items[SIM_MAX_WARNINGS];
  size_t count;
} sim_warnings;

/* Counts a warning. Returns the error to fill in if this is its first occurrence or comes from a
   lower core, and otherwise NULL. */
sim_error *sim_warnings_count(sim_warnings *warnings, const sim_kernel *kernel, tanto_status code,
                              const char *format);

/* Warnings are indexed in the order of their first occurrence. */
const sim_error *sim_warning_at(const sim_warnings *warnings, size_t index);

/* Moves the warnings to the launch's report, sorted by file and line, and passes each to the
   host. */
void sim_warnings_hand_over(sim_warnings *warnings, const sim_launch *launch);
void sim_warnings_free(tanto_report *report);
