/* The replay of semaphores, and of other words that kernels wait on. */
#include "sim/observers/timing/replay.h"

/* The first that any of these bytes lie in, or NULL. */
static replay_word *word_at(replay_core *core, uint32_t address, uint32_t bytes) {
  for (replay_word *word = core->words; word < core->words + core->word_count; word++)
    if (word->address < address + bytes && address < word->address + sizeof word->value)
      return word;
  return NULL;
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

static void store(replay *r, replay_core *core, const replay_signal *signal, double now) {
  replay_word *word = core ? word_at(core, signal->address, signal->bytes) : NULL;
  if (!word) return;
  for (; word < core->words + core->word_count; word++) change(word, signal);
  for (int kind = 0; kind < SIM_THREAD_KINDS; kind++) {
    replay_thread *thread = core->threads[kind];
    if (!thread || !thread->awaits || !is_met(thread, &thread->action)) continue;
    replay_wait_until(r, thread, now);
    thread->awaits = false;
    thread->action.op = SIM_DO_WORK; /* so it goes on, even if the word changes again */
    replay_wake(r, thread);
  }
}

/* Only a store to a word that is waited on needs its turn. */
bool replay_set(replay *r, replay_thread *thread, const sim_action *action) {
  replay_signal signal = {0};
  replay_extend(&signal, action);
  if (!word_at(thread->core, signal.address, signal.bytes)) return true;
  if (!replay_has_turn(r, thread)) return false;
  store(r, thread->core, &signal, thread->time);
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
      store(r, r->cores[core], &landing->signal, landing->time);
  sim_event_queue_cancel(&r->events, index);
  landing->next_free = r->free_landing;
  r->free_landing = index;
}
