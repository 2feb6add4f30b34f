/* What a kernel runs. The scheduler knows only this interface: RV32 images and Lua plug in here. */
#pragma once

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "sim/tables/primitive.h"

typedef struct sim_chip sim_chip;
typedef struct sim_code sim_code;

/* A place in the code, cheap to note. Only its own sim_code can turn it into a line. */
typedef uint32_t sim_site;

typedef struct sim_place {
  const char *file;
  uint32_t line;
  const char *call; /* the function of a library's that the line calls there, if the code knows */
} sim_place;

static inline bool sim_same_line(sim_place a, sim_place b) {
  return a.line == b.line && strcmp(a.file, b.file) == 0;
}

/* The words of its own memory that a stretch of a kernel depends on, as they were before it. */
enum { SIM_MAX_INPUTS = 128 };
typedef struct sim_inputs {
  bool has_effects; /* it does more than load, store, calculate and issue SFPU code */
  uint32_t count;
  uint64_t first_step; /* the kernel's steps before its first access */
  struct sim_input_word {
    uint32_t place, value;
  } words[SIM_MAX_INPUTS];
} sim_inputs;

/* Of a word: its bits, turned left and masked, are from `low` to `span` more, which may wrap. */
typedef struct sim_condition {
  uint32_t turn, mask, low, span;
} sim_condition;

static inline bool sim_meets(uint32_t word, sim_condition c) {
  return ((word << c.turn | word >> (32 - c.turn) % 32) & c.mask) - c.low <= c.span;
}

/* A loop that only another processor can end. */
typedef struct sim_poll {
  sim_condition condition; /* that ends it */
  uint32_t most_rounds;    /* at least these come before it gives up; UINT32_MAX if it never does */
  sim_site first, last;    /* its code lies between these */
  bool is_whole;           /* and no other code does */
  bool has_effects;        /* it has other accesses, or barriers; if so, it is whole */
  bool rounds_matter;      /* each uses the NoC, or what follows goes by their count */
} sim_poll;

/* Machine code's time on the chip. It is kept only for the profiler, which turns it on. */
typedef struct sim_pace {
  bool is_kept;
  uint64_t stalls;                   /* the cycles beyond one a step, which may wrap below 0 */
  uint64_t load_used_at, next_store; /* a step, and a cycle */
  uint32_t load_stall;
  /* The profiler sets `idles` at a poll. The code ends it where its way no longer depends on how
     often it polled, and says in which cycle. */
  bool idles;
  sim_site loop_start, loop_end; /* the poll's own code, which never ends it */
  bool has_left;                 /* that code, since the poll */
  uint32_t jump_count;
  sim_site jumps[8];               /* backwards, since the poll */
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

  /* These are a debugger's, and machine code needs symbols for them. */
  /* Each line at which it can stop. */
  void (*each_line)(const sim_code *code, sim_see_line *see, void *data);
  /* Of a live kernel: a number that is greater within a call than at it. */
  uint32_t (*depth)(const sim_kernel *kernel);
  /* Likewise: what its frames and their variables can be read from. */
  void (*dump)(const sim_kernel *kernel, FILE *out);

  /* Only machine code has these. */
  /* The bytes behind a pointer of the kernel's. Fails unless all lie in L1, or all in its RAM. */
  sim_step (*reach)(sim_kernel *kernel, uint32_t address, uint32_t bytes, uint8_t **out);
  /* Whether the load at `kernel->site` is in a loop that only another processor can end. */
  bool (*polls)(const sim_kernel *kernel);
  /* Whether that load, of these bytes, is a look of a loop that goes on until they meet a
     condition, which is given for the word that they lie in. Likewise for a call's result. */
  bool (*find_awaited)(const sim_kernel *kernel, uint32_t address, uint32_t bytes, sim_poll *poll);
  /* From this call on, until one with NULL. The stack below the call's does not count. */
  void (*note_inputs)(sim_kernel *kernel, sim_inputs *inputs);
  bool (*has_inputs)(const sim_kernel *kernel, const sim_inputs *inputs);
  /* Every word that the kernel may use after this call. */
  void (*each_word)(const sim_kernel *kernel, sim_see_word *see, void *data);
} sim_code_class;

struct sim_code {
  const sim_code_class *class;
  atomic_uint references;
  size_t bytes; /* roughly, of the host's memory */
  bool reads_clock;
  char *symbols; /* of machine code that was built for a debugger: its compiler's text; else NULL */
};

static inline sim_code *sim_code_retain(sim_code *code) {
  atomic_fetch_add(&code->references, 1);
  return code;
}

static inline void sim_code_release(sim_code *code) {
  if (code && atomic_fetch_sub(&code->references, 1) == 1) code->class->destroy(code);
}
