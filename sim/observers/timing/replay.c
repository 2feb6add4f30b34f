/* Runs each thread's actions in modelled time. */
#include "sim/observers/timing/replay.h"

#include <math.h>

#include "sim/chip/fault.h"
#include "sim/observers/timing/trace.h"

enum { TURNS_UNCHECKED = 64 };

__attribute__((noinline)) void replay_trace_time(const replay *r, const replay_thread *thread,
                                                 double start, bool busy) {
  const sim_line_time *line = &r->timing->lines[thread->line];
  sim_trace_time(r->trace, thread->track.core,
                 (struct sim_slice){line, busy, .start = start, .end = thread->time});
}

static inline uint32_t around(const replay_queue *queue, uint32_t page) {
  while (page >= queue->pages) page -= queue->pages;
  return page;
}

/* Waits for `pages` that are filled, or free. */
static inline bool await_pages(replay *r, replay_thread *thread, uint32_t index, uint32_t pages,
                               bool filled) {
  replay_queue *queue = &thread->core->queues[index];
  if (pages == 0) return true;
  if ((filled ? queue->filled : queue->pages - queue->filled) < pages) {
    queue->waiters |= 1U << thread->track.thread;
    return false;
  }
  uint32_t last = around(queue, (filled ? queue->front : queue->back) + pages - 1);
  replay_wait_until(r, thread, queue->changed_at[last]);
  return true;
}

static void trace_fill(const replay *r, const replay_core *core, uint32_t index, double time) {
  const sim_arg *named = NULL;
  for (int kind = 0; kind < SIM_KERNEL_KINDS && !(named && named->name); kind++) {
    const sim_kernel *kernel = &r->chip->cores[core->index].kernels[kind];
    if (kernel->state != SIM_ABSENT) named = sim_find_arg(kernel, SIM_ARG_PIPE, index);
  }
  int64_t filled = core->queues[index].filled;
  sim_trace_fill(r->trace, core->index, index, named ? named->name : NULL, time,
                 filled < 0 ? 0 : filled);
}

static inline void move_pages(replay *r, replay_thread *thread, uint32_t index, uint32_t pages,
                              bool pushes) {
  replay_queue *queue = &thread->core->queues[index];
  uint32_t *page = pushes ? &queue->back : &queue->front;
  for (uint32_t i = 0; i < pages; i++, *page = around(queue, *page + 1))
    queue->changed_at[*page] = thread->time;
  queue->filled += pushes ? pages : -(int64_t)pages;
  for (; queue->waiters; queue->waiters &= queue->waiters - 1)
    replay_wake(r, thread->core->threads[__builtin_ctz(queue->waiters)]);
}

/* A trace shows how full a pipe is, which takes its pushes and pops in the order of time. */
static bool push_or_pop(replay *r, replay_thread *thread, const sim_action *action) {
  bool traced = r->trace && action->a < SIM_MAX_CBS;
  if (traced && !replay_has_turn(r, thread)) return false;
  thread->signals++;
  move_pages(r, thread, action->a, action->b, action->op == SIM_DO_PUSH);
  if (traced) trace_fill(r, thread->core, action->a, thread->time);
  return true;
}

static bool pass_tiles(replay *r, replay_thread *thread, sim_action *action) {
  uint32_t from = action->b & 0xFF, to = action->b >> 8;
  for (; action->a > 0; action->a--) {
    if (from != SIM_NO_QUEUE && !await_pages(r, thread, from, 1, true)) return false;
    if (to != SIM_NO_QUEUE && !await_pages(r, thread, to, 1, false)) return false;
    replay_work(r, thread, action->cycles);
    if (from != SIM_NO_QUEUE) move_pages(r, thread, from, 1, false);
    if (to != SIM_NO_QUEUE) move_pages(r, thread, to, 1, true);
  }
  return true;
}

/* False if the thread must stop here, to try again when it is woken. */
static bool perform(replay *r, replay_thread *thread, sim_action *action) {
  switch (action->op) {
  case SIM_DO_WORK: return true;
  case SIM_DO_TILES: return pass_tiles(r, thread, action);
  case SIM_DO_RESERVE: return await_pages(r, thread, action->a, action->b, false);
  case SIM_DO_WAIT: return await_pages(r, thread, action->a, action->b, true);
  case SIM_DO_PUSH:
  case SIM_DO_POP: return push_or_pop(r, thread, action);
  case SIM_DO_BARRIER:
    if (!replay_barrier(r, thread, action)) return false;
    replay_work(r, thread, COST_BARRIER);
    return true;
  case SIM_DO_SIGNAL: replay_extend(&thread->signal, action); return true;
  case SIM_DO_SET: return replay_set(r, thread, action);
  case SIM_DO_LOAD: return replay_load(r, thread, action);
  case SIM_DO_TEST:
    thread->condition = (sim_condition){action->flags, action->a, .span = action->b};
    return true;
  case SIM_DO_AWAIT: return replay_has_turn(r, thread) && replay_await(thread, action);
  default: replay_begin_burst(r, thread); return replay_continue_burst(r, thread);
  }
}

/* Goes on from where the thread stopped, as far as it can. */
static void run(replay *r, replay_thread *thread) {
  sim_action *action = &thread->action;
  while (perform(r, thread, action)) {
    const sim_action *next = sim_spool_take(thread->spool, r->store);
    thread->done = !next;
    if (!next || sim_cancelled(r->chip)) return;
    *action = *next;
    thread->line = thread->site_lines[action->site];
    if (action->op != SIM_DO_TILES) replay_work(r, thread, action->cycles);
  }
}

SIM_INLINE void resume(replay *r, replay_thread *thread) {
  replay_prefetch(thread);
  thread->wants_turn = false;
  if (thread->burst.left == 0 || replay_continue_burst(r, thread)) run(r, thread);
  if (!thread->wants_turn) sim_event_queue_cancel(&r->events, thread->who);
}

static bool make_queue(replay_queue *queue, uint32_t pages) {
  queue->pages = pages;
  queue->changed_at = calloc(pages + 1, sizeof *queue->changed_at);
  return queue->changed_at != NULL;
}

static bool make_core(replay *r, const sim_profile *profile, uint32_t index) {
  replay_core *core = r->cores[index] = calloc(1, sizeof *core);
  if (!core) return false;
  core->index = index;
  if (!replay_list_words(core, profile, r->chip->launch)) return false;
  const sim_core *real = &r->chip->cores[index];
  for (uint32_t cb = 0; cb < r->chip->arch->cb_count; cb++)
    if (real->cbs[cb].config && !make_queue(&core->queues[cb], real->cbs[cb].config->pages))
      return false;
  const sim_kernel_config *math = real->kernels[TANTO_MATH].config;
  return !math || (make_queue(&core->queues[SIM_SOURCE_QUEUE], 2) &&
                   make_queue(&core->queues[SIM_DST_QUEUE], math->full_sync ? 1 : 2) &&
                   make_queue(&core->queues[SIM_BLOCK_QUEUE], math->full_sync ? 1 : 2));
}

static bool prepare(replay *r, sim_profile *profile) {
  const sim_arch *arch = r->chip->arch;
  for (uint32_t core = 0; core < sim_core_count(arch); core++)
    r->core_stops[core] = sim_stop_at(sim_physical_xy(arch, core));
  for (uint32_t bank = 0; bank < arch->dram_banks; bank++)
    r->bank_stops[bank] = sim_stop_at(arch->bank_xy[bank]);
  size_t threads = r->timing->track_count + 1;
  r->threads = calloc(threads, sizeof *r->threads);
  r->jobs = r->unused_jobs =
      malloc((threads * REPLAY_JOBS_OF_THREAD + REPLAY_JOBS_AT_TARGETS) * sizeof *r->jobs);
  r->ports = calloc(REPLAY_PORTS, sizeof *r->ports);
  r->channels = calloc(1, sizeof *r->channels);
  r->network = sim_network_create();
  if (!r->threads || !r->jobs || !r->ports || !r->channels || !r->network ||
      !replay_widen(r, SIM_FEWEST_PLACES))
    return false;
  sim_channels_init(r->channels);
  r->ways = sim_network_ways(r->network);
  const uint32_t *site_lines = profile->site_lines;
  for (uint32_t i = 0; i < r->timing->track_count; i++) {
    sim_track *track = &r->timing->tracks[i];
    if (!r->cores[track->core] && !make_core(r, profile, track->core)) return false;
    sim_recorder *recorder = profile->recorders[track->core][sim_kernel_kind_of(track->thread)];
    replay_thread *thread = &r->threads[i];
    thread->core = r->cores[track->core];
    thread->spool = sim_spool_of(recorder, track->thread);
    thread->site_lines = site_lines;
    site_lines += recorder->site_count;
    thread->track = *track;
    thread->who = REPLAY_FIRST_THREAD + i;
    thread->core->threads[track->thread] = thread;
    replay_wake(r, thread);
    if (r->trace) sim_trace_name_track(r->trace, arch, track);
  }
  return true;
}

static void keep_appointments(replay *r) {
  for (uint32_t turn = 0; !r->out_of_memory; turn++) {
    if (turn % TURNS_UNCHECKED == 0 && sim_cancelled(r->chip)) return;
    replay_thread *thread = r->runnable;
    if (thread) {
      r->runnable = thread->next_runnable;
      resume(r, thread);
      continue;
    }
    if (sim_event_queue_first(&r->events) == SIM_NEVER) {
      if (replay_break_chains(r)) continue;
      return;
    }
    uint32_t who = sim_who(sim_event_queue_first(&r->events));
    if (who >= REPLAY_FIRST_THREAD) resume(r, &r->threads[who - REPLAY_FIRST_THREAD]);
    else if (who >= REPLAY_FIRST_PORT) replay_serve_port(r, who - REPLAY_FIRST_PORT);
    else replay_land(r, who);
  }
}

/* The launch is over when its kernels have returned and their packets have arrived. */
static sim_replay_end conclude(replay *r, uint32_t *stuck) {
  const replay_thread *unfinished = NULL;
  double end = 0;
  for (replay_thread *thread = r->threads; thread->core; thread++) {
    if (!thread->done && (!unfinished || (thread->awaits && !unfinished->awaits)))
      unfinished = thread;
    r->out_of_memory |= !sim_track_close_period(&thread->track);
    r->timing->tracks[thread - r->threads] = thread->track;
    end = fmax(end, thread->time);
    for (size_t i = 0; i < SIM_COUNT(thread->flows); i++)
      end = fmax(end, thread->flows[i].completed);
  }
  r->timing->cycles = (uint64_t)ceil(end);
  for (uint32_t i = 0; i < REPLAY_PORTS; i++) {
    if (r->ports[i].blocked <= r->timing->most_blocked.cycles) continue;
    r->timing->most_blocked.noc = i / SIM_STOPS % SIM_NOCS;
    r->timing->most_blocked.stop = i % SIM_STOPS;
    r->timing->most_blocked.cycles = r->ports[i].blocked;
  }
  sim_network_tally(r->network, r->timing->link_use);
  if (r->out_of_memory) return SIM_REPLAY_NO_MEMORY;
  if (sim_cancelled(r->chip)) return SIM_REPLAY_CANCELLED;
  *stuck = r->raced_at;
  if (r->has_raced) return SIM_REPLAY_RACED;
  if (unfinished) *stuck = unfinished->line;
  return unfinished ? SIM_REPLAY_STUCK : SIM_REPLAYED;
}

sim_replay_end sim_replay(sim_profile *profile, const sim_chip *chip, sim_timing *timing,
                          sim_trace *trace, uint32_t *stuck) {
  replay r = {chip, &profile->store, timing, trace};
  sim_replay_end end = SIM_REPLAY_NO_MEMORY;
  if (prepare(&r, profile)) {
    keep_appointments(&r);
    end = conclude(&r, stuck);
  }
  for (uint32_t core = 0; core < SIM_MAX_CORES; core++) {
    for (int i = 0; r.cores[core] && i < SIM_QUEUES; i++) free(r.cores[core]->queues[i].changed_at);
    if (r.cores[core]) free(r.cores[core]->words);
    free(r.cores[core]);
  }
  sim_network_destroy(r.network);
  free(r.threads);
  free(r.jobs);
  free(r.ports);
  free(r.channels);
  free(r.landings);
  free(r.events.nodes);
  return end;
}
