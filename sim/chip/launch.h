/* One run of a program, as the chip sees it. It is read-only while it runs, except for `cancelled`,
   `progress`, `report` and `error`. */
#pragma once

#include "sim/base/error.h"
#include "sim/chip/observer.h"
#include "sim/memory/unowned.h"

typedef struct sim_number {
  bool is_float;
  int64_t bits; /* an integer, or the bits of a double */
} sim_number;

typedef struct sim_arg {
  sim_arg_type type;
  const char *name; /* the parameter's, or NULL */
  uint32_t index;   /* of a pipe's circular buffer, or of a semaphore */
  const sim_buffer *buffer;
  sim_number number; /* for reports */
} sim_arg;

/* Overrides one number in `items`, an array that several argument lists share. */
typedef struct sim_own_number {
  uint32_t position;
  sim_number number;
} sim_own_number;

/* A kernel's runtime arguments on one core. `words` are copied to L1. For a Tanto kernel, the word
   of an object is a handle, which is its index in `items`. */
typedef struct sim_args {
  uint32_t item_count, word_count;
  const sim_arg *items;
  const uint32_t *words;
  uint32_t common_count; /* the last so many words are a Metal kernel's common arguments */
  bool unasked;          /* the kernel gets all of its launch's names, as a Lua kernel does */
  uint32_t own_count;
  const sim_own_number *own;
} sim_args;

typedef struct sim_kernel_config {
  sim_code *code;
  uint32_t noc;
  bool dynamic_noc;
  bool is_stock;       /* supplied by the library, and so not to blame for a deadlock */
  bool metalium_names; /* see sim_kernel_name */
#define FIELD(type, name) type name;
  SIM_MATH_OPTIONS(FIELD)
#undef FIELD
} sim_kernel_config;

typedef struct sim_cb_config {
  sim_cores cores;
  uint32_t index;
  tanto_pipe_kind kind;
  tanto_data_format format;
  sim_tile_shape tile;
  uint32_t address, page_bytes, pages;
  uint32_t frame_pages;
  const char *name;      /* the DSL's, or NULL */
  bool has_default_size; /* the user gave it no size */
  bool persistent;       /* lies over a buffer that holds data from before the launch */
} sim_cb_config;

typedef struct sim_semaphore_config {
  sim_cores cores;
  uint32_t index, value;
} sim_semaphore_config;

typedef enum sim_check { SIM_BASIC, SIM_STRICT, SIM_PEDANTIC } sim_check;

enum { SIM_UNSCHEDULED = -1 };

typedef struct sim_settings {
  const sim_engine *engine;
  uint32_t threads;
  uint64_t step_limit;
  bool profile;
  bool native;        /* hot machine code may run as the host's own */
  bool translated;    /* the kind of coordinates that name workers */
  bool checkout_sfpu; /* Metal kernels take their SFPU calls from TT_METAL_HOME */
  bool needs_symbols; /* for a debugger */
  sim_check check;
  uint64_t allowed; /* a set of tanto_status */
  int64_t schedule; /* a seed, or SIM_UNSCHEDULED */
} sim_settings;

static inline bool sim_allows(const sim_settings *settings, tanto_status code) {
  return settings->allowed >> code & 1;
}

/* For other threads to read while the launch runs. */
typedef struct sim_progress {
  atomic_uint cores, cores_done;
} sim_progress;

typedef struct sim_launch {
  sim_settings settings;
  struct sim_assignment {
    const sim_kernel_config *config; /* NULL where no kernel runs */
    const sim_args *args;
  } kernels[SIM_MAX_CORES][SIM_KERNEL_KINDS];
  sim_cb_config *cbs;
  size_t cb_count;
  sim_semaphore_config *semaphores;
  size_t semaphore_count;
  uint32_t l1_top; /* where the program's own pipes and locals end */

  sim_observer observers[SIM_MAX_OBSERVERS];
  size_t observer_count;

  atomic_bool *cancelled;                     /* any thread may set it */
  int (*print)(void *data, const char *line); /* takes kernels' output, and gives an errno or 0 */
  void *print_data;
  void (*warn)(void *data, const sim_error *warning); /* once the launch is over */
  void *warn_data;
  sim_payer payer;
  sim_payer lender;     /* pays for memory that is freed as the launch ends; not thread-safe */
  uint64_t shelf_bytes; /* the limit of its cache (see shelf.h), or 0 for the default */
  sim_progress *progress;
  tanto_report *report;
  sim_error *error;
} sim_launch;
