/* What is to happen, earliest first: a knockout tournament in which everyone has one place. The
   replay spends much of its time here, so an appointment is one integer, and changing one takes the
   same few steps every time, with no branch to guess. */
#pragma once

#include <stdlib.h>

#include "sim/tables/arch.h"

/* The high bits are the time in sixteenths of a cycle. The low bits are `who`, and break ties. */
typedef int64_t sim_appointment;

enum { SIM_WHO_BITS = 18, SIM_FEWEST_ROUNDS = 10, SIM_FEWEST_PLACES = 1 << SIM_FEWEST_ROUNDS };
#define SIM_NEVER INT64_MAX

static inline sim_appointment sim_appointment_of(double time, uint32_t who) {
  return (sim_appointment)((uint64_t)(int64_t)(time * 16) << SIM_WHO_BITS | who);
}

static inline uint32_t sim_who(sim_appointment appointment) {
  return appointment & ((1U << SIM_WHO_BITS) - 1);
}

static inline sim_appointment sim_earlier(sim_appointment a, sim_appointment b) {
  return a < b ? a : b;
}

/* A place is `who` modulo `places`, a power of two. Node n holds the earlier of 2n and 2n + 1. */
typedef struct sim_event_queue {
  sim_appointment *nodes;
  size_t places;
} sim_event_queue;

static inline sim_appointment sim_event_queue_first(const sim_event_queue *queue) {
  return queue->nodes[1];
}

static inline size_t sim_event_queue_place(const sim_event_queue *queue, uint32_t who) {
  return queue->places + (who & (queue->places - 1));
}

static inline void sim_event_queue_set(sim_event_queue *queue, uint32_t who,
                                       sim_appointment appointment) {
  sim_appointment *nodes = queue->nodes;
  size_t at = sim_event_queue_place(queue, who);
  nodes[at] = appointment;
  /* The rounds that every event queue has are unrolled. */
  for (; at >= 2 << SIM_FEWEST_ROUNDS; at /= 2)
    nodes[at / 2] = appointment = sim_earlier(appointment, nodes[at ^ 1]);
#pragma GCC unroll 16
  for (int round = 0; round < SIM_FEWEST_ROUNDS; round++, at /= 2)
    nodes[at / 2] = appointment = sim_earlier(appointment, nodes[at ^ 1]);
}

static inline void sim_event_queue_cancel(sim_event_queue *queue, uint32_t who) {
  if (queue->nodes[sim_event_queue_place(queue, who)] != SIM_NEVER)
    sim_event_queue_set(queue, who, SIM_NEVER);
}

/* `places` is at least SIM_FEWEST_PLACES. Keeps the appointments. False without memory. */
static inline bool sim_event_queue_widen(sim_event_queue *queue, size_t places) {
  sim_event_queue wider = {malloc(2 * places * sizeof *wider.nodes), places};
  if (!wider.nodes) return false;
  for (size_t at = 0; at < 2 * places; at++) wider.nodes[at] = SIM_NEVER;
  for (size_t at = queue->places; at < 2 * queue->places; at++)
    if (queue->nodes[at] != SIM_NEVER)
      sim_event_queue_set(&wider, sim_who(queue->nodes[at]), queue->nodes[at]);
  free(queue->nodes);
  *queue = wider;
  return true;
}
