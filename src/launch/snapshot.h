/* A program as it was when enqueued. It holds all that the launch needs. */
#pragma once

#include "src/objects/args.h"
#include "src/objects/l1_layout.h"

typedef struct host_snapshot {
  tanto_program *program;
  sim_launch launch;
  host_l1_use l1;
  host_charge l1_charge;
  host_args *args[SIM_MAX_CORES * SIM_KERNEL_KINDS];
  size_t args_count;
  host_object **backings;             /* for each pipe, the persistent buffer under it, or NULL */
  struct host_debugger *debugger;     /* its caller's, which waits for the launch; or NULL */
  struct host_deadline *deadline;     /* while it runs */
  struct host_counts *counts;         /* once it has succeeded */
  struct host_postmortem *postmortem; /* once it has failed */
} host_snapshot;

/* The callbacks must outlast the snapshot. */
tanto_status host_snapshot_take(tanto_program *program, tanto_callbacks *callbacks,
                                host_snapshot **out);
void host_snapshot_free(host_snapshot *snapshot);

/* The caller has the chip to itself. */
tanto_status host_snapshot_run(host_snapshot *snapshot, host_caller *caller, atomic_bool *cancelled,
                               tanto_report *report, sim_error *error);
