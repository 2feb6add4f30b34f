/* What the parts of the recorder share. */
#pragma once

#include "sim/observers/timing/profile.h"

/* The event in hand. */
typedef struct moment {
  sim_recorder *recorder;
  sim_store *store;
  sim_kernel *kernel;
  sim_call_site *site;
  bool finds_page;
  sim_look last_look;
  bool has_idled; /* it has done no work since that look */
} moment;

static inline bool sim_is_site(const sim_call_site *site, const sim_kernel *kernel) {
  return site->site == kernel->site && site->primitive == kernel->primitive &&
         site->caller == kernel->caller;
}

/* Only a math kernel has a choice of threads. */
static inline sim_thread_kind thread_of(const moment *m, sim_thread_kind in_math) {
  return m->kernel->kind == TANTO_MATH ? in_math : (sim_thread_kind)m->kernel->kind;
}

static inline void put(const moment *m, sim_thread_kind thread, sim_action action) {
  thread = thread_of(m, thread);
  m->site->threads |= 1U << thread;
  action.site = (uint16_t)(m->site - m->recorder->sites);
  sim_spool_add(sim_spool_of(m->recorder, thread), m->store, action);
}

/* Scalar work goes with the call that follows it. */
static inline void call(const moment *m, sim_thread_kind thread, double cycles, sim_action action) {
  action.cycles = (float)(cycles + m->recorder->owed);
  m->recorder->owed = 0;
  put(m, thread, action);
}

static inline void work(const moment *m, sim_thread_kind thread, double cycles) {
  call(m, thread, cycles, (sim_action){SIM_DO_WORK});
}

static inline uint64_t sim_cycles_of(const sim_kernel *kernel) {
  return kernel->steps + kernel->pace.stalls;
}

/* record_engines.c */
void sim_record_engine(const moment *m, const sim_engine_event *event);
/* Records the inits that the kernel has made since the last event. */
void sim_record_inits(const moment *m);

/* record_tanto.c */
void sim_record_tanto(const moment *m, const sim_engine_event *event);
void sim_note_pop(const moment *m, uint32_t index);

static inline void sim_give_up(sim_recorder *recorder, sim_obstacle obstacle, sim_place place) {
  if (recorder->obstacle) return;
  recorder->obstacle = obstacle;
  recorder->obstacle_at = place;
}

static inline void sim_note_written(sim_call_site *site, uint32_t address, uint32_t bytes) {
  sim_span *span = &site->written;
  if (span->end == 0 || address < span->start) span->start = address;
  if (address + bytes > span->end) span->end = address + bytes;
}

/* record_words.c */
bool sim_awaits_within(const sim_recorder *recorder, uint32_t address, uint32_t bytes);
void sim_note_awaited(const moment *m, uint32_t address);
/* Before a write that the model follows. */
void sim_note_starts(const moment *m, uint32_t core, uint32_t address, uint32_t bytes);
/* Before the kernel copies bytes to its own L1, or `fills` them with one. */
void sim_record_overwrite(const moment *m, uint32_t address, uint32_t bytes, const uint8_t *from,
                          bool fills);

/* record_polls.c: these may leave the launch without cycles. */
void sim_record_await(const moment *m, uint32_t address, sim_condition condition,
                      uint32_t most_rounds);
/* Records a load as a look of a polling loop. Returns false if it is a plain load. */
bool sim_record_look(const moment *m, const sim_access_event *load);
void sim_record_poll(const moment *m, const sim_event *event);
/* Whether the event is a part of a polling loop's round, other than its look. */
bool sim_is_idle_event(sim_recorder *recorder, const sim_kernel *kernel, const sim_event *event);
/* Ends the recorder's stretch if a word may rightly change at this event, as it may at a wait. */
void sim_note_changes(sim_recorder *recorder, const sim_event *event);
/* Before the event that follows a load or a poll. */
void sim_end_looks(sim_recorder *recorder, const sim_kernel *kernel, const sim_event *event);

/* sites.c: adds the site if it is new. NULL without memory. */
sim_call_site *sim_find_site(sim_recorder *recorder, const sim_kernel *kernel);

/* In a loop, a site is mostly followed by the one that followed it last time. */
static inline sim_call_site *sim_next_site(sim_recorder *recorder, const sim_kernel *kernel) {
  sim_call_site *site = recorder->last_site ? &recorder->sites[recorder->last_site->next] : NULL;
  if (!site || !sim_is_site(site, kernel)) site = sim_find_site(recorder, kernel);
  return recorder->last_site = site;
}

/* record_transfers.c */
void sim_record_transfer(const moment *m, const struct sim_transfer_event *event, bool adds);
/* After a transfer that was recorded with nothing owed but its own `cycles`. */
void sim_begin_loop(const moment *m, const struct sim_transfer_event *event, uint64_t included,
                    uint64_t cycles);
/* At the loop's second round: false if that is not a whole number of pages further on. */
bool sim_learn_advance(sim_loop *loop, const sim_arch *arch, uint64_t offset);

/* Notes the L1 that a transfer overwrites, whether or not sim_repeat has folded the transfer. */
static inline void sim_note_target(sim_recorder *recorder, const struct sim_transfer_event *event) {
  const sim_far *far = &event->far;
  uint32_t bytes = event->near.bytes;
  if (event->near.direction == SIM_READ) {
    sim_note_written(recorder->last_site, event->near.address, bytes);
  } else if (far->kind == SIM_AT_CORE && bytes > SIM_SIGNAL_BYTES) {
    sim_note_overwritten(&recorder->words[far->core], far->address, bytes);
  } else if (far->kind == SIM_AT_CORES && bytes > SIM_SIGNAL_BYTES) {
    SIM_EACH_CORE(core, far->targets)
      sim_note_overwritten(&recorder->words[core], far->address, bytes);
  }
}

/* Folds a transfer into the one before, if it carries on that loop. */
static inline bool sim_repeat(sim_recorder *recorder, const sim_kernel *kernel,
                              const struct sim_transfer_event *event) {
  sim_loop *loop = &recorder->loop;
  const sim_transfer *near = &event->near;
  const sim_far *far = &event->far;
  if (!loop->action || !sim_is_site(recorder->last_site, kernel) ||
      sim_max(sim_cycles_of(kernel) - recorder->cycles, loop->included) != loop->cycles ||
      near->bytes != loop->near.bytes || near->direction != loop->near.direction ||
      near->noc != loop->near.noc || far->kind != loop->far.kind ||
      far->buffer != loop->far.buffer || far->core != loop->far.core ||
      far->paged != loop->far.paged ||
      (recorder->awaited_count > 0 && near->direction == SIM_READ &&
       sim_awaits_within(recorder, near->address, near->bytes)))
    return false;
  uint32_t repeats = loop->action->b / SIM_REPEAT;
  if (repeats == 0 ? !sim_learn_advance(loop, kernel->chip->arch, far->offset)
                   : repeats == SIM_MOST_REPEATS || far->offset != loop->far.offset + loop->advance)
    return false;
  loop->far.offset = far->offset;
  loop->action->b += SIM_REPEAT;
  recorder->last_read.bytes = 0;
  recorder->stretch++;
  return true;
}
