#include "outcome.h"

#include "facts.h"

static tanto_status conclude(sim_chip *chip, tanto_status status, void *data) {
  host_snapshot *snapshot = data;
  if (status != TANTO_OK) return status;
  snapshot->facts = host_facts_gather(chip, snapshot->program);
  if (snapshot->facts) return TANTO_OK;
  return sim_error_set(chip->launch->error, TANTO_OUT_OF_MEMORY,
                       "the launch ran, but there is no host memory for its report");
}

tanto_status host_run_and_record(sim_chip *chip, host_snapshot *snapshot) {
  snapshot->launch.conclude = conclude;
  snapshot->launch.conclude_data = snapshot;
  return sim_chip_run(chip, &snapshot->launch);
}
