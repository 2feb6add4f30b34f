#include "src/launch/outcome.h"

#include "sim/observers/check/checker.h"
#include "sim/observers/check/written.h"
#include "sim/schedule/run.h"
#include "src/launch/debugger.h"
#include "src/reports/postmortem.h"
#include "src/reports/process_recording.h"

typedef struct outcome {
  host_snapshot *snapshot;
  sim_profiling profiling;
} outcome;

static tanto_status conclude(sim_chip *chip, void *data, tanto_status status) {
  outcome *o = data;
  tanto_program *program = o->snapshot->program;
  if (status != TANTO_OK) {
    o->snapshot->postmortem =
        host_postmortem_take(chip, (host_moment){status, 0, sim_core_count(chip->arch)});
    return status;
  }
  host_counts *counts = o->snapshot->counts = host_counts_gather(chip, program);
  if (!counts || (o->profiling.timing && !host_counts_copy_sources(counts, program)))
    return sim_error_set(chip->launch->error, TANTO_OUT_OF_MEMORY,
                         "the launch ran, but there is no host memory for its report");
  counts->timing = o->profiling.timing;
  o->profiling.timing = NULL;
  return TANTO_OK;
}

/* The model streams to one trace, and the caller's own comes first. */
static sim_trace_sink *choose_trace(host_caller *caller, host_caller *process) {
  if (process && !host_has_trace(caller)) return &process->traces;
  return caller ? &caller->traces : NULL;
}

tanto_status host_run_and_record(sim_chip *chip, host_snapshot *snapshot, host_caller *caller) {
  sim_launch *launch = &snapshot->launch;
  host_caller *process = host_process_recorder();
  outcome o = {snapshot, {choose_trace(caller, process)}};
  bool is_profiled = launch->settings.profile || process || host_is_recording(caller);
  sim_observer *next = launch->observers;
  *next++ = (sim_observer){.end = conclude, .thread_safe = true, .data = &o};
  host_debugger *debugger = snapshot->debugger;
  if (debugger) *next++ = sim_debugger(&debugger->debugging);
  if (debugger && debugger->taps.limit > 0) *next++ = host_taps_observer(&debugger->taps);
  if (is_profiled) *next++ = sim_profiler(&o.profiling);
  if (launch->settings.check != SIM_BASIC) *next++ = sim_checker;
  else check_written_unseen(&chip->memory);
  launch->observer_count = (size_t)(next - launch->observers);
  tanto_status status = sim_run_launch(chip, launch);
  launch->observer_count = 0;
  if (is_profiled && status == TANTO_OK) {
    host_recording_offer(caller, launch->report, snapshot->counts);
    host_recording_offer(process, launch->report, snapshot->counts);
  }
  sim_timing_destroy(o.profiling.timing);
  return status;
}
