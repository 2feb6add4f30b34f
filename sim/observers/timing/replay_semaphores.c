/* The replay of semaphores. */
#include "sim/observers/timing/replay.h"

static replay_word *word_at(replay_core *core, uint32_t address) {
  for (uint32_t i = 0; i < core->word_count; i++)
    if (core->words[i].address == address) return &core->words[i];
  return NULL;
}

static bool is_met(replay_thread *thread, const sim_action *action) {
  const replay_word *word = word_at(thread->core, action->a);
  return word &&
         (action->flags & SIM_AT_LEAST ? word->value >= action->b : word->value == action->b);
}

bool replay_await(replay_thread *thread, const sim_action *action) {
  thread->awaits = !is_met(thread, action);
  return !thread->awaits;
}

void replay_store(replay *r, replay_core *core, replay_signal signal, double now) {
  replay_word *word = core ? word_at(core, signal.address) : NULL;
  if (!word) return;
  word->value = signal.value + (signal.adds ? word->value : 0);
  for (int kind = 0; kind < SIM_THREAD_KINDS; kind++) {
    replay_thread *thread = core->threads[kind];
    if (!thread || !thread->awaits || !is_met(thread, &thread->action)) continue;
    replay_wait_until(r, thread, now);
    thread->awaits = false;
    thread->action.op = SIM_DO_WORK; /* so it goes on, even if the word changes again */
    replay_wake(r, thread);
  }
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
  thread->signal.address = 0;
  return index;
}

void replay_land(replay *r, uint32_t index) {
  replay_landing *landing = &r->landings[index];
  uint32_t low = landing->low, high = landing->high, width = r->chip->arch->grid_width;
  for (uint32_t core = low; core <= high; core++)
    if (core % width >= low % width && core % width <= high % width && core != landing->skipped)
      replay_store(r, r->cores[core], landing->signal, landing->time);
  sim_event_queue_cancel(&r->events, index);
  landing->next_free = r->free_landing;
  r->free_landing = index;
}
