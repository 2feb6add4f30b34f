/* What the parts of the timing model share. */
#pragma once

#include "sim/observers/timing/spool.h"
#include "sim/observers/timing/timing.h"

/* An action's `op`, and what its `a` and `b` are. */
enum {
  SIM_DO_WORK,
  SIM_DO_TILES,   /* a: how many, each of which takes `cycles`; b: queues from | to << 8 */
  SIM_DO_RESERVE, /* a: the queue; b: pages */
  SIM_DO_PUSH,
  SIM_DO_WAIT,
  SIM_DO_POP,
  SIM_DO_BARRIER,   /* a: a set of sim_barrier */
  SIM_DO_SIGNAL,    /* the next packet stores or adds b at address a */
  SIM_DO_READ,      /* a: bytes; b: a core or a bank, and how it repeats */
  SIM_DO_WRITE,     /* likewise */
  SIM_DO_INCREMENT, /* likewise */
  SIM_DO_MULTICAST, /* a: bytes; b: the low corner's core | the high one's << 8 */
  SIM_DO_SET,       /* a: an address; b: a value */
  SIM_DO_AWAIT,     /* likewise */
};

/* A loop of equal transfers is one action: b is the first target | the banks from one to the
   next << 8 | how many more follow << 16. */
enum { SIM_STEP_SHIFT = 8, SIM_REPEAT = 1 << 16, SIM_MOST_REPEATS = 0xFFFF };

/* An action's `flags`. */
enum {
  SIM_ON_NOC_1 = 1,
  SIM_WITH_BANK = 2,
  SIM_LINKED = 4,
  SIM_WITH_SELF = 8,
  SIM_ADDS = 16,
  SIM_AT_LEAST = 32,
};

/* After a core's circular buffers come the queues between its math threads: the two banks of
   source registers, and DST's halves, as a kernel locks them and as a block conversion does. */
enum { SIM_SOURCE_QUEUE = SIM_MAX_CBS, SIM_DST_QUEUE, SIM_BLOCK_QUEUE, SIM_QUEUES };
enum { SIM_NO_QUEUE = SIM_QUEUES, SIM_AWAITED_WORDS = 64 };

/* One call in a kernel's code. */
typedef struct sim_call_site {
  sim_site site, caller; /* code from a header belongs to the line that calls it */
  const sim_primitive *primitive;
  sim_place place;
  uint32_t threads; /* the set of those that have an action here */
  uint16_t next;    /* the site that followed it last */
  struct sim_last_load {
    uint64_t stretch; /* the recorder's at the time; 0 before the first */
    uint32_t address, value;
    bool repeated;
  } load;
} sim_call_site;

/* The last event, if it was one packet that the next may repeat. */
typedef struct sim_loop {
  sim_action *action; /* or else NULL */
  sim_transfer near;
  sim_far far;
  uint64_t instructions, advance; /* from one transfer to the next, and in the buffer */
} sim_loop;

/* Only its kernel's host thread touches it. */
typedef struct sim_recorder {
  sim_spool spools[3]; /* a math kernel uses all */
  sim_call_site *sites;
  uint32_t site_count, site_capacity;
  uint16_t *slots;  /* a hash table of twice that capacity: a site's index plus 1 */
  uint64_t steps;   /* those that have been charged */
  double owed;      /* cycles of scalar work that are in no action yet */
  uint64_t stretch; /* counts the runs of loads that nothing else interrupts */
  sim_call_site *last_site, *last_load;
  sim_loop loop;
  bool spins;
  sim_place spins_at;
  uint32_t awaited[SIM_AWAITED_WORDS], awaited_count;
} sim_recorder;

struct sim_profile {
  sim_profiling *profiling;
  const sim_arch *arch;
  sim_store store;
  sim_recorder *recorders[SIM_MAX_CORES][SIM_KERNEL_KINDS];
  uint32_t *site_lines; /* by track and then site: an index into the timing's `lines` */
};

static inline sim_spool *sim_spool_of(sim_recorder *recorder, sim_thread_kind thread) {
  return &recorder->spools[thread < SIM_UNPACK_THREAD ? 0 : thread - SIM_UNPACK_THREAD];
}

/* record.c */
sim_see sim_profile_see;

/* busy_wait.c: these set the recorder's `spins`. */
void sim_found_spin(sim_recorder *recorder, const sim_call_site *site);
void sim_watch_load(sim_recorder *recorder, const sim_kernel *kernel, sim_call_site *site,
                    uint32_t address);
/* Before any other event. */
void sim_end_loads(sim_recorder *recorder, const sim_kernel *kernel);
bool sim_is_awaited(const sim_recorder *recorder, uint32_t address);

/* track.c: false without memory. */
bool sim_track_close_period(sim_track *track);

static inline bool sim_track_add(sim_track *track, uint32_t line, double start, double end,
                                 bool busy) {
  sim_period *open = &track->open;
  double length = end - start;
  if (end > track->open_until && (line != open->line || busy != (open->busy > 0))) {
    if (!sim_track_close_period(track)) return false;
    *open = (sim_period){0};
    track->open_until = start + track->grain;
    track->longest = 0;
  }
  open->end = end;
  open->busy += busy ? (float)length : 0;
  open->line = length > track->longest ? line : open->line;
  track->longest = length > track->longest ? length : track->longest;
  return true;
}

/* replay.c: fills in the times of the tracks and lines, the links' use and `cycles`. */
typedef enum sim_replay_end {
  SIM_REPLAYED,
  SIM_REPLAY_STUCK,
  SIM_REPLAY_CANCELLED,
  SIM_REPLAY_NO_MEMORY
} sim_replay_end;
/* `stuck` gets the line of a wait that is never met. */
sim_replay_end sim_replay(sim_profile *profile, const sim_chip *chip, sim_timing *timing,
                          sim_trace *trace, uint32_t *stuck);

/* bottleneck.c */
void sim_describe_bottleneck(sim_text *text, const sim_timing *timing, const sim_arch *arch);
