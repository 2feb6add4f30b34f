/* What a kernel and its threads have loaded and stored outside their RAM. A compiler merges, moves
   and drops accesses differently in each build, so stores are compared only by what they leave
   where it can matter: at a thread's call, and where it sees a word change under it. */
#pragma once

#include "sim/chip/mailbox.h"

/* Each byte of what a thread has not set: clang's pattern for its variables and their padding. */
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
  uint32_t strays;                     /* the kernel's stores that have any */
  unsigned timers;                     /* the threads that have read the clock */
  sim_site clock_site;                 /* where the kernel last did */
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

/* For the kernel. A store is noted before it is made. False if the host has no memory for it. */
void rv32_note_load(rv32_journal *journal, rv32_word load);
bool rv32_note_store(rv32_journal *journal, const sim_kernel *kernel, rv32_word store);
/* The oldest that changed something, or NULL. */
const rv32_word *rv32_find_stray(const rv32_journal *journal);
/* Once no thread is behind the kernel, and none of the above is found. */
void rv32_forget_stores(rv32_journal *journal);

/* For a thread. */
bool rv32_add_store(rv32_journal *journal, sim_processor thread, rv32_word store);
/* A store of its own that the kernel has not matched. If there is none, all are forgotten. */
const rv32_word *rv32_compare_stores(rv32_journal *journal, const sim_kernel *kernel,
                                     sim_processor thread);
/* The same, for a thread that is not ahead of the kernel. Where two builds may rightly differ, L1
   first takes the thread's value. */
const rv32_word *rv32_reconcile_stores(rv32_journal *journal, const sim_kernel *kernel,
                                       sim_processor thread);
/* Whether the kernel has stored to this word of the thread's since the thread did. */
bool rv32_has_caught_up(const rv32_journal *journal, sim_processor thread, uint32_t address);
bool rv32_has_seen_change(rv32_journal *journal, sim_processor thread, uint32_t address);
/* Turns the value from memory's into the thread's. False if the kernel has made no such load. */
bool rv32_take_load(rv32_journal *journal, sim_processor thread, rv32_word *load);
