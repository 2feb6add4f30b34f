/* Observers, such as the checker and the profiler, and the events that tell them what kernels do.
   An event is sent on its kernel's thread, in program order, just before its effect. It is sent
   once, and never for an attempt that blocks. `kernel->site`, `kernel->primitive` and
   `kernel->steps` are current at each event. */
#pragma once

#include "sim/chip/noc.h"
#include "sim/engine/engine.h"

typedef enum sim_event_kind {
  SIM_EVENT_TRANSFER,  /* .transfer */
  SIM_EVENT_INCREMENT, /* .transfer: `far` and the NoC, with the amount in `value` */
  SIM_EVENT_BARRIER,   /* .barrier */
  SIM_EVENT_RESERVE,   /* .cb: at the call, though a math kernel waits for it later */
  SIM_EVENT_RESERVED,  /* .cb: the space is there */
  SIM_EVENT_PUSH,      /* .cb */
  SIM_EVENT_WAIT,      /* .cb: the pages are there */
  SIM_EVENT_POP,       /* .cb */
  SIM_EVENT_POLL,      /* .cb: asks whether pages are there, without waiting */
  SIM_EVENT_LOAD,      /* .access: the processor reads its L1 */
  SIM_EVENT_STORE,     /* .access: it writes; `value` is set for up to 4 bytes */
  SIM_EVENT_COPY,      /* .access: it copies `bytes` from `from`; either may be in its own RAM */
  SIM_EVENT_SET,       /* .access: it sets a semaphore to `value` */
  SIM_EVENT_MET,       /* .access: a semaphore wait for `value`, or `at_least` that, is over */
  SIM_EVENT_DST,       /* .dst */
  SIM_EVENT_ENGINE,    /* .engine */
  SIM_EVENT_MAIL_SENT,
  SIM_EVENT_MAIL_TAKEN,
  SIM_EVENT_RETURN,
  /* Only for a debugger, which is the `inquirer`: see inquiry.h. */
  SIM_EVENT_LINE,   /* .is_first: at the start of a line, and not at a later part of it */
  SIM_EVENT_LEAVE,  /* a user's function is about to return; sent only while stepping */
  SIM_EVENT_EFFECT, /* the call or the access at its site is done */
} sim_event_kind;

typedef struct sim_access_event {
  uint32_t address, bytes, value, from;
  bool at_least;
} sim_access_event;

typedef enum sim_dst_call {
  SIM_DST_ACQUIRE,
  SIM_DST_COMMIT,
  SIM_DST_WAIT,
  SIM_DST_RELEASE, /* clears every slot */
} sim_dst_call;

/* A tile in L1: as faces, or with a `pitch`, as rows that many bytes apart. */
typedef struct sim_operand {
  uint32_t address, pitch;
  tanto_data_format format;
  sim_tile_shape shape;
  uint16_t bytes; /* fewer than the shape's, if only its first faces or rows are used */
} sim_operand;

/* For `tiles` tiles side by side, returns the number of contiguous runs, and sets their `bytes`. */
static inline uint32_t sim_runs_of(sim_operand first, uint32_t tiles, uint32_t *bytes) {
  *bytes = tiles * first.bytes;
  uint32_t rows = first.shape.height;
  if (first.pitch == 0 || *bytes == first.pitch * rows) return 1;
  *bytes /= rows;
  return rows;
}

typedef enum sim_engine_op {
  SIM_OP_COPY,           /* a to slot */
  SIM_OP_ADD,            /* or subtract: a and b to slot, broadcasting `part` of b */
  SIM_OP_MUL,            /* likewise */
  SIM_OP_MATMUL,         /* a times b to slot */
  SIM_OP_REDUCE,         /* a, scaled by b, to `part` of slot */
  SIM_OP_UNPACK,         /* a and b to the source registers that `slot` numbers, for a later op */
  SIM_OP_SFPU,           /* to slot */
  SIM_OP_TRANSPOSE_SLOT, /* in place */
  SIM_OP_PACK,           /* `part` of slot to out, and zeroes to the rest of out */
  SIM_OP_TILIZE,         /* `tiles` tiles side by side, from a to out, with DST handshakes */
  SIM_OP_UNTILIZE,       /* likewise, on the unpacker */
  SIM_OP_PACK_UNTILIZE,  /* likewise, on the packer */
} sim_engine_op;

enum { SIM_MAX_UNPACKED = 32 }; /* pairs of tiles that the unpacker may be ahead of the FPU */

/* The work on one tile, except that the last three ops cover `tiles` tiles. */
typedef struct sim_engine_event {
  sim_engine_op op;
  sim_operand a, b, out;
  uint32_t slot, from, tiles;
  sim_part part;
  uint8_t turns;         /* how a is transposed in a copy, and b in a matmul */
  uint8_t row;           /* of b, which a broadcast takes for its first */
  bool accumulates;      /* onto the slot, or in a pack onto L1 */
  bool unpacked;         /* a and b come from the source registers that `from` numbers */
  bool is_tall;          /* the result has two faces, of which the lower is stored second */
  bool compares;         /* the reduction is a maximum */
  bool keeps_a, keeps_b; /* the source register has it from an earlier product of the same block */
  bool repeats;          /* the first face of b goes with each face of a */
  /* A reduction's scaler has a weight for each of a face's 16 lines, and not one for all. */
  bool weighs;
  uint64_t left_out; /* the set of weights that are 0, face by face */
  uint32_t cycles;   /* modelled, of the SFPU's work */
  /* The kernel's own SFPU code has run. The steps since the last event only built its trace. */
  bool was_traced;
} sim_engine_event;

typedef struct sim_event {
  sim_event_kind kind;
  union {
    struct sim_transfer_event {
      sim_transfer near;
      sim_far far;
      uint32_t value; /* what a write of one aligned word carries */
    } transfer;
    sim_barrier barrier;
    struct {
      uint32_t index, pages;
    } cb;
    sim_access_event access;
    sim_dst_call dst;
    sim_engine_event engine;
    bool is_first;
  };
} sim_event;

/* `see` returns SIM_OK, or SIM_FAILED having reported why. */
typedef sim_step sim_see(void *state, sim_kernel *kernel, const sim_event *event);

/* A launch begins its observers in order, and ends them in reverse. Any function may be NULL. */
typedef struct sim_observer {
  /* Before any kernel starts. Makes the state from `data`, or returns NULL without memory. */
  void *(*begin)(sim_chip *chip, void *data);
  sim_see *see;
  /* Runs while the kernels' final state is intact. Frees `state`, and gives the launch's status. */
  tanto_status (*end)(sim_chip *chip, void *state, tanto_status status);
  /* If false, the launch runs on one thread, so the whole chip pauses while `see` runs. */
  bool thread_safe;
  void *data;
} sim_observer;

enum { SIM_MAX_OBSERVERS = 5 };

/* The running launch's observers that want events. One more may join while it runs: see junk.h. */
typedef struct sim_listeners {
  struct sim_listener {
    sim_see *see;
    void *state;
  } items[SIM_MAX_OBSERVERS + 1], inquirer;
  uint32_t count;
} sim_listeners;

void sim_listen(sim_listeners *listeners, sim_see *see, void *state);
sim_step sim_emit(sim_kernel *kernel, const sim_event *event);

#define SIM_OBSERVED(kernel) \
  __builtin_expect(__atomic_load_n(&(kernel)->chip->listeners.count, __ATOMIC_RELAXED) > 0, 0)

/* Takes an event's initialiser, and builds the event only if there is a listener. Returns from the
   enclosing function if the listener fails. */
#define SIM_OBSERVE(kernel, ...)                                                    \
  do {                                                                              \
    if (SIM_OBSERVED(kernel)) SIM_TRY(sim_emit(kernel, &(sim_event){__VA_ARGS__})); \
  } while (0)
