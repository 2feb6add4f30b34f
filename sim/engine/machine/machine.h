/* The programmable SFPU: its registers, lane flags, constants, replay buffer and load macros. A
   sim_machine_host gives it access to DST, one slot at a time, and receives its faults. */
#pragma once

#include <stdatomic.h>

#include "sim/engine/machine/loops.h"
#include "sim/engine/tile.h"

enum { SIM_SLOT_ROWS = 64, SIM_MACHINE_SLOTS = 16, SIM_SLOT_VECTORS = 32 };
enum { SIM_CHIP_FLAG_DEPTH = 8, SIM_MAX_FLAG_DEPTH = 64, SIM_REPLAY_WORDS = 32 };
enum { SIM_MACROS = 4, SIM_MACRO_DELAYS = 8, SIM_STEPS = 8 };

#define SIM_ALL_LANES UINT32_MAX

/* The undefined lanes of a value. The low half has the lanes that no instruction has set, and the
   high half has those that come from memory that nothing wrote. */
typedef uint64_t sim_doubt;
static inline sim_doubt sim_doubt_in(uint32_t lanes) { return (uint64_t)lanes << 32 | lanes; }

/* sim/compute/sfpu_faults.c has the message for each fault. Each comes with one number. */
typedef enum sim_fault {
  SIM_UNKNOWN_WORD,
  SIM_UNDEFINED_MODE,
  SIM_UNEVEN_MACROS,
  SIM_NODE_IN_REPLAY,
  SIM_EMPTY_REPLAY,
  SIM_UNLOADED_MACRO,
  SIM_UNLOADED_CONSTANT,
  SIM_UNSET_STEP,
  SIM_NO_OFFSET,
  SIM_WRONG_WIDTH,
  SIM_FULL_FLAG_STACK,
  SIM_EMPTY_FLAG_STACK,
  SIM_OPEN_FLAG_STACK,
  SIM_LANES_LEFT_OFF,
  SIM_UNSET_LANES,
  SIM_EARLY_READ,
} sim_fault;

/* The stores that an init can fill: see sim_sfpu_store. */
typedef unsigned sim_stores;

typedef struct sim_machine sim_machine;
typedef struct sim_machine_host {
  /* Sets the slot's `words` and `marked`, or returns false. `slot` may be out of range. */
  bool (*open)(sim_machine *m, uint32_t slot, bool writes, uint32_t site);
  /* Returns whether to go on. */
  bool (*report)(sim_machine *m, sim_fault fault, uint32_t number, uint32_t site);
  void *data;
  const atomic_bool *cancelled; /* or NULL; polled while a lookup table is made */
} sim_machine_host;

/* A slot while a plan runs. cells.h says how it holds its elements. */
typedef struct sim_window {
  uint32_t *words;
  uint32_t marked[SIM_SLOT_VECTORS];
  uint8_t stored_as; /* the format of the last store */
} sim_window;

typedef struct sim_machine_dst {
  tanto_data_format precision;
  bool shows_high_halves; /* 16-bit loads and stores reach those of a 32-bit DST */
  bool is_plain;          /* SIM_AS_INT32 moves whatever a slot holds, in a DST of any width */
  uint32_t readable, writable;
  sim_window windows[SIM_MACHINE_SLOTS];
} sim_machine_dst;

/* Where loads and stores go. It has no padding, so two can be compared as bytes. */
typedef struct sim_addressing {
  uint32_t offset, counter, saved_counter;
  bool has_offset, uses_upper_steps, is_biased;
  uint8_t unset_steps, biases[SIM_STEPS];
  uint16_t steps[SIM_STEPS];
} sim_addressing;

typedef struct sim_flags {
  uint32_t set, used;
  sim_doubt doubt;
  uint32_t site; /* of their last change, or in the stack of their push */
} sim_flags;

typedef struct sim_replay {
  sim_instruction words[SIM_REPLAY_WORDS];
  uint32_t recorded; /* a set of those */
  uint32_t next, left;
  bool also_runs;
} sim_replay;

typedef struct sim_macros {
  uint32_t config[2 * SIM_MACROS + 1]; /* as SFPCONFIG numbers them */
  uint32_t loaded;                     /* a set of those */
  /* A ring for each unit. The two sets have a byte for each ring. */
  sim_instruction due[SIM_ON_STORE + 1][SIM_MACRO_DELAYS];
  uint32_t now, waiting, counts_instructions;
} sim_macros;

/* The instructions of one cycle all read before any writes. */
typedef struct sim_result {
  sim_lanes value;
  sim_doubt doubt;
  uint32_t lanes, to;
} sim_result;
enum { SIM_MAX_RESULTS = 32 };

/* The bits of a lane's mode. */
enum {
  SIM_FP16_HAS_INFINITY,
  SIM_NO_BACKDOOR,
  SIM_SWAPS_INDICES,
  SIM_LOADS_INDICES,
  SIM_BLOCKS_STORES,
  SIM_BLOCKS_LOADS,
  SIM_LOADS_ODD,
  SIM_STORES_ODD,
  SIM_REVERSES_ORDER,
  SIM_FIRST_ROW_MASK = 12,
  SIM_MODE_BITS = 18,
};

struct sim_machine {
  const sim_machine_loops *loops;
  sim_machine_host host;
  bool has_failed;
  uint64_t cycles;
  sim_stores filled; /* since the host last cleared this */

  sim_flags flags, stack[SIM_MAX_FLAG_DEPTH];
  uint32_t depth;
  uint32_t enabled;
  uint32_t modes[SIM_MODE_BITS]; /* the lanes that have each bit */
  uint32_t masked_rows;
  sim_addressing addressing;
  sim_machine_dst dst;
  sim_replay replay;
  sim_macros macros;
  uint32_t late;    /* the set of registers whose result is a cycle away */
  bool is_swapping; /* and so busy in the next cycle */
  bool is_seeded;
  sim_lanes generator, last_rotated;

  uint32_t result_count;
  sim_doubt doubts[SIM_REGISTERS];
  sim_result results[SIM_MAX_RESULTS];
  sim_lanes registers[SIM_REGISTERS];
};

/* Puts the machine in the state in which the firmware leaves it. */
void sim_machine_reset(sim_machine *m, sim_machine_host host);
void sim_machine_seed(sim_machine *m, uint32_t seed);
/* Tells the machine that a built-in op has overwritten these stores. */
void sim_machine_forget(sim_machine *m, sim_stores stores);

/* As a wrapper does before and after it calls a function for each face. */
void sim_machine_enter(sim_machine *m, uint32_t slot);
void sim_machine_leave(sim_machine *m);

/* Stops early if it fails. */
void sim_machine_run(sim_machine *m, const sim_instruction *code, uint32_t count);
/* Lets the time pass that load macros wait for. */
void sim_machine_idle(sim_machine *m);
