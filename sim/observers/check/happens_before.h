/* Happens-before, with the NoC's rules. A transfer is over only for an actor that knows of a proof:
   its kernel's barrier, or a wait that saw a later signal on the same NoC, route and channel. */
#pragma once

#include "sim/observers/check/state.h"

static inline uint32_t check_now(const check_actor *actor) {
  return actor->clock.near[actor->id % CHECK_THREADS];
}

/* Call this after an actor has shared its clock, so that others do not know its later steps. */
static inline void check_tick(check_actor *actor) {
  actor->clock.near[actor->id % CHECK_THREADS]++;
}

static inline check_access check_access_by(const check_actor *actor, check_way way) {
  return (check_access){{.actor = actor->id, .way = way}, check_now(actor), actor->kernel->site};
}

void check_learn(checker *c, check_actor *actor, const check_clock *clock);

/* The stage of its request at which a NoC access is over. */
sim_stage check_stage_of(check_key key);

/* Notes a transfer's far end, for its barriers and for the kernel's exit. */
void check_start(checker *c, check_actor *actor, const check_access *access);
void check_barrier(checker *c, check_actor *actor, sim_barrier barrier);
/* The witness has seen the effect of an access. */
void check_witness(checker *c, check_actor *witness, const check_access *seen);

/* Whether the clock's owner knows that the access is over. */
bool check_is_over(const checker *c, check_key key, uint32_t time, const check_clock *clock);
/* Whether a wait that the clock knows of, or any wait without a clock, shows a write to be over. */
bool check_was_witnessed(const checker *c, check_key key, uint32_t time, const check_clock *clock);

void check_actor_destroy(const checker *c, check_actor *actor);
