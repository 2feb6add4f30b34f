/* The chip: its memory, its cores, and the state of the kernels on them. */
#pragma once

#include "sim/base/workers.h"
#include "sim/chip/cb.h"
#include "sim/chip/counts.h"
#include "sim/chip/launch.h"
#include "sim/chip/mailbox.h"
#include "sim/chip/noc.h"
#include "sim/chip/observer.h"
#include "sim/chip/undefined.h"
#include "sim/chip/warnings.h"
#include "sim/engine/machine/shelf.h"
#include "sim/memory/memory.h"

typedef struct sim_core sim_core;

typedef enum sim_state { SIM_ABSENT, SIM_NEW, SIM_LIVE, SIM_DONE } sim_state;

/* What a blocked kernel waits for. */
typedef struct sim_wait {
  enum { SIM_FOR_DATA, SIM_FOR_SPACE, SIM_FOR_VALUE, SIM_FOR_AT_LEAST, SIM_FOR_MAIL } kind;
  uint32_t subject; /* a circular buffer's index, an L1 address, or a mailbox */
  uint32_t amount;  /* for mail: the number of words that must change */
} sim_wait;

static inline bool sim_is_for_word(sim_wait wait) {
  return wait.kind == SIM_FOR_VALUE || wait.kind == SIM_FOR_AT_LEAST;
}

/* Only the thread that holds its core touches a kernel. */
struct sim_kernel {
  sim_chip *chip;
  sim_core *core;
  tanto_kernel_kind kind;

  const sim_kernel_config *config;
  const sim_args *args;
  void *context; /* the state of the kernel's code, for this launch */
  void *kept;    /* state that is reused by the next launch, or NULL */
  void (*drop_kept)(void *kept);
  sim_state state;
  sim_site site;                  /* where it is, as of its last primitive or pause */
  const sim_primitive *primitive; /* the one that is running or blocked, else NULL */
  sim_site caller; /* the call that led to `site`, or 0; kept only under an observer */
  sim_wait wait;
  sim_undefined undefined;
  uint64_t steps;
  uint64_t steps_at_progress;
  double grace_ends;   /* when its grace period ends, or 0: see has_grace in scheduler.c */
  uint64_t clock_lead; /* how far the wall clock was ahead of its steps when it last read it */
  uint32_t clock_high; /* of the wall clock, as of the last read of its low word */
  bool progressed;     /* pushed, popped or signalled since the scheduler last looked */
  bool polled;         /* read L1 since then, and so may be spinning on another kernel */
  bool sfpu_is_behind; /* it has issued SFPU code that has yet to run */
  struct {
    _Atomic uint64_t lines;
    bool effect;
  } asked; /* see inquiry.h */

  tanto_kernel_sizes sizes; /* of machine code, with the deepest stack so far */
  sim_site deepest;         /* where the stack was deepest */
  sim_cb_ports ports;
  sim_processor thread;          /* 0, unless this is a follower: see sim/rv32/follower.h */
  struct sim_messages *messages; /* what a Metal kernel has yet to print, or NULL */
  sim_pace pace;
  sim_counts counts;
  sim_noc_state noc;
};

struct sim_core {
  uint32_t index;
  uint8_t *l1;
  sim_core *next;                      /* in one of the scheduler's lists */
  struct sim_compute *compute;         /* allocated when a math kernel first starts here */
  struct sim_vector_unit *vector_unit; /* NULL until the kernel issues SFPU code of its own */
  bool has_linked;                     /* it has sent a linked multicast in this launch */
  bool has_streamed; /* it has written past the host's caches, and not fenced since */
  sim_mailboxes mail;
  struct sim_junk *junk; /* a list, usually empty: see junk.h */
  uint64_t cb_set;       /* the indices that this launch has a buffer for */
  sim_cb cbs[SIM_MAX_CBS];
  sim_kernel kernels[SIM_KERNEL_KINDS];
};

/* The large and little-used parts of a core. They are allocated apart from the cores, so that most
   of their pages are never touched. */
typedef struct sim_core_annex {
  sim_cb_port ports[SIM_KERNEL_KINDS][SIM_MAX_CBS];
  uint32_t mail[SIM_MAILBOXES][SIM_MAILBOX_WORDS];
} sim_core_annex;

struct sim_chip {
  const sim_arch *arch;
  sim_memory memory;
  sim_core *cores;
  sim_core_annex *annexes;

  const sim_launch *launch; /* the running launch */
  bool has_threads;         /* several host threads run the launch */
  sim_listeners listeners;
  sim_shelf shelf;
  struct {
    pthread_mutex_t lock;
    uint32_t count;
    struct sim_vector_unit *units[SIM_MAX_CORES];
  } idle;                     /* vector units that finished kernels have given back */
  pthread_mutex_t error_lock; /* also guards the warnings */
  sim_warnings warnings;
  atomic_uint failed_core;   /* the core whose error is reported, else SIM_MAX_CORES */
  pthread_mutex_t junk_lock; /* guards the cores' junk, and these */
  bool has_junk;
  const struct sim_junk *dumped; /* junk that was written on to unowned DRAM, or NULL */
};

extern const char *const sim_kind_names[];
/* What a message calls the kernel, alone and in a sentence. A Metalium host chooses a processor and
   not a kind, and its kernel on the writer's processor may well be the one that reads. */
const char *sim_kernel_name(const sim_kernel *kernel);
const char *sim_kernel_noun(const sim_kernel *kernel);

tanto_status sim_chip_init(sim_chip *chip, const sim_arch *arch, sim_error *error);
void sim_chip_destroy(sim_chip *chip);

/* Before and after a launch's kernels run. */
void sim_chip_load(sim_chip *chip, const sim_launch *launch);
void sim_chip_unload(sim_chip *chip);

static inline const sim_code_class *sim_class_of(const sim_kernel *kernel) {
  return kernel->config->code->class;
}

static inline sim_step sim_bytes_at(sim_kernel *kernel, uint32_t address, uint32_t bytes,
                                    uint8_t **out) {
  return sim_class_of(kernel)->reach(kernel, address, bytes, out);
}

static inline bool sim_cancelled(const sim_chip *chip) {
  return atomic_load_explicit(chip->launch->cancelled, memory_order_relaxed);
}

static inline bool sim_has_failed(const sim_chip *chip) {
  return atomic_load_explicit(&chip->failed_core, memory_order_relaxed) != SIM_MAX_CORES;
}

/* A core's place on the NoC, as this launch's kernels are told it. */
static inline sim_xy sim_noc_xy(const sim_chip *chip, uint32_t core) {
  return sim_worker_xy(chip->arch, core, chip->launch->settings.translated);
}

static inline uint32_t sim_args_address(tanto_kernel_kind kind) {
  return SIM_ARGS_BASE + (uint32_t)kind * SIM_ARGS_STRIDE;
}

static inline bool sim_is_argument(uint32_t address) {
  return address - SIM_ARGS_BASE < SIM_KERNEL_KINDS * SIM_ARGS_STRIDE;
}

static inline uint32_t sim_semaphore_address(uint32_t index) {
  return SIM_SEMAPHORE_BASE + index * SIM_SEMAPHORE_STRIDE;
}

/* Fails unless the core has this buffer. */
static inline sim_step sim_cb_check(sim_kernel *kernel, uint32_t index) {
  if (index < SIM_MAX_CBS && kernel->core->cbs[index].config) return SIM_OK;
  return sim_cb_report_missing(kernel, index);
}

/* The addresses of a buffer's write and read pointers, which may lie outside the buffer. */
static inline uint32_t sim_cb_write_address(sim_kernel *kernel, uint32_t index) {
  kernel->ports.of[index].has_pointer = true;
  return sim_cb_pointer(&kernel->core->cbs[index], &kernel->ports.of[index].back);
}

/* For a kernel that is about to read there. */
SIM_INLINE uint32_t sim_cb_read_address(sim_kernel *kernel, uint32_t index) {
  kernel->ports.of[index].has_pointer = kernel->ports.of[index].is_reading = true;
  return sim_cb_pointer(&kernel->core->cbs[index], &kernel->ports.of[index].front);
}

/* Any aligned word of L1 may be a semaphore that another thread waits on. */
static inline uint32_t sim_word_load(const uint8_t *word) {
  return __atomic_load_n((const uint32_t *)word, __ATOMIC_ACQUIRE);
}

static inline void sim_word_store(uint8_t *word, uint32_t value) {
  __atomic_store_n((uint32_t *)word, value, __ATOMIC_RELEASE);
}

static inline sim_step sim_block(sim_kernel *kernel, sim_wait wait) {
  kernel->wait = wait;
  return SIM_BLOCKED;
}
