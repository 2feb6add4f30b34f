/* What is to happen, earliest first: a binary heap. Equal times go by `who`. */
#ifndef SIM_TIMING_AGENDA_H
#define SIM_TIMING_AGENDA_H

#include <stdlib.h>

#include "tanto_types.h"

typedef struct sim_appointment {
  double time;
  uint32_t who;
} sim_appointment;

typedef struct sim_agenda {
  sim_appointment *items;
  size_t count, capacity;
} sim_agenda;

static inline bool sim_precedes(sim_appointment a, sim_appointment b) {
  return (a.time < b.time) | ((a.time == b.time) & (a.who < b.who));
}

static inline void sim_agenda_lift(sim_agenda *agenda, size_t hole, sim_appointment item) {
  for (; hole > 0 && sim_precedes(item, agenda->items[(hole - 1) / 2]); hole = (hole - 1) / 2)
    agenda->items[hole] = agenda->items[(hole - 1) / 2];
  agenda->items[hole] = item;
}

/* False without memory. */
static inline bool sim_agenda_add(sim_agenda *agenda, sim_appointment item) {
  if (agenda->count == agenda->capacity) {
    size_t capacity = 2 * agenda->capacity + 256;
    sim_appointment *items = realloc(agenda->items, capacity * sizeof *items);
    if (!items) return false;
    agenda->items = items;
    agenda->capacity = capacity;
  }
  sim_agenda_lift(agenda, agenda->count++, item);
  return true;
}

/* The hole sinks all the way, which needs no unpredictable branch. */
static inline sim_appointment sim_agenda_take(sim_agenda *agenda) {
  sim_appointment *items = agenda->items, first = items[0];
  size_t count = --agenda->count, hole = 0;
  for (size_t child = 1; child < count; hole = child, child = 2 * hole + 1) {
    child += sim_precedes(items[child + 1], items[child]) & (child + 1 < count);
    items[hole] = items[child];
  }
  sim_agenda_lift(agenda, hole, items[count]);
  return first;
}

#endif
