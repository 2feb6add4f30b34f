/* The requests that a kernel leaves in flight. */
#pragma once

#include "sim/observers/check/state.h"

/* Checks a kernel that has returned. Call it once the launch is over. */
sim_step check_exit(const checker *c, const check_actor *actor);
