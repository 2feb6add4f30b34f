/* The state of a replay. A thread runs ahead through what concerns only its own core's queues,
   whose pages carry the time of their last change. For the NoC and for semaphores, where order
   matters, it takes its turn in the event queue. */
#pragma once

#include "sim/observers/timing/channels.h"
#include "sim/observers/timing/costs.h"
#include "sim/observers/timing/event_queue.h"
#include "sim/observers/timing/profile.h"

enum { REPLAY_READS, REPLAY_WRITES, REPLAY_INCREMENTS, REPLAY_PACKET_KINDS };

typedef struct replay_queue {
  uint32_t pages, back, front;
  int64_t filled;
  unsigned waiters; /* a set of the core's threads */
  double *changed_at;
} replay_queue;

/* A word of L1 that kernels signal or wait on. */
typedef struct replay_word {
  uint32_t address, value;
  bool is_awaited, is_checked; /* `is_checked`: the replay checks plain loads of it */
  /* The last such load: of which bytes, at which line, and after how many of its thread's signals.
   */
  uint8_t loaded;
  uint32_t line, signals;
  const struct replay_thread *loader;
} replay_word;

typedef struct replay_signal {
  uint32_t address;
  uint8_t bytes; /* 0 where there is no signal */
  bool adds;
  uint8_t data[SIM_SIGNAL_BYTES];
} replay_signal;

/* A thread's packets of one kind on one NoC. */
typedef struct replay_flow {
  uint32_t queued, unsent; /* those at its own port, and those whose data has yet to go */
  double left, completed;  /* of those that were sent */
} replay_flow;

/* The transfers of the action in hand. */
typedef struct replay_burst {
  sim_packet packet;                  /* but for its far end */
  uint8_t target, step, target_count; /* the next bank or core, and how that moves on */
  uint8_t flow, most_queued;
  uint32_t left;        /* to issue; 0 between bursts */
  const uint8_t *stops; /* of the targets */
} replay_burst;

/* Hundreds of threads take turns, so what each packet needs comes first, for the cache. */
typedef struct replay_thread {
  double time;
  sim_action action; /* the one in hand */
  uint32_t who, line;
  uint32_t signals; /* counts its actions that another could wait for */
  bool done, wants_turn, awaits, linked;
  const replay_flow *awaited_flow;
  replay_signal signal;
  replay_burst burst;
  struct replay_thread *next_runnable;
  sim_track track; /* a copy of the timing's, which gets it back at the end */
  replay_flow flows[SIM_NOCS * REPLAY_PACKET_KINDS];
  sim_spool *spool;
  sim_condition condition; /* of its wait */
  const uint32_t *site_lines;
  struct replay_core *core;
} replay_thread;

typedef struct replay_core {
  uint32_t index;
  replay_thread *threads[SIM_THREAD_KINDS];
  replay_queue queues[SIM_QUEUES];
  replay_word *words; /* by address */
  uint32_t word_count;
} replay_core;

/* A signal on its way. */
typedef struct replay_landing {
  replay_signal signal;
  uint8_t low, high; /* the cores at the corners of its targets */
  uint8_t skipped;   /* a multicast's sender, or else SIM_MAX_CORES */
  uint32_t next_free;
  double time;
} replay_landing;

/* A packet that waits to be sent. */
typedef struct replay_job {
  sim_packet packet;
  uint8_t flow;
  uint32_t landing; /* they count from 1 */
  double since;     /* at its port */
  replay_thread *thread;
  struct replay_job *next;
} replay_job;

enum { REPLAY_JOBS_OF_THREAD = SIM_NOCS * (NOC_QUEUED_READS + 2 * NOC_QUEUED_WRITES) };
enum { REPLAY_JOBS_AT_TARGETS = SIM_NOCS * SIM_STOPS * NOC_READS_AT_BANK };

/* Where a core or a bank sends requests, or responses, into a NoC: one at a time, and in order. */
typedef struct replay_port {
  sim_claim claim; /* it comes first, so a claim can be cast to its port */
  sim_way *way;
  double time;      /* when the last packet left, or will have */
  double blocked;   /* the cycles in which its first packet waited for others */
  replay_job first; /* kept here, to be at hand when its turn comes */
  replay_job *last;
  uint32_t count;
  struct replay_port *held_up; /* the port of a read that waits for room here */
} replay_port;

enum { REPLAY_PORTS = SIM_TRAFFIC_KINDS * SIM_NOCS * SIM_STOPS };

typedef struct replay {
  const sim_chip *chip;
  sim_store *store;
  sim_timing *timing;
  sim_trace *trace;
  bool out_of_memory, has_raced;
  uint32_t raced_at; /* a line */
  sim_network *network;
  sim_ways *ways; /* the network's */
  sim_event_queue events;
  replay_thread *threads, *runnable;
  replay_core *cores[SIM_MAX_CORES];
  uint8_t core_stops[SIM_MAX_CORES], bank_stops[SIM_MAX_DRAM_BANKS];
  replay_port *ports;
  sim_channels *channels;
  sim_claim *granted;                        /* of the ports whose first packet has its channels */
  replay_port *parked[SIM_NOCS * SIM_STOPS]; /* whose multicasts wait for another's chain to end */
  uint32_t parked_count;
  double last_multicast;
  replay_job *jobs, *unused_jobs, *free_job;
  replay_landing *landings; /* as many as the event queue has places */
  uint32_t landing_count, free_landing;
} replay;

/* An appointment's `who` is a landing, a port or a thread: the order that breaks ties. The last two
   take the event queue's last places, however many it has. */
enum {
  REPLAY_FIRST_THREAD = (1 << SIM_WHO_BITS) - SIM_TORUS_CORES * SIM_THREAD_KINDS,
  REPLAY_FIRST_PORT = REPLAY_FIRST_THREAD - REPLAY_PORTS,
  REPLAY_FIXED_PLACES = (1 << SIM_WHO_BITS) - REPLAY_FIRST_PORT
};
_Static_assert((int)REPLAY_FIXED_PLACES < SIM_FEWEST_PLACES, "each port and thread needs a place");

static inline void replay_plan(replay *r, double time, uint32_t who) {
  sim_event_queue_set(&r->events, who, sim_appointment_of(time, who));
}

/* Whether nothing else can happen before the thread's next step. If something can, the thread is
   left in the event queue. */
static inline bool replay_has_turn(replay *r, replay_thread *thread) {
  sim_appointment own = sim_appointment_of(thread->time, thread->who);
  if (!r->runnable && own <= sim_event_queue_first(&r->events)) return true;
  sim_event_queue_set(&r->events, thread->who, own);
  thread->wants_turn = r->runnable || own != sim_event_queue_first(&r->events);
  return !thread->wants_turn;
}

static inline void replay_prefetch(const replay_thread *thread) {
#pragma GCC unroll 8
  for (size_t at = 0; at < offsetof(replay_thread, spool); at += 64)
    __builtin_prefetch((const char *)thread + at);
}

static inline void replay_wake(replay *r, replay_thread *thread) {
  thread->next_runnable = r->runnable;
  r->runnable = thread;
}

/* replay.c: traces a slice from `start` to the thread's present time. */
void replay_trace_time(const replay *r, const replay_thread *thread, double start, bool busy);

SIM_INLINE void replay_spend(replay *r, replay_thread *thread, double end, bool busy) {
  sim_line_time *line = &r->timing->lines[thread->line];
  sim_track *track = &thread->track;
  double start = thread->time;
  thread->time = end;
  *(busy ? &line->busy : &line->waiting) += end - start;
  *(busy ? &track->busy : &track->waiting) += end - start;
  if (!sim_track_add(track, thread->line, start, end, busy)) r->out_of_memory = true;
  if (r->trace) replay_trace_time(r, thread, start, busy);
}

SIM_INLINE void replay_work(replay *r, replay_thread *thread, double cycles) {
  if (cycles > 0) replay_spend(r, thread, thread->time + cycles, true);
}

SIM_INLINE void replay_wait_until(replay *r, replay_thread *thread, double time) {
  if (time > thread->time) replay_spend(r, thread, time, false);
}

/* replay_transfers.c. Those that return false have left the thread to be woken. */
void replay_begin_burst(const replay *r, replay_thread *thread);
bool replay_continue_burst(replay *r, replay_thread *thread);
bool replay_barrier(replay *r, replay_thread *thread, const sim_action *action);

/* replay_ports.c */
void replay_issue(replay *r, replay_thread *thread); /* the next packet of its burst */
/* When nothing else is left to do. False if no multicast waits for a chain that was left open. */
bool replay_break_chains(replay *r);
void replay_serve_port(replay *r, uint32_t index);

/* replay_semaphores.c */
/* False without memory. */
bool replay_list_words(replay_core *core, const sim_profile *profile, const sim_launch *launch);
bool replay_load(replay *r, replay_thread *thread, const sim_action *action);
bool replay_await(replay_thread *thread, const sim_action *action);
/* Adds the bytes of a SIM_DO_SIGNAL or a SIM_DO_SET. */
void replay_extend(replay_signal *signal, const sim_action *action);
bool replay_set(replay *r, replay_thread *thread, const sim_action *action);
/* Makes room in the event queue for more landings. False without memory. */
bool replay_widen(replay *r, size_t places);
/* Takes the thread's signal, for the packet in hand. 0 without memory. */
uint32_t replay_new_landing(replay *r, replay_thread *thread);
void replay_land(replay *r, uint32_t index);
