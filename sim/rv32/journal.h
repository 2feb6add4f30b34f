/* The journal of what a leader and its followers have loaded and stored outside their RAM. The
   compiler merges, moves and drops accesses differently in each build, so stores are compared only
   by their results, and only where those can matter: at a thread's call, and when a word that it
   polls has changed. A stray is a store of the leader's that no thread has made. */
#pragma once

#include "sim/chip/mailbox.h"

/* The byte with which clang fills a thread's unset variables and their padding. */
enum { RV32_UNSET = 0xFF };

/* Some bits of an aligned word. */
typedef struct rv32_word {
  uint32_t address, bits, value;
  sim_site site;
} rv32_word;

typedef struct rv32_store {
  rv32_word word; /* no bits if there is none */
  uint64_t time;
  uint32_t strays, old; /* of the kernel's: the bits that no thread stored, and what they were */
} rv32_store;

typedef struct rv32_stores {
  rv32_store *items; /* a hash table */
  uint32_t count, capacity;
} rv32_stores;

/* What the kernel last knew of a word. */
typedef struct rv32_sight {
  rv32_word word;
  uint64_t time;
  uint64_t changed_after;           /* when it last knew a value that it then saw changed */
  uint32_t untaken[SIM_PROCESSORS]; /* by thread: the bits that only the kernel has loaded */
} rv32_sight;

typedef struct rv32_journal {
  rv32_sight sights[128];
  rv32_stores stores;                  /* the kernel's */
  rv32_stores pending[SIM_PROCESSORS]; /* each thread's, which have yet to be compared */
  uint64_t time;                       /* counts the kernel's accesses and calls */
  uint64_t since[SIM_PROCESSORS];      /* each thread's last call */
  uint32_t strays;                     /* how many of the kernel's stores have stray bits */
  unsigned timers;                     /* the threads that have read the clock */
  sim_site clock_site;                 /* where the kernel last read the clock */
} rv32_journal;

void rv32_journal_clear(rv32_journal *journal);

static inline bool rv32_has_stores(const rv32_journal *journal) {
  uint32_t count = journal->stores.count;
  SIM_EACH_BIT(thread, SIM_COMPUTE_THREADS) count |= journal->pending[thread].count;
  return count > 0;
}

static inline uint32_t rv32_overlay(uint32_t under, uint32_t over, uint32_t bits) {
  return (under & ~bits) | (over & bits);
}

/* The word around an address in L1 or among the registers. False if there is none. */
bool rv32_peek(const sim_kernel *kernel, uint32_t address, uint32_t *word);

/* For the leader. A store is noted before it is made, and gives false if out of memory. */
void rv32_note_load(rv32_journal *journal, rv32_word load);
bool rv32_note_store(rv32_journal *journal, const sim_kernel *kernel, rv32_word store);
/* The oldest stray store that changed memory, or NULL. */
const rv32_word *rv32_find_stray(const rv32_journal *journal);
/* Call once no thread is behind the leader, and there is no stray store. */
void rv32_forget_stores(rv32_journal *journal);

/* The rest are for a follower. */
bool rv32_add_store(rv32_journal *journal, sim_processor thread, rv32_word store);
/* Returns a store of the thread's that the leader has not matched. If there is none, forgets the
   thread's stores and returns NULL. */
const rv32_word *rv32_compare_stores(rv32_journal *journal, const sim_kernel *kernel,
                                     sim_processor thread);
/* The same, for a thread that is not ahead of the kernel. Where two builds may rightly differ, L1
   first takes the thread's value. */
const rv32_word *rv32_reconcile_stores(rv32_journal *journal, const sim_kernel *kernel,
                                       sim_processor thread);
/* Whether the kernel has stored to this word of the thread's since the thread did. */
bool rv32_has_caught_up(const rv32_journal *journal, sim_processor thread, uint32_t address);
bool rv32_has_seen_change(rv32_journal *journal, sim_processor thread, uint32_t address);
/* Changes the loaded value to the one that the thread would see. Returns false if the leader has
   made no such load. */
bool rv32_take_load(rv32_journal *journal, sim_processor thread, rv32_word *load);
