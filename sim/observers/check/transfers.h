/* A NoC transfer or an increment, as accesses to its two ends. */
#pragma once

#include "sim/observers/check/state.h"

sim_step check_transfer(checker *c, check_actor *actor, const sim_event *event);
