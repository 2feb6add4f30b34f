/* Semaphores: the words that the firmware sets aside, and any other that a kernel uses as one.
   Each keeps the values that it has had, and what their writers knew. */
#pragma once

#include "sim/observers/check/state.h"

/* Makes the word a semaphore, if it is none yet. */
void check_use_as_semaphore(checker *c, uint32_t core, uint32_t address);

/* Any write to L1. `values` are the new bytes, or the word that an increment adds, or NULL where
   they are not at hand. Sets `signalled` if a semaphore is among the bytes. */
sim_step check_write_l1(checker *c, const check_access *access, check_bytes bytes,
                        const uint8_t *values, bool *signalled);
/* Any load from L1. A load of a semaphore is ordered after all its signals, and races with none of
   them. A word that is polled becomes a semaphore. */
sim_step check_load_l1(checker *c, check_actor *actor, check_bytes bytes);

sim_step check_wait_met(checker *c, check_actor *actor, const sim_access_event *wait);
/* In a deadlock: reports a value that came and went before the actor looked. */
sim_step check_wait_stuck(checker *c, check_actor *actor);

void check_signals_destroy(check_core *core);
