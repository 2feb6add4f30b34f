#include "src/launch/outcome.h"

#include "src/reports/counts.h"
#include "src/reports/postmortem.h"
#include "src/reports/recording.h"

typedef struct run {
  host_snapshot *snapshot;
  sim_profile *profile;
} run;

static tanto_status add_timing(host_facts *facts, const sim_chip *chip, const run *r) {
  facts->timing = sim_profile_replay(r->profile, chip, host_recording_lock_trace());
  host_recording_unlock_trace();
  if (!facts->timing || !host_facts_copy_sources(facts, r->snapshot->program))
    return TANTO_OUT_OF_MEMORY;
  if (facts->timing->unmodelled && sim_cancelled(chip))
    return sim_error_set(chip->launch->error, TANTO_CANCELLED,
                         "the launch had ended, but its timing model was stopped");
  tanto_report *report = chip->launch->report;
  report->cycles = facts->timing->cycles;
  report->bottleneck = facts->timing->bottleneck;
  report->unmodelled = facts->timing->unmodelled;
  return TANTO_OK;
}

static tanto_status conclude(sim_chip *chip, tanto_status status, void *data) {
  const run *r = data;
  if (status != TANTO_OK) {
    r->snapshot->postmortem = host_postmortem_take(chip, status);
    return status;
  }
  host_facts *facts = r->snapshot->facts = host_facts_gather(chip, r->snapshot->program);
  if (!facts) status = TANTO_OUT_OF_MEMORY;
  else if (r->profile) status = add_timing(facts, chip, r);
  if (status != TANTO_OUT_OF_MEMORY) return status;
  return sim_error_set(chip->launch->error, status,
                       "the launch ran, but there is no host memory for its report");
}

tanto_status host_run_and_record(sim_chip *chip, host_snapshot *snapshot) {
  sim_launch *launch = &snapshot->launch;
  run r = {snapshot};
  if (launch->settings.profile || host_is_recording()) {
    r.profile = sim_profile_create(chip->arch, launch);
    if (!r.profile)
      return sim_error_set(launch->error, TANTO_OUT_OF_MEMORY, "no host memory for the profile");
    sim_observers_add(&chip->observers, (sim_observer){sim_profile_see, r.profile});
  }
  launch->conclude = conclude;
  launch->conclude_data = &r;
  tanto_status status = sim_chip_run(chip, launch);
  launch->conclude_data = NULL;
  if (r.profile && status == TANTO_OK) host_recording_offer(launch->report, snapshot->facts);
  sim_profile_destroy(r.profile);
  return status;
}
