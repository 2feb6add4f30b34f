/* The replay of semaphores, and of other words that kernels wait on. */
#include <math.h>
#include <stdlib.h>

#include "sim/observers/timing/replay.h"
#include "sim/tables/pipeline.h"

static int by_address(const void *a, const void *b) {
  return (int)((const replay_word *)a)->address - (int)((const replay_word *)b)->address;
}

/* The first listed word that holds any of these bytes, or NULL. */
static replay_word *word_at(replay_core *core, uint32_t address, uint32_t bytes) {
  replay_word *word = NULL;
  for (uint32_t at = address & ~3U; !word && at < address + bytes; at += sizeof at)
    word = bsearch(&(replay_word){at}, core->words, core->word_count, sizeof *word, by_address);
  return word;
}

static void merge_words(replay_core *core, uint32_t listed, const sim_words *words) {
  qsort(core->words, listed, sizeof *core->words, by_address);
  for (uint32_t i = 0; i < listed; i++) {
    replay_word word = core->words[i];
    if (i == 0 || core->words[core->word_count - 1].address != word.address)
      core->words[core->word_count++] = (replay_word){word.address};
    replay_word *kept = &core->words[core->word_count - 1];
    if (!sim_is_semaphore(word.address)) kept->value = (uint32_t)words->starts[word.address / 4];
    kept->is_awaited |= word.is_awaited;
    kept->is_checked |= word.is_checked;
  }
}

/* A math kernel's stores are not in step with its pipes, so no load can be checked against them. */
static bool has_stored(const sim_recorder *recorder) {
  for (uint32_t i = 0; recorder && i < recorder->site_count; i++)
    if (recorder->sites[i].stores > 0) return true;
  return false;
}

bool replay_list_words(replay_core *core, const sim_profile *profile, const sim_launch *launch) {
  sim_recorder *const *recorders = profile->recorders[core->index];
  uint32_t most = 1, count = 0;
  for (int kind = 0; kind < SIM_KERNEL_KINDS; kind++)
    most += recorders[kind] ? recorders[kind]->awaited_count + recorders[kind]->site_count : 0;
  core->words = malloc(most * sizeof *core->words);
  if (!core->words) return false;
  bool checks = !has_stored(recorders[TANTO_MATH]);
  for (int kind = 0; kind < SIM_KERNEL_KINDS; kind++) {
    const sim_recorder *recorder = recorders[kind];
    for (uint32_t i = 0; recorder && i < recorder->awaited_count; i++)
      core->words[count++] = (replay_word){recorder->awaited[i].address, .is_awaited = true};
    for (uint32_t i = 0; recorder && i < recorder->site_count; i++) {
      const sim_call_site *site = &recorder->sites[i];
      if (checks && site->checks > 0 && sim_follows(profile, core->index, site->checked, NULL))
        core->words[count++] = (replay_word){site->checked, .is_checked = true};
    }
  }
  merge_words(core, count, &profile->words[core->index]);
  for (size_t i = 0; i < launch->semaphore_count; i++) {
    const sim_semaphore_config *semaphore = &launch->semaphores[i];
    replay_word *word = word_at(core, sim_semaphore_address(semaphore->index), 1);
    if (word && sim_cores_has(&semaphore->cores, core->index)) word->value = semaphore->value;
  }
  return true;
}

static void note_race(replay *r, uint32_t line) {
  if (!r->has_raced) r->raced_at = line;
  r->has_raced = true;
}

static void compare(replay *r, const replay_word *word, uint32_t value) {
  for (uint32_t i = 0; i < sizeof value; i++)
    if (word->loaded >> i & 1 && (uint8_t)((word->value ^ value) >> 8 * i))
      note_race(r, word->line);
}

/* A plain load must find what it found on the host. No other thread may change the word before
   the loader has given a signal, or else the load may be the last round of a polling loop. A word
   that kernels wait on is exempt, since it is meant to change. */
bool replay_load(replay *r, replay_thread *thread, const sim_action *action) {
  replay_word *word = word_at(thread->core, action->a, 1);
  if (!word || !word->is_checked || word->is_awaited) return true;
  if (!replay_has_turn(r, thread)) return false;
  word->loaded = action->flags;
  word->line = thread->line;
  word->signals = thread->signals;
  word->loader = thread;
  compare(r, word, action->b);
  return true;
}

static bool is_met(replay_thread *thread, const sim_action *action) {
  const replay_word *word = word_at(thread->core, action->a, 1);
  return word && sim_meets(word->value, thread->condition);
}

bool replay_await(replay_thread *thread, const sim_action *action) {
  thread->condition.low = action->b;
  thread->awaits = !is_met(thread, action);
  return !thread->awaits;
}

void replay_extend(replay_signal *signal, const sim_action *action) {
  uint8_t bytes = action->flags & ~SIM_ADDS;
  if (signal->bytes == 0) *signal = (replay_signal){action->a, .adds = action->flags & SIM_ADDS};
  memcpy(signal->data + signal->bytes, &action->b, bytes);
  signal->bytes += bytes;
}

static void change(replay_word *word, const replay_signal *signal) {
  uint32_t before = word->value;
  for (uint32_t i = 0; i < sizeof word->value; i++)
    if (word->address + i - signal->address < signal->bytes)
      ((uint8_t *)&word->value)[i] = signal->data[word->address + i - signal->address];
  if (signal->adds && word->address == signal->address) word->value += before;
}

static void store(replay *r, replay_core *core, const replay_signal *signal, double now,
                  const replay_thread *storer) {
  replay_word *word = core ? word_at(core, signal->address, signal->bytes) : NULL;
  if (!word) return;
  for (; word < core->words + core->word_count && word->address < signal->address + signal->bytes;
       word++) {
    uint32_t before = word->value;
    change(word, signal);
    if (word->loader == storer) word->loader = NULL;
    if (word->loader && word->loader->signals == word->signals) compare(r, word, before);
  }
  for (int kind = 0; kind < SIM_THREAD_KINDS; kind++) {
    replay_thread *thread = core->threads[kind];
    if (!thread || !thread->awaits || !is_met(thread, &thread->action)) continue;
    uint8_t limit = thread->action.flags;
    if (limit && now - thread->time > ldexp(SIM_L1_LOAD_CYCLES, limit)) note_race(r, thread->line);
    replay_wait_until(r, thread, now);
    thread->awaits = false;
    thread->action.op = SIM_DO_WORK; /* so it goes on, even if the word changes again */
    replay_wake(r, thread);
  }
}

/* Only a store to a word that is waited on, or checked, needs its turn. */
bool replay_set(replay *r, replay_thread *thread, const sim_action *action) {
  replay_signal signal = {0};
  replay_extend(&signal, action);
  const replay_word *word = word_at(thread->core, signal.address, signal.bytes);
  if (!word) return true;
  if (!replay_has_turn(r, thread)) return false;
  thread->signals += word->is_awaited;
  store(r, thread->core, &signal, thread->time, thread);
  return true;
}

bool replay_widen(replay *r, size_t places) {
  replay_landing *landings =
      places <= 1U << SIM_WHO_BITS ? realloc(r->landings, places * sizeof *landings) : NULL;
  if (landings) r->landings = landings;
  return landings && sim_event_queue_widen(&r->events, places);
}

uint32_t replay_new_landing(replay *r, replay_thread *thread) {
  const sim_action *action = &thread->action;
  uint32_t index = r->free_landing;
  if (index) {
    r->free_landing = r->landings[index].next_free;
  } else {
    bool full = r->landing_count + 1 + REPLAY_FIXED_PLACES == r->events.places;
    r->out_of_memory |= full && !replay_widen(r, 2 * r->events.places);
    if (r->out_of_memory) return 0;
    index = ++r->landing_count;
  }
  bool to_many = action->op == SIM_DO_MULTICAST;
  bool skips_self = to_many && !(action->flags & SIM_WITH_SELF);
  r->landings[index] =
      (replay_landing){thread->signal, (uint8_t)action->b, (uint8_t)(action->b >> 8 * to_many),
                       (uint8_t)(skips_self ? thread->core->index : SIM_MAX_CORES)};
  thread->signal.bytes = 0;
  return index;
}

void replay_land(replay *r, uint32_t index) {
  replay_landing *landing = &r->landings[index];
  uint32_t low = landing->low, high = landing->high, width = r->chip->arch->grid_width;
  for (uint32_t core = low; core <= high; core++)
    if (core % width >= low % width && core % width <= high % width && core != landing->skipped)
      store(r, r->cores[core], &landing->signal, landing->time, NULL);
  sim_event_queue_cancel(&r->events, index);
  landing->next_free = r->free_landing;
  r->free_landing = index;
}
