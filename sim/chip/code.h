/* The interface to the code that a kernel runs. The scheduler knows nothing else about that code.
   RV32 images and Lua functions implement it. */
#pragma once

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "sim/tables/primitive.h"

typedef struct sim_chip sim_chip;
typedef struct sim_code sim_code;

/* A position in the code, cheap to record. Only its own sim_code can turn it into a line. */
typedef uint32_t sim_site;

typedef struct sim_place {
  const char *file;
  uint32_t line;
  const char *call; /* the library function that the line calls, or NULL if unknown */
} sim_place;

static inline bool sim_same_line(sim_place a, sim_place b) {
  return a.line == b.line && strcmp(a.file, b.file) == 0;
}

/* The words of RAM that a stretch of a kernel depends on, with their values before that stretch. */
enum { SIM_MAX_INPUTS = 128 };
typedef struct sim_inputs {
  bool has_effects; /* it does more than load, store, calculate and issue SFPU code */
  uint32_t count;
  uint64_t first_step; /* the kernel's steps before its first access */
  struct sim_input_word {
    uint32_t place, value;
  } words[SIM_MAX_INPUTS];
} sim_inputs;

/* A test of a word. The word is rotated left by `turn` and masked, and the result must lie between
   `low` and `low + span`. That range may wrap. */
typedef struct sim_condition {
  uint32_t turn, mask, low, span;
} sim_condition;

static inline bool sim_meets(uint32_t word, sim_condition c) {
  return ((word << c.turn | word >> (32 - c.turn) % 32) & c.mask) - c.low <= c.span;
}

/* A polling loop, which only another processor can end. */
typedef struct sim_poll {
  sim_condition condition; /* the test that ends the loop */
  uint32_t most_rounds;    /* it runs at least this often before it gives up, or UINT32_MAX */
  sim_site first, last;    /* its code lies between these */
  bool is_whole;           /* no other code lies between them */
  bool has_effects;        /* it has other accesses, or barriers; if so, it is whole */
  bool rounds_matter;      /* each round uses the NoC, or later code depends on their number */
} sim_poll;

/* The cycles that machine code would take on the chip. Only the profiler turns this counting on,
   and it clears the counts as it does so. */
typedef struct sim_pace {
  bool is_kept;
  uint64_t stalls;                   /* the cycles beyond one for each step; may wrap below 0 */
  uint64_t load_used_at, next_store; /* a step, and a cycle */
  uint32_t load_stall;
  /* The profiler sets `idles` at a poll. The code clears it once its path no longer depends on how
     often it polled, and records that cycle in `idled_until`. */
  bool idles;
  sim_site loop_start, loop_end; /* the polling loop, within which `idles` stays set */
  bool has_left;                 /* control has left that loop since the poll */
  uint32_t jump_count;
  sim_site jumps[8];               /* the backward jumps since the poll */
  uint64_t looked_at, idled_until; /* a step, and a cycle */
} sim_pace;

typedef void sim_see_word(void *data, uint32_t word);
typedef void sim_see_line(void *data, sim_place place);

typedef struct sim_code_class {
  /* Its steps are the chip's instructions, and it follows undefined bits through its registers. */
  bool is_machine_code;
  /* Prepares `kernel->context`. Runs on a worker thread, just before the first resume. */
  sim_step (*start)(sim_kernel *kernel);
  /* Runs about `fuel` instructions at most, and adds those completed to `kernel->steps`.
     A retry that is still blocked must add none. Never returns SIM_OK. */
  sim_step (*resume)(sim_kernel *kernel, uint64_t fuel);
  /* Undoes a successful start, once the launch is over and reported. */
  void (*stop)(sim_kernel *kernel);
  sim_place (*locate)(const sim_kernel *kernel, sim_site site);
  /* The calls that led to `kernel->site`, innermost first. Before `stop`. */
  size_t (*callers)(const sim_kernel *kernel, sim_place *places, size_t most);
  void (*destroy)(sim_code *code);

  /* The next three are for a debugger. Machine code needs symbols for them. */
  /* Calls `see` for each line at which the kernel can stop. */
  void (*each_line)(const sim_code *code, sim_see_line *see, void *data);
  /* A live kernel's call depth: any number that is greater inside a call than at the call. */
  uint32_t (*depth)(const sim_kernel *kernel);
  /* Writes the state from which a live kernel's frames and variables can be read. */
  void (*dump)(const sim_kernel *kernel, FILE *out);

  /* Only machine code has these. */
  /* The bytes behind a pointer of the kernel's. Fails unless all lie in L1, or all in its RAM. */
  sim_step (*reach)(sim_kernel *kernel, uint32_t address, uint32_t bytes, uint8_t **out);
  /* Whether the load at `kernel->site` is in a loop that only another processor can end. */
  bool (*polls)(const sim_kernel *kernel);
  /* Whether that load, of these bytes, belongs to a loop that repeats until the bytes meet a
     condition. The condition is given for the word that holds them. This also works for a loop that
     tests a call's result. */
  bool (*find_awaited)(const sim_kernel *kernel, uint32_t address, uint32_t bytes, sim_poll *poll);
  /* Records the kernel's inputs until it is called with NULL. Stack below the current frame is not
     an input. */
  void (*note_inputs)(sim_kernel *kernel, sim_inputs *inputs);
  bool (*has_inputs)(const sim_kernel *kernel, const sim_inputs *inputs);
  /* Every word that the kernel may use after this call. */
  void (*each_word)(const sim_kernel *kernel, sim_see_word *see, void *data);
} sim_code_class;

struct sim_code {
  const sim_code_class *class;
  atomic_uint references;
  size_t bytes; /* roughly how much host memory it takes */
  bool reads_clock;
  char *symbols; /* the compiler's text if this was built for a debugger, else NULL */
};

static inline sim_code *sim_code_retain(sim_code *code) {
  atomic_fetch_add(&code->references, 1);
  return code;
}

static inline void sim_code_release(sim_code *code) {
  if (code && atomic_fetch_sub(&code->references, 1) == 1) code->class->destroy(code);
}
