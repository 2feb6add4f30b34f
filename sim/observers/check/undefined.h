/* Follows bytes that nothing wrote through transfers, copies, loads and stores. */
#pragma once

#include "sim/observers/check/bitmap.h"
#include "sim/observers/check/state.h"

/* Before and after the kernels run: L1 buffers keep their state between launches. */
void check_undefined_begin(checker *c);
void check_undefined_end(checker *c);

static inline check_bits check_l1_bits(const checker *c, uint32_t core, uint64_t address) {
  if (address < c->chip->arch->l1_base) return (check_bits){NULL};
  return (check_bits){c->l1_defined, (uint64_t)core * c->chip->arch->l1_bytes + address};
}

/* A NoC transfer. Without `from`, the bytes are defined. */
void check_undefined_move(checker *c, const check_actor *actor, check_bytes to,
                          const check_bytes *from);
/* A processor's load, store, copy, or use of a semaphore. */
sim_step check_undefined_access(checker *c, check_actor *actor, const sim_event *event);
/* Before any event of a Lua kernel. Its values cannot be followed, so an undefined one that it
   reads is a finding unless it stores the same value next. */
sim_step check_undefined_settle(check_actor *actor, const sim_event *event);
