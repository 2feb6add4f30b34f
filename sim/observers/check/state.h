/* What the checker knows during one launch. The launch runs on one thread. */
#pragma once

#include "sim/chip/chip.h"
#include "sim/compute/marks.h"
#include "sim/observers/check/shadow.h"
#include "sim/observers/check/vector_clock.h"

/* The evidence that one actor's transfers of one kind have finished. A proof is a barrier or a wait
   by some actor, the witness. Whoever knows that the witness has reached time `at` also knows that
   the transfers which started up to time `covers` are over. */
typedef struct check_proofs {
  struct check_proof {
    uint32_t at, covers;
  } * items;
  uint32_t count, capacity;
  bool forgot; /* the oldest proofs were dropped */
} check_proofs;

/* An actor's own barriers, indexed by the position of a sim_stage's bit. */
typedef check_proofs check_barriers[SIM_STAGES];

/* Bytes of a core's L1, or of a DRAM buffer's backing. */
typedef struct check_bytes {
  const sim_buffer *buffer; /* or NULL */
  uint32_t core;
  uint64_t start;
  uint32_t count;
} check_bytes;

enum { CHECK_LOOKS = 8, CHECK_READS = 1024 };

typedef struct check_actor {
  uint16_t id;
  sim_kernel *kernel;
  check_clock clock;
  struct check_noc {
    uint32_t started[SIM_STAGES]; /* for each stage, the time of the last transfer that has it */
    check_barriers barriers;
    check_barriers *by_id;                 /* or NULL */
    check_proofs *waits[SIM_CHANNELS + 1]; /* by witness, or NULL */
    uint32_t atomic_barrier_at;
  } nocs[SIM_NOCS];
  struct check_latest {
    check_access *items; /* the last transfer with each key */
    uint32_t count, capacity, recent;
  } latest;
  struct check_read {
    check_bytes from;
    uint32_t to;
  } * reads;           /* a ring of the last CHECK_READS, or NULL */
  uint64_t read_count; /* since its last read barrier without an id */
  struct check_looks {
    struct check_look {
      sim_site site;
      uint32_t address;  /* of the loaded word, or 0 for any other event */
    } last[CHECK_LOOKS]; /* its last events, in a ring */
    uint32_t events, events_at_look;
    sim_site plain[32]; /* a cache of loads that are known not to poll */
  } looks;
  struct {
    bool held;
    sim_site site;
    uint32_t value;
  } undefined_get; /* what a Lua kernel has just read, and may only be copying */
} check_actor;

typedef struct check_core {
  check_shadow l1;
  struct check_word **words; /* its semaphores, by address */
  uint32_t word_count, word_capacity;
  struct check_pipe *pipes;   /* by index, or NULL */
  check_clock mailed;         /* joins the clocks of all writes to its mailboxes */
  uint32_t undefined_sources; /* the set of `sources` that have undefined elements */
  sim_marks sources[SIM_MAX_UNPACKED][2];
} check_core;

typedef struct check_dram {
  const sim_buffer *buffer;
  check_shadow shadow;
  struct check_dram *next;
} check_dram;

typedef struct checker {
  sim_chip *chip;
  uint32_t actor_count;
  check_actor *actors;
  check_core *cores;
  check_dram *drams;
  uint8_t *l1_defined; /* a bitmap of every core's L1 */
  bool out_of_memory;  /* something went unrecorded, so the launch must fail */
} checker;

static inline check_bytes check_own_l1(const check_actor *actor, uint32_t address, uint32_t count) {
  return (check_bytes){NULL, actor->clock.core, address, count};
}

/* Notes a failed allocation. */
static inline void *check_got(checker *c, void *memory) {
  c->out_of_memory |= !memory;
  return memory;
}
