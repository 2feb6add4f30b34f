#include "sim/observers/check/semaphores.h"

#include <stdlib.h>
#include <string.h>

#include "sim/observers/check/happens_before.h"
#include "sim/observers/check/race.h"

enum { WORD = sizeof(uint32_t), MAX_STATES = 256 };

/* A value of a semaphore, and the signal that made it. The first has no signal. */
typedef struct state {
  uint32_t value;
  bool unknown; /* the value was not seen, so it may satisfy any wait */
  check_access access;
  check_clock clock;
} state;

typedef struct condition {
  uint32_t value;
  bool at_least;
} condition;

typedef struct check_word {
  uint32_t address;
  state *states;
  uint32_t count, capacity;
  struct watcher {
    uint32_t seen; /* the last state that it has learnt of */
    condition awaited;
    check_access wait; /* its last wait, whose time is 0 if there was none */
  } watchers[CHECK_THREADS];
} check_word;

static bool meets(const state *s, condition wanted) {
  return s->unknown || (wanted.at_least ? s->value >= wanted.value : s->value == wanted.value);
}

/* The first word that ends above `address`. */
static uint32_t position_of(const check_core *core, uint64_t address) {
  uint32_t low = 0, high = core->word_count;
  if (high == 0 || core->words[high - 1]->address + WORD <= address) return high;
  while (low < high) {
    uint32_t middle = (low + high) / 2;
    if (core->words[middle]->address + WORD <= address) low = middle + 1;
    else high = middle;
  }
  return low;
}

static check_word *find_word(const check_core *core, uint64_t address) {
  uint32_t at = position_of(core, address);
  return at < core->word_count && core->words[at]->address <= address ? core->words[at] : NULL;
}

static check_word *add_word(checker *c, uint32_t index, uint32_t address) {
  check_core *core = &c->cores[index];
  if (core->word_count == core->word_capacity) {
    uint32_t capacity = 2 * core->word_capacity + 4;
    check_word **words = realloc(core->words, capacity * sizeof(check_word *));
    if (!words) return NULL;
    core->words = words;
    core->word_capacity = capacity;
  }
  check_word *word = malloc(sizeof *word);
  state *first = malloc(sizeof *first);
  if (!word || !first) {
    free(word);
    free(first);
    return NULL;
  }
  *first = (state){sim_word_load(c->chip->cores[index].l1 + address)};
  *word = (check_word){address, first, 1, 1};
  uint32_t at = position_of(core, address);
  memmove(core->words + at + 1, core->words + at, (core->word_count++ - at) * sizeof(check_word *));
  return core->words[at] = word;
}

void check_use_as_semaphore(checker *c, uint32_t core, uint32_t address) {
  if (!find_word(&c->cores[core], address)) check_got(c, add_word(c, core, address));
}

static void learn_up_to(checker *c, check_actor *actor, check_word *word, uint32_t last) {
  uint32_t *seen = &word->watchers[actor->id % CHECK_THREADS].seen;
  while (*seen < last) {
    const state *next = &word->states[++*seen];
    check_learn(c, actor, &next->clock);
    check_witness(c, actor, &next->access);
  }
}

/* The core's kernels count as having seen the dropped values: a race may be missed, but none is
   invented. */
static void forget_older_half(checker *c, uint32_t core, check_word *word) {
  uint32_t half = word->count / 2;
  for (uint32_t thread = 0; thread < CHECK_THREADS; thread++) {
    learn_up_to(c, &c->actors[core * CHECK_THREADS + thread], word, half);
    word->watchers[thread].seen -= half;
  }
  for (uint32_t i = 0; i < half; i++) check_clock_drop(&word->states[i].clock);
  word->count -= half;
  memmove(word->states, word->states + half, word->count * sizeof(state));
}

static void add_state(checker *c, uint32_t core, check_word *word, state next) {
  if (word->count == MAX_STATES) forget_older_half(c, core, word);
  if (word->count == word->capacity) {
    state *states = check_got(c, realloc(word->states, sizeof *states * 4 * word->capacity));
    if (!states) return;
    word->states = states;
    word->capacity *= 4;
  }
  next.clock = check_clock_copy(&c->actors[next.access.key.actor].clock);
  word->states[word->count++] = next;
}

/* The report is at the wait, wherever its kernel is by now. */
static sim_step report_skip(const checker *c, const check_access *wait, const check_word *word,
                            condition wanted, const state *next) {
  sim_kernel *kernel = c->actors[wait->key.actor].kernel;
  check_bytes bytes = {NULL, kernel->core->index, word->address};
  char other[SIM_PATH_BYTES];
  check_describe(c, &next->access, other, sizeof other);
  return sim_report_at(
      kernel, wait->site, SIM_FINDING, TANTO_RACE,
      "at %s, this wait can miss the value %u, since nothing orders it with a signal that makes "
      "it %u: %s\n  %s",
      check_name_of(c, kernel, bytes).text, wanted.value, next->value,
      !wanted.at_least && next->value > wanted.value
          ? "wait for at least the value, or acknowledge it before the next signal"
          : "acknowledge the value before the next signal",
      other);
}

static state next_state(const check_word *word, const check_access *access, check_bytes bytes,
                        const uint8_t *values) {
  state next = {.unknown = true, .access = *access};
  if (!values || word->address < bytes.start || word->address + WORD > bytes.start + bytes.count)
    return next;
  const state *last = &word->states[word->count - 1];
  bool adds = access->key.way == CHECK_INCREMENT;
  memcpy(&next.value, values + (word->address - bytes.start), WORD);
  if (adds) next.value += last->value;
  next.unknown = adds && last->unknown;
  return next;
}

static sim_step check_signal(checker *c, uint32_t core, check_word *word, state next) {
  const check_clock *clock = &c->actors[next.access.key.actor].clock;
  for (struct watcher *w = word->watchers; w < word->watchers + CHECK_THREADS; w++)
    if (check_known(clock, w->wait.key.actor) < w->wait.time && !meets(&next, w->awaited))
      SIM_TRY(report_skip(c, &w->wait, word, w->awaited, &next));
  add_state(c, core, word, next);
  return SIM_OK;
}

/* For a wait or a poll on a word that was plain data until now. The clocks of its writes were not
   kept, so each writer's present clock is used, turned back to the time of the write. */
static void learn_from_writers(checker *c, check_actor *actor, uint32_t address) {
  const check_shadow *l1 = &c->cores[actor->clock.core].l1;
  if (!l1->chunks) return;
  const check_chunk *chunk = &l1->chunks[address / CHECK_CHUNK_BYTES];
  uint32_t offset = address % CHECK_CHUNK_BYTES;
  for (const check_lane *lane = chunk->lanes; lane && lane < chunk->lanes + chunk->count; lane++) {
    uint32_t at = check_lane_find(lane, offset);
    if (!check_writes(lane->key) || at == lane->count || lane->ranges[at].start > offset) continue;
    check_actor *writer = &c->actors[lane->key.actor];
    check_access write = {lane->key, lane->ranges[at].time, lane->ranges[at].site};
    check_clock then = check_clock_copy(&writer->clock);
    then.near[writer->id % CHECK_THREADS] = write.time;
    check_learn(c, actor, &then);
    check_clock_drop(&then);
    check_witness(c, actor, &write);
    if (check_now(writer) == write.time) check_tick(writer);
  }
}

/* Makes the word a semaphore. A load at time 0 replaces the actor's earlier loads of it. */
static check_word *adopt_word(checker *c, check_actor *actor, uint32_t address) {
  check_touch(c, &(check_access){check_access_by(actor, CHECK_LOAD).key},
              check_own_l1(actor, address, WORD), true);
  learn_from_writers(c, actor, address);
  return check_got(c, add_word(c, actor->clock.core, address));
}

/* Finds a polling loop that its code did not reveal: another kernel now writes a word that this
   kernel has just loaded several times from one site. */
static void adopt_polled_words(checker *c, check_actor *poller, check_bytes written) {
  const struct check_looks *looks = &poller->looks;
  if (poller->kernel->state != SIM_LIVE || poller->kernel->primitive ||
      looks->events - looks->events_at_look >= CHECK_LOOKS)
    return;
  for (const struct check_look *look = looks->last; look < looks->last + CHECK_LOOKS; look++) {
    if (look->address + WORD <= written.start || look->address >= written.start + written.count)
      continue;
    bool repeats = false;
    for (const struct check_look *other = looks->last; other < look; other++)
      repeats |= other->address == look->address && other->site == look->site;
    if (!repeats || !look->address || find_word(&c->cores[written.core], look->address)) continue;
    adopt_word(c, poller, look->address);
  }
}

sim_step check_write_l1(checker *c, const check_access *access, check_bytes bytes,
                        const uint8_t *values, bool *signalled) {
  for (uint32_t kind = 0; kind < SIM_KERNEL_KINDS; kind++) {
    uint32_t id = bytes.core * CHECK_THREADS + kind;
    if (id != access->key.actor) adopt_polled_words(c, &c->actors[id], bytes);
  }
  const check_core *core = &c->cores[bytes.core];
  uint32_t at = position_of(core, bytes.start), end = at;
  while (end < core->word_count && core->words[end]->address < bytes.start + bytes.count) end++;
  bool changes_nothing = false;
  if (at < end && bytes.count == WORD && access->key.way != CHECK_INCREMENT) {
    const check_word *word = core->words[at];
    state next = next_state(word, access, bytes, values), *last = &word->states[word->count - 1];
    changes_nothing = !next.unknown && !last->unknown && next.value == last->value;
  }
  SIM_TRY(check_touch(c, access, bytes, changes_nothing));
  for (; at < end; at++) {
    check_word *word = core->words[at];
    *signalled = true;
    SIM_TRY(check_signal(c, bytes.core, word, next_state(word, access, bytes, values)));
  }
  return SIM_OK;
}

static bool is_in_polling_loop(check_actor *actor) {
  const sim_kernel *kernel = actor->kernel;
  sim_site *plain = &actor->looks.plain[kernel->site % SIM_COUNT(actor->looks.plain)];
  if (*plain == kernel->site || !sim_class_of(kernel)->polls) return false;
  if (sim_class_of(kernel)->polls(kernel)) return true;
  *plain = kernel->site;
  return false;
}

sim_step check_load_l1(checker *c, check_actor *actor, check_bytes bytes) {
  check_word *word = bytes.count <= WORD ? find_word(&c->cores[bytes.core], bytes.start) : NULL;
  if (!word && bytes.count <= WORD) {
    struct check_look look = {actor->kernel->site, (uint32_t)bytes.start / WORD * WORD};
    if (is_in_polling_loop(actor)) word = adopt_word(c, actor, look.address);
    else actor->looks.last[actor->looks.events % CHECK_LOOKS] = look;
    actor->looks.events_at_look = actor->looks.events;
  }
  if (word) {
    learn_up_to(c, actor, word, word->count - 1);
    return SIM_OK;
  }
  check_access load = check_access_by(actor, CHECK_LOAD);
  return check_touch(c, &load, bytes, false);
}

/* The earliest state that could have ended the wait, on any schedule; else the count. */
static uint32_t earliest_met(const checker *c, const check_actor *actor, const check_word *word,
                             condition wanted) {
  uint32_t at = word->count - 1;
  while (
      at > word->watchers[actor->id % CHECK_THREADS].seen &&
      !check_is_over(c, word->states[at].access.key, word->states[at].access.time, &actor->clock))
    at--;
  while (at < word->count && !meets(&word->states[at], wanted)) at++;
  return at;
}

static sim_step check_stays_met(const checker *c, const check_access *wait, const check_word *word,
                                condition wanted, uint32_t from) {
  for (uint32_t at = from; at < word->count; at++)
    if (!meets(&word->states[at], wanted))
      return report_skip(c, wait, word, wanted, &word->states[at]);
  return SIM_OK;
}

sim_step check_wait_met(checker *c, check_actor *actor, const sim_access_event *wait) {
  check_word *word = find_word(&c->cores[actor->clock.core], wait->address);
  if (!word) word = adopt_word(c, actor, wait->address);
  if (!word) return SIM_OK;
  struct watcher *watcher = &word->watchers[actor->id % CHECK_THREADS];
  watcher->awaited = (condition){wait->value, wait->at_least};
  watcher->wait = check_access_by(actor, CHECK_LOAD);
  uint32_t met = earliest_met(c, actor, word, watcher->awaited);
  while (met + 1 < word->count && word->states[met].unknown) met++;
  SIM_TRY(check_stays_met(c, &watcher->wait, word, watcher->awaited, met));
  learn_up_to(c, actor, word, (uint32_t)sim_min(met, word->count - 1));
  return SIM_OK;
}

sim_step check_wait_stuck(checker *c, check_actor *actor) {
  const sim_wait *wait = &actor->kernel->wait;
  const check_word *word = find_word(&c->cores[actor->clock.core], wait->subject);
  if (!word) return SIM_OK;
  condition wanted = {wait->amount, wait->kind == SIM_FOR_AT_LEAST};
  check_access access = check_access_by(actor, CHECK_LOAD);
  uint32_t met = earliest_met(c, actor, word, wanted);
  if (met == word->count || word->states[met].unknown) return SIM_OK;
  return check_stays_met(c, &access, word, wanted, met);
}

void check_signals_destroy(check_core *core) {
  for (uint32_t i = 0; i < core->word_count; i++) {
    check_word *word = core->words[i];
    for (uint32_t at = 0; at < word->count; at++) check_clock_drop(&word->states[at].clock);
    free(word->states);
    free(word);
  }
  free(core->words);
}
