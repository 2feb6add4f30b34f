/* The state of a replay. A thread runs ahead through what concerns only its own core's queues,
   whose pages carry the time of their last change. For the NoC and for semaphores, where order
   matters, it takes its turn on the agenda. */
#ifndef SIM_TIMING_REPLAY_H
#define SIM_TIMING_REPLAY_H

#include "timing/agenda.h"
#include "timing/profile.h"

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
} replay_word;

typedef struct replay_signal {
  uint32_t address, value; /* no signal has address 0 */
  bool adds;
} replay_signal;

typedef struct replay_thread {
  double time;
  double noc_moved_at; /* when a packet that it waited for was last sent */
  sim_action *action;  /* the one in hand, or NULL */
  bool done, in_noc_wait, awaits, linked;
  uint32_t line;
  struct replay_thread *next_runnable;
  struct replay_core *core;
  sim_spool *spool;
  const sim_call_site *sites;
  sim_track *track;
  replay_signal signal;
  uint32_t unsent[SIM_NOCS][REPLAY_PACKET_KINDS];
  double completed[SIM_NOCS][REPLAY_PACKET_KINDS], writes_left[SIM_NOCS];
} replay_thread;

typedef struct replay_core {
  uint32_t index;
  sim_stop stop;
  replay_thread *threads[SIM_THREAD_KINDS];
  replay_queue queues[SIM_QUEUES];
  replay_word words[SIM_MAX_SEMAPHORES + SIM_KERNEL_KINDS * SIM_AWAITED_WORDS];
  uint32_t word_count;
} replay_core;

/* A packet that waits to be sent, or whose signal is on its way. */
typedef struct replay_job {
  sim_packet packet;
  replay_signal signal;
  replay_thread *thread;
  uint32_t kind, targets; /* as in an action's `b` */
  bool with_self;
  uint32_t next; /* jobs count from 1 */
  double lands_at;
} replay_job;

/* Where a core or a bank sends into a NoC. */
typedef struct replay_port {
  double free_at;
  uint32_t first, last;
} replay_port;

typedef struct replay {
  const sim_chip *chip;
  sim_store *store;
  sim_timing *timing;
  sim_trace *trace;
  bool out_of_memory;
  sim_routes *routes;
  sim_agenda agenda;
  replay_thread *threads, *runnable;
  replay_core *cores[SIM_MAX_CORES];
  sim_stop stops[SIM_MAX_CORES];
  replay_port ports[SIM_NOCS * SIM_STOPS];
  replay_job *jobs;
  uint32_t job_count, job_capacity, free_job;
} replay;

/* An appointment's `who` is a job's signal, a port or a thread: the order that breaks ties. */
enum {
  REPLAY_FIRST_PORT = 1 << (SIM_WHO_BITS - 1),
  REPLAY_FIRST_THREAD = REPLAY_FIRST_PORT + SIM_NOCS * SIM_STOPS
};

static inline void replay_plan(replay *r, double time, uint32_t who) {
  r->out_of_memory |= !sim_agenda_add(&r->agenda, sim_appointment_of(time, who));
}

static inline void replay_wake(replay *r, replay_thread *thread) {
  thread->next_runnable = r->runnable;
  r->runnable = thread;
}

/* replay.c */
void replay_wait_until(replay *r, replay_thread *thread, double time);

/* traffic.c. Those that return false have left the thread to be woken. */
bool replay_transfer(replay *r, replay_thread *thread, const sim_action *action);
bool replay_barrier(replay *r, replay_thread *thread, const sim_action *action);
bool replay_await(replay_thread *thread, const sim_action *action);
void replay_store(replay *r, replay_core *core, replay_signal signal, double now);
void replay_serve_port(replay *r, uint32_t index);
void replay_land(replay *r, uint32_t job);

#endif
