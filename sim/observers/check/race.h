/* Two accesses to the same bytes, one a write, that nothing orders. */
#pragma once

#include "sim/chip/fault.h"
#include "sim/observers/check/state.h"

/* Checks a new access against the earlier ones, and records it. A write that `changes_nothing`,
   like a semaphore set to the value that it has, can only race with an increment. */
sim_step check_touch(checker *c, const check_access *access, check_bytes bytes,
                     bool changes_nothing);

/* Call this before a read is checked: it does not race with an earlier read that it repeats. */
void check_note_read(checker *c, check_actor *actor, check_bytes from, uint32_t to);

/* For reports: which memory it is, and who made an access where. */
sim_label check_name_of(const checker *c, const sim_kernel *kernel, check_bytes bytes);
void check_describe(const checker *c, const check_access *access, char *text, size_t room);
