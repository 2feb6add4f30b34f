/* A follower is one thread of a compute kernel, built as for a card: see leader.h. It changes
   nothing on the chip. It runs until its next call or load, and stands there until the leader has
   made the same one. "The kernel" in these files is the leader. */
#pragma once

#include "sim/rv32/image.h"
#include "sim/rv32/journal.h"

/* The most instructions that a follower runs at a time. */
enum { RV32_FOLLOWER_FUEL = 1 << 16 };

#define RV32_LACKS_POINTER                                                                    \
  ": only the unpack thread has a buffer's read pointer, and only the pack thread its write " \
  "pointer, but get_tile_address() serves all three"

typedef struct rv32_access {
  uint32_t address, bytes, value;
} rv32_access;

typedef struct rv32_follower {
  sim_kernel kernel; /* for its hart and its reports: the chip does not know of it */
  sim_kernel_config config;
  const sim_kernel *leader;
  rv32_journal *journal;
  bool stands;
  bool differs;  /* it stands at a load because of a store that the kernel has not matched */
  bool has_junk; /* from the firmware's L1, by the load at `junk_site` */
  sim_site junk_site;
  const sim_primitive *call; /* the one at which it stands, or NULL */
  uint64_t accesses;         /* that it has made in a call such as memcpy */
  uint32_t byte;             /* the last that it loaded there */
} rv32_follower;

/* Replaces the calls that a thread ignores with instructions that take no time. */
void rv32_drop_others_calls(rv32_image *image, sim_processor thread);

sim_step rv32_follower_start(rv32_follower *follower, const sim_kernel *leader,
                             rv32_journal *journal, sim_processor thread);
/* Runs the follower. Returns SIM_BLOCKED when it stands, and never SIM_OK. If the leader is waiting
   for it (`is_awaited`), a load reads memory as it is, and sets the follower's `polled`. */
sim_step rv32_follow(rv32_follower *follower, bool is_awaited);
bool rv32_is_on_line(const rv32_follower *follower, sim_place place);
/* Call before the leader takes a value that only this thread has. Fails if the value may be
   junk. */
sim_step rv32_follower_vouch(rv32_follower *follower);
/* Resumes the follower after the call at which it stands, with that call's result. */
void rv32_follower_pass(rv32_follower *follower, const uint32_t *result);

static inline uint32_t *rv32_words_of(const sim_kernel *kernel) {
  return &rv32_hart_of(kernel)->x[RV32_A0];
}

/* The access that a load or a store is about to make. The chip ignores the address's low bits. */
static inline rv32_access rv32_access_of(const sim_kernel *kernel, const rv32_instruction *at) {
  const uint32_t *x = rv32_hart_of(kernel)->x;
  uint32_t bytes = rv32_width_of(at->op);
  return (rv32_access){(x[at->rs1] + (uint32_t)at->imm) & -bytes, bytes,
                       rv32_is_store(at->op) ? x[at->rs2] : 0};
}

static inline rv32_word rv32_word_around(rv32_access access, sim_site site) {
  uint32_t offset = access.address % sizeof(uint32_t);
  return (rv32_word){access.address - offset, UINT32_MAX >> (32 - 8 * access.bytes) << 8 * offset,
                     access.value << 8 * offset, site};
}

/* The offset of the nth byte that memmove copies, given its words. */
static inline uint32_t rv32_nth_moved(const uint32_t *words, uint32_t n) {
  return words[0] - words[1] < words[2] ? words[2] - 1 - n : n;
}
