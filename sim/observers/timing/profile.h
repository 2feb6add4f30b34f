/* What the parts of the timing model share. */
#pragma once

#include "sim/compute/init_state.h"
#include "sim/observers/timing/spool.h"
#include "sim/observers/timing/timing.h"
#include "sim/observers/timing/words.h"

/* An action's `op`, and what its `a` and `b` are. */
enum {
  SIM_DO_WORK,
  SIM_DO_TILES,   /* a: how many, each of which takes `cycles`; b: queues from | to << 8 */
  SIM_DO_RESERVE, /* a: the queue; b: pages */
  SIM_DO_PUSH,
  SIM_DO_WAIT,
  SIM_DO_POP,
  SIM_DO_BARRIER,   /* a: a set of sim_barrier */
  SIM_DO_SIGNAL,    /* as SIM_DO_SET, by the next packet, which may have several in a row */
  SIM_DO_READ,      /* a: bytes; b: a core or a bank, and how it repeats */
  SIM_DO_WRITE,     /* likewise */
  SIM_DO_INCREMENT, /* likewise */
  SIM_DO_MULTICAST, /* a: bytes; b: the low corner's core | the high one's << 8 */
  SIM_DO_SET,       /* a: an address; b: a value; flags: its bytes, and SIM_ADDS */
  SIM_DO_TEST,      /* flags, a and b: the turn, mask and span of the next wait's condition */
  SIM_DO_AWAIT, /* a: an address; b: the condition's `low`; flags: log2 of its most rounds, or 0 */
  SIM_DO_LOAD,  /* a: a word that a plain load read; b: its value; flags: the set of bytes read */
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
};

/* After a core's circular buffers come the queues between its math threads: the two banks of
   source registers, and DST's halves, as a kernel locks them and as a block conversion does. */
enum { SIM_SOURCE_QUEUE = SIM_MAX_CBS, SIM_DST_QUEUE, SIM_BLOCK_QUEUE, SIM_QUEUES };
enum { SIM_NO_QUEUE = SIM_QUEUES, SIM_AWAITED_WORDS = 4096 };
/* What may signal: a write this short, and a site's first few stores since the last call. */
enum { SIM_SIGNAL_BYTES = SIM_L1_ALIGN, SIM_SIGNALLING_STORES = 64 };

/* One call in a kernel's code. */
typedef struct sim_call_site {
  sim_site site, caller; /* code from a header belongs to the line that calls it */
  const sim_primitive *primitive;
  sim_place place;
  uint32_t threads; /* the set of threads that have an action here */
  uint16_t next;    /* the site that followed it last */
  struct sim_last_load {
    uint64_t stretch; /* the recorder's `stretch` at that load; 0 before the first load */
    uint32_t address, value;
    bool repeated;
  } load;
  uint32_t checks, checked; /* how many of its loads the replay checks, and of which word */
  sim_span written;         /* covers its writes to L1 that other kernels' waits cannot follow */
  uint32_t stores, stores_after; /* its stores since the recorder had that many `calls` */
} sim_call_site;

/* The last event, if it was one packet that the next may repeat. */
typedef struct sim_loop {
  sim_action *action; /* or else NULL */
  sim_transfer near;
  sim_far far;
  uint64_t included, cycles; /* of scalar work in a transfer's cost, and from one to the next */
  uint64_t advance;          /* in the buffer */
} sim_loop;

/* One look: a round of a polling loop tests its word or pipe. The struct has no padding, so two
   can be compared as bytes. */
typedef struct sim_look {
  enum { SIM_AT_NOTHING, SIM_AT_WORD, SIM_AT_EMPTY_PIPE, SIM_AT_PIPE, SIM_AT_PAGES } kind;
  uint32_t subject; /* an address or an index */
  sim_condition condition;
} sim_look;

/* The tile that Tanto's last reduction was scaled by. */
typedef struct sim_scaler {
  uint32_t address; /* or 0 */
  bool is_even, is_one;
} sim_scaler;

typedef struct sim_awaited {
  uint32_t address, site; /* the first site that waited on the word */
} sim_awaited;

/* Why a kernel leaves its launch without cycles. */
typedef enum sim_obstacle {
  SIM_NO_OBSTACLE,
  SIM_UNKNOWN_POLL,
  SIM_TOO_MANY_WORDS,
  SIM_UNFOLLOWED_WRITE
} sim_obstacle;

/* Records one kernel's actions. Only that kernel's host thread touches it. */
typedef struct sim_recorder {
  sim_spool spools[3]; /* a math kernel uses all */
  sim_call_site *sites;
  uint32_t site_count, site_capacity;
  uint16_t *slots;        /* a hash table of twice that capacity: a site's index plus 1 */
  uint64_t steps, cycles; /* of its code, at the last event */
  uint32_t calls;         /* counts the events other than loads and stores */
  double owed;            /* cycles of scalar work that are in no action yet */
  uint64_t stretch;       /* grows at each event after which a word may rightly have changed */
  uint64_t stored_in[64]; /* by a hash of the word: the last stretch with a store to it */
  struct sim_last_read {
    const sim_buffer *buffer;
    uint64_t offset;
    uint32_t core, from, to, bytes;
  } last_read;
  sim_call_site *last_site, *last_load;
  sim_loop loop;
  sim_look look;   /* the last event's */
  sim_poll poll;   /* its loop, where that is machine code */
  uint32_t rounds; /* of that loop so far */
  sim_obstacle obstacle;
  sim_place obstacle_at;
  sim_words *words;     /* the profile's */
  sim_awaited *awaited; /* by address */
  uint32_t awaited_count;
  uint32_t priced_inits[SIM_INIT_KINDS];
  sim_part pack_mask;
  const sim_sfpu_op *last_sfpu_op;
  uint32_t widened; /* the set of slots that have 32 bits only in the kernel's translation */
  sim_scaler scaler;
} sim_recorder;

struct sim_profile {
  sim_profiling *profiling;
  const sim_arch *arch;
  sim_store store;
  sim_words *words; /* by core */
  sim_recorder *recorders[SIM_MAX_CORES][SIM_KERNEL_KINDS];
  uint32_t *site_lines; /* by track and then site: an index into the timing's `lines` */
};

static inline sim_spool *sim_spool_of(sim_recorder *recorder, sim_thread_kind thread) {
  return &recorder->spools[thread < SIM_UNPACK_THREAD ? 0 : thread - SIM_UNPACK_THREAD];
}

static inline bool sim_is_semaphore(uint32_t address) {
  return address >= SIM_SEMAPHORE_BASE && address < SIM_ARGS_BASE;
}

/* record.c */
sim_see sim_profile_see;

/* record_words.c: whether the replay sees every write to the word. The waiter's own writes are
   always seen. */
bool sim_follows(const sim_profile *profile, uint32_t core, uint32_t address,
                 const sim_recorder *waiter);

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
  SIM_REPLAY_RACED,
  SIM_REPLAY_CANCELLED,
  SIM_REPLAY_NO_MEMORY
} sim_replay_end;
/* `stuck` gets the line of a wait that is never met, or of a load that races. */
sim_replay_end sim_replay(sim_profile *profile, const sim_chip *chip, sim_timing *timing,
                          sim_trace *trace, uint32_t *stuck);

/* bottleneck.c */
void sim_describe_bottleneck(sim_text *text, const sim_timing *timing, const sim_arch *arch);
