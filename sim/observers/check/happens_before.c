#include "sim/observers/check/happens_before.h"

#include <stdlib.h>
#include <string.h>

#include "sim/chip/fault.h"

enum { READS, SENT, WRITES, INCREMENTS };
enum { MAX_PROOFS = 1024, ROUTES = 256 };

void check_learn(checker *c, check_actor *actor, const check_clock *clock) {
  c->out_of_memory |= !check_clock_join(&actor->clock, clock, c->actor_count);
}

static uint32_t covered(const check_proofs *proofs) {
  return proofs->count > 0 ? proofs->items[proofs->count - 1].covers : 0;
}

static void add_proof(checker *c, check_proofs *proofs, uint32_t at, uint32_t covers) {
  if (covers <= covered(proofs)) return;
  if (proofs->count == MAX_PROOFS) {
    proofs->count /= 2;
    proofs->forgot = true;
    memcpy(proofs->items, proofs->items + proofs->count, proofs->count * sizeof *proofs->items);
  } else if (proofs->count == proofs->capacity) {
    uint32_t capacity = (uint32_t)sim_max(16, 4 * (uint64_t)proofs->capacity);
    void *items = check_got(c, realloc(proofs->items, capacity * sizeof *proofs->items));
    if (!items) return;
    proofs->items = items;
    proofs->capacity = capacity;
  }
  proofs->items[proofs->count++] = (struct check_proof){at, covers};
}

/* Where the proofs are forgotten, the transfer gets the benefit of the doubt. */
static bool proves(const check_proofs *proofs, uint32_t known, uint32_t time) {
  for (uint32_t i = proofs->count; i-- > 0;) {
    if (proofs->items[i].covers < time) return false;
    if (proofs->items[i].at <= known) return true;
  }
  return proofs->forgot && known > 0;
}

void check_start(checker *c, check_actor *actor, const check_access *access) {
  struct check_noc *noc = &actor->nocs[access->key.noc];
  if (access->key.way == CHECK_READ_SOURCE) {
    noc->started[READS] = access->time;
    noc->last_read = *access;
  } else if (access->key.way == CHECK_INCREMENT) {
    noc->started[INCREMENTS] = access->time;
  } else {
    noc->started[SENT] = noc->started[WRITES] = access->time;
    if (!noc->last_writes) noc->last_writes = check_got(c, calloc(ROUTES, sizeof *access));
    if (noc->last_writes) noc->last_writes[access->key.route] = *access;
  }
}

void check_barrier(checker *c, check_actor *actor, uint32_t noc, unsigned covers) {
  struct check_noc *state = &actor->nocs[noc];
  for (int i = 0; i < CHECK_BARRIERS; i++)
    if (covers >> i & 1) add_proof(c, &state->barriers[i], check_now(actor), state->started[i]);
  if (covers == SIM_INCREMENTS_LANDED) state->atomic_barrier_at = check_now(actor);
  check_tick(actor);
}

void check_witness(checker *c, check_actor *witness, const check_access *seen) {
  if (seen->key.way < CHECK_WRITE_TARGET) return;
  check_proofs **waits = &c->actors[seen->key.actor].nocs[seen->key.noc].waits[seen->key.multicast];
  if (!*waits) *waits = check_got(c, calloc(c->actor_count, sizeof **waits));
  if (*waits) add_proof(c, &(*waits)[witness->id], check_now(witness), seen->time);
}

/* Without a clock: whether anyone at all has seen it. */
static bool was_witnessed(const checker *c, check_key key, uint32_t time,
                          const check_clock *clock) {
  const check_proofs *waits = c->actors[key.actor].nocs[key.noc].waits[key.multicast];
  if (!waits || key.route == CHECK_TO_DRAM) return false;
  uint32_t first = key.route == CHECK_TO_MANY ? 0 : key.route * (uint32_t)CHECK_THREADS;
  uint32_t end = key.route == CHECK_TO_MANY ? c->actor_count : first + CHECK_THREADS;
  for (uint32_t witness = first; witness < end; witness++)
    if (waits[witness].count > 0 &&
        proves(&waits[witness], clock ? check_known(clock, witness) : UINT32_MAX, time))
      return true;
  return false;
}

bool check_is_over(const checker *c, check_key key, uint32_t time, const check_clock *clock) {
  static const uint8_t barrier_for[] = {[CHECK_READ_SOURCE] = READS,
                                        [CHECK_READ_TARGET] = READS,
                                        [CHECK_WRITE_SOURCE] = SENT,
                                        [CHECK_WRITE_TARGET] = WRITES,
                                        [CHECK_INCREMENT] = INCREMENTS};
  uint32_t known = check_known(clock, key.actor);
  if (known < time) return false;
  if (key.way == CHECK_LOAD || key.way == CHECK_STORE) return true;
  uint32_t barrier = barrier_for[key.way];
  if (proves(&c->actors[key.actor].nocs[key.noc].barriers[barrier], known, time)) return true;
  return barrier != READS && was_witnessed(c, key, time, clock);
}

static sim_step check_last_write(const checker *c, const check_actor *actor,
                                 const struct check_noc *noc, const check_access *write) {
  sim_kernel *kernel = actor->kernel;
  if (write->time == 0 || check_is_over(c, write->key, write->time, &actor->clock)) return SIM_OK;
  uint32_t line = sim_locate(kernel, write->site).line;
  if (noc->atomic_barrier_at >= write->time)
    return sim_find(kernel, TANTO_MISSING_BARRIER,
                    "the kernel returns with its write from line %u in flight: the atomic barrier "
                    "waits only for increments, so put a write barrier before the end",
                    line);
  if (!was_witnessed(c, write->key, write->time, NULL))
    return sim_find(kernel, TANTO_MISSING_BARRIER,
                    "the kernel returns with its write from line %u in flight: put a write barrier "
                    "before the end",
                    line);
  if (sim_checks(kernel, SIM_PEDANTIC))
    sim_warn(kernel, TANTO_MISSING_BARRIER,
             "only its receiver knows that the write from line %u has landed: put a write barrier "
             "before the kernel's end",
             line);
  return SIM_OK;
}

sim_step check_exit(checker *c, check_actor *actor) {
  for (const struct check_noc *noc = actor->nocs; noc < actor->nocs + SIM_NOCS; noc++) {
    if (noc->last_read.time > covered(&noc->barriers[READS]))
      SIM_TRY(sim_find(actor->kernel, TANTO_MISSING_BARRIER,
                       "the kernel returns with its read from line %u in flight: put a read "
                       "barrier before the end",
                       sim_locate(actor->kernel, noc->last_read.site).line));
    if (noc->started[WRITES] <= covered(&noc->barriers[WRITES]) || !noc->last_writes) continue;
    for (uint32_t route = 0; route < ROUTES; route++)
      SIM_TRY(check_last_write(c, actor, noc, &noc->last_writes[route]));
  }
  return SIM_OK;
}

void check_actor_destroy(const checker *c, check_actor *actor) {
  check_clock_drop(&actor->clock);
  free(actor->ram_defined);
  for (struct check_noc *noc = actor->nocs; noc < actor->nocs + SIM_NOCS; noc++) {
    free(noc->last_writes);
    for (int i = 0; i < CHECK_BARRIERS; i++) free(noc->barriers[i].items);
    for (size_t i = 0; i < SIM_COUNT(noc->waits); i++) {
      for (uint32_t witness = 0; noc->waits[i] && witness < c->actor_count; witness++)
        free(noc->waits[i][witness].items);
      free(noc->waits[i]);
    }
  }
}
