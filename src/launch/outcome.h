/* Runs a launch under the observers that its settings ask for, and keeps their results. */
#pragma once

#include "src/launch/snapshot.h"

/* The snapshot gets its counts, or after a failure its post-mortem. */
tanto_status host_run_and_record(sim_chip *chip, host_snapshot *snapshot, host_caller *caller);
