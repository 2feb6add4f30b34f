/* What is to happen, earliest first: a heap with four children to a node. The replay spends much
   of its time here, so an appointment is one integer and the sifting hardly branches. */
#ifndef SIM_TIMING_AGENDA_H
#define SIM_TIMING_AGENDA_H

#include <stdlib.h>

#include "arch.h"

/* The time in sixteenths of a cycle, and below it `who`, which so breaks ties. */
typedef uint64_t sim_appointment;

enum { SIM_WHO_BITS = 18, SIM_CHILDREN = 4 };

static inline sim_appointment sim_appointment_of(double time, uint32_t who) {
  return (uint64_t)(int64_t)(time * 16) << SIM_WHO_BITS | who;
}

static inline uint32_t sim_who(sim_appointment appointment) {
  return appointment & ((1U << SIM_WHO_BITS) - 1);
}

/* Places past `count` hold UINT64_MAX, so every node can be taken to have all its children. */
typedef struct sim_agenda {
  sim_appointment *items;
  size_t count, capacity;
} sim_agenda;

static inline void sim_agenda_lift(sim_appointment *items, size_t hole, sim_appointment item) {
  for (; hole > 0 && item < items[(hole - 1) / SIM_CHILDREN]; hole = (hole - 1) / SIM_CHILDREN)
    items[hole] = items[(hole - 1) / SIM_CHILDREN];
  items[hole] = item;
}

/* False without memory. */
static inline bool sim_agenda_add(sim_agenda *agenda, sim_appointment item) {
  if (agenda->count + SIM_CHILDREN >= agenda->capacity) {
    size_t capacity = 2 * agenda->capacity + 256;
    sim_appointment *items = realloc(agenda->items, capacity * sizeof *items);
    if (!items) return false;
    agenda->items = items;
    while (agenda->capacity < capacity) items[agenda->capacity++] = UINT64_MAX;
  }
  sim_agenda_lift(agenda->items, agenda->count++, item);
  return true;
}

static inline sim_appointment sim_agenda_take(sim_agenda *agenda) {
  sim_appointment *items = agenda->items, first = items[0];
  size_t count = --agenda->count, hole = 0;
  sim_appointment last = items[count];
  items[count] = UINT64_MAX;
  for (size_t child = 1; child < count; child = SIM_CHILDREN * hole + 1) {
    const sim_appointment *four = items + child;
    sim_appointment left = sim_min(four[0], four[1]), right = sim_min(four[2], four[3]);
    size_t in_left = four[1] < four[0], in_right = 2 + (four[3] < four[2]);
    items[hole] = sim_min(left, right);
    hole = child + (in_left ^ ((in_left ^ in_right) & (0 - (size_t)(right < left))));
  }
  if (count > 0) sim_agenda_lift(items, hole, last);
  return first;
}

#endif
