#include "sim/observers/check/happens_before.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PROOFS = 1024 };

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

/* A transfer whose proofs were dropped counts as over, so that no race is invented. */
static bool proves(const check_proofs *proofs, uint32_t known, uint32_t time) {
  for (uint32_t i = proofs->count; i-- > 0;) {
    if (proofs->items[i].covers < time) return false;
    if (proofs->items[i].at <= known) return true;
  }
  return proofs->forgot && known > 0;
}

sim_stage check_stage_of(check_key key) {
  static const sim_stage stages[] = {[CHECK_READ_SOURCE] = SIM_READS_LANDED,
                                     [CHECK_READ_TARGET] = SIM_READS_LANDED,
                                     [CHECK_WRITE_SOURCE] = SIM_WRITES_SENT,
                                     [CHECK_WRITE_TARGET] = SIM_WRITES_LANDED,
                                     [CHECK_INCREMENT] = SIM_INCREMENTS_LANDED};
  return stages[key.way];
}

/* A kernel mostly takes its routes in turn, so the search starts at the last one found. */
static check_access *latest_like(checker *c, struct check_latest *latest, check_key key) {
  for (uint32_t i = 0; i < latest->count; i++) {
    if (latest->items[latest->recent].key.word == key.word) return &latest->items[latest->recent];
    if (++latest->recent == latest->count) latest->recent = 0;
  }
  if (latest->count == latest->capacity) {
    uint32_t capacity = 2 * latest->capacity + 4;
    check_access *items = check_got(c, realloc(latest->items, capacity * sizeof *items));
    if (!items) return NULL;
    latest->items = items;
    latest->capacity = capacity;
  }
  return &latest->items[latest->recent = latest->count++];
}

void check_start(checker *c, check_actor *actor, const check_access *access) {
  sim_stage stage = check_stage_of(access->key);
  unsigned stages = sim_stage_for(access->key.manner, stage);
  if (stage == SIM_WRITES_LANDED) stages |= sim_stage_for(access->key.manner, SIM_WRITES_SENT);
  for (; stages; stages &= stages - 1)
    actor->nocs[access->key.noc].started[__builtin_ctz(stages)] = access->time;
  check_access *latest = latest_like(c, &actor->latest, access->key);
  if (latest) *latest = *access;
}

void check_barrier(checker *c, check_actor *actor, sim_barrier barrier) {
  struct check_noc *noc = &actor->nocs[barrier.noc];
  bool has_id = barrier.id != SIM_ANY_ID;
  if (has_id && !noc->by_id) noc->by_id = check_got(c, calloc(SIM_IDS, sizeof *noc->by_id));
  if (has_id && !noc->by_id) return;
  check_proofs *proofs = has_id ? noc->by_id[barrier.id] : noc->barriers;
  for (unsigned stages = sim_stages_of(barrier); stages; stages &= stages - 1)
    add_proof(c, &proofs[__builtin_ctz(stages)], check_now(actor),
              noc->started[__builtin_ctz(stages)]);
  if (barrier.stages & SIM_READS_LANDED && !has_id) actor->read_count = 0;
  if (barrier.stages == SIM_INCREMENTS_LANDED) noc->atomic_barrier_at = check_now(actor);
  check_tick(actor);
}

void check_witness(checker *c, check_actor *witness, const check_access *seen) {
  if (seen->key.way < CHECK_WRITE_TARGET) return;
  check_proofs **waits =
      &c->actors[seen->key.actor].nocs[seen->key.noc].waits[check_channel_of(seen->key)];
  if (!*waits) *waits = check_got(c, calloc(c->actor_count, sizeof **waits));
  if (*waits) add_proof(c, &(*waits)[witness->id], check_now(witness), seen->time);
}

bool check_was_witnessed(const checker *c, check_key key, uint32_t time, const check_clock *clock) {
  const check_proofs *waits = c->actors[key.actor].nocs[key.noc].waits[check_channel_of(key)];
  if (!waits || key.route == CHECK_TO_DRAM) return false;
  uint32_t first = key.route == CHECK_TO_MANY ? 0 : key.route * (uint32_t)CHECK_THREADS;
  uint32_t end = key.route == CHECK_TO_MANY ? c->actor_count : first + CHECK_THREADS;
  for (uint32_t witness = first; witness < end; witness++)
    if (waits[witness].count > 0 &&
        proves(&waits[witness], clock ? check_known(clock, witness) : UINT32_MAX, time))
      return true;
  return false;
}

static bool was_awaited(const struct check_noc *noc, check_key key, uint32_t known, uint32_t time) {
  unsigned stage = sim_stage_for(key.manner, check_stage_of(key));
  if (!stage) return false;
  int index = __builtin_ctz(stage);
  return proves(&noc->barriers[index], known, time) ||
         (noc->by_id && proves(&noc->by_id[key.manner.id][index], known, time));
}

bool check_is_over(const checker *c, check_key key, uint32_t time, const check_clock *clock) {
  uint32_t known = check_known(clock, key.actor);
  if (known < time) return false;
  if (key.way == CHECK_LOAD || key.way == CHECK_STORE) return true;
  if (was_awaited(&c->actors[key.actor].nocs[key.noc], key, known, time)) return true;
  return check_stage_of(key) != SIM_READS_LANDED && check_was_witnessed(c, key, time, clock);
}

static void destroy_barriers(check_barriers barriers) {
  for (int i = 0; i < SIM_STAGES; i++) free(barriers[i].items);
}

void check_actor_destroy(const checker *c, check_actor *actor) {
  check_clock_drop(&actor->clock);
  free(actor->latest.items);
  free(actor->reads);
  for (struct check_noc *noc = actor->nocs; noc < actor->nocs + SIM_NOCS; noc++) {
    destroy_barriers(noc->barriers);
    for (int id = 0; noc->by_id && id < SIM_IDS; id++) destroy_barriers(noc->by_id[id]);
    free(noc->by_id);
    for (size_t i = 0; i < SIM_COUNT(noc->waits); i++) {
      for (uint32_t witness = 0; noc->waits[i] && witness < c->actor_count; witness++)
        free(noc->waits[i][witness].items);
      free(noc->waits[i]);
    }
  }
}
