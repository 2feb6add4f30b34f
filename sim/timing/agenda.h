/* What is to happen, earliest first: a knockout tournament in which everyone has one place. The
   replay spends much of its time here, so an appointment is one integer, and changing one takes the
   same few steps every time, with no branch to guess. */
#ifndef SIM_TIMING_AGENDA_H
#define SIM_TIMING_AGENDA_H

#include <stdlib.h>

#include "arch.h"

/* The time in sixteenths of a cycle, and below it `who`, which so breaks ties. */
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
typedef struct sim_agenda {
  sim_appointment *nodes;
  size_t places;
} sim_agenda;

static inline sim_appointment sim_agenda_first(const sim_agenda *agenda) {
  return agenda->nodes[1];
}

static inline size_t sim_agenda_place(const sim_agenda *agenda, uint32_t who) {
  return agenda->places + (who & (agenda->places - 1));
}

static inline void sim_agenda_set(sim_agenda *agenda, uint32_t who, sim_appointment appointment) {
  sim_appointment *nodes = agenda->nodes;
  size_t at = sim_agenda_place(agenda, who);
  nodes[at] = appointment;
  /* The rounds that every agenda has are unrolled. */
  for (; at >= 2 << SIM_FEWEST_ROUNDS; at /= 2)
    nodes[at / 2] = appointment = sim_earlier(appointment, nodes[at ^ 1]);
#pragma GCC unroll 16
  for (int round = 0; round < SIM_FEWEST_ROUNDS; round++, at /= 2)
    nodes[at / 2] = appointment = sim_earlier(appointment, nodes[at ^ 1]);
}

static inline void sim_agenda_cancel(sim_agenda *agenda, uint32_t who) {
  if (agenda->nodes[sim_agenda_place(agenda, who)] != SIM_NEVER)
    sim_agenda_set(agenda, who, SIM_NEVER);
}

/* To at least SIM_FEWEST_PLACES. Keeps what is planned. False without memory. */
static inline bool sim_agenda_widen(sim_agenda *agenda, size_t places) {
  sim_agenda wider = {malloc(2 * places * sizeof *wider.nodes), places};
  if (!wider.nodes) return false;
  for (size_t at = 0; at < 2 * places; at++) wider.nodes[at] = SIM_NEVER;
  for (size_t at = agenda->places; at < 2 * agenda->places; at++)
    if (agenda->nodes[at] != SIM_NEVER)
      sim_agenda_set(&wider, sim_who(agenda->nodes[at]), agenda->nodes[at]);
  free(agenda->nodes);
  *agenda = wider;
  return true;
}

#endif
