/* The last load and the last store that a kernel made of each byte outside its RAM, for its threads
   to take as their own. It goes by bytes and not by order, since a compiler merges and moves
   neighbouring accesses differently in each build. */
#pragma once

#include "sim/chip/mailbox.h"

enum { RV32_JOURNAL_BITS = 9 };

typedef struct rv32_entry {
  uint64_t time; /* 0 if there is none */
  uint32_t address;
  sim_site site;
  uint8_t value;
  uint8_t takers; /* a set of threads */
} rv32_entry;

typedef struct rv32_journal {
  rv32_entry loads[1 << RV32_JOURNAL_BITS], stores[1 << RV32_JOURNAL_BITS];
  uint64_t time;                  /* counts the kernel's accesses and calls */
  uint64_t since[SIM_PROCESSORS]; /* each thread's last call: it can take only what came later */
  uint32_t strays;                /* bytes that were stored, and that no thread has taken */
} rv32_journal;

typedef struct rv32_access {
  uint32_t address, bytes, value;
  sim_site site;
} rv32_access;

void rv32_note_load(rv32_journal *journal, rv32_access load);
/* No thread needs to take the bytes whose bits are all 0 in `changes`. Returns a stray store that
   this one would displace, or NULL. */
const rv32_entry *rv32_note_store(rv32_journal *journal, rv32_access store, uint32_t changes);
/* The oldest, or NULL. */
const rv32_entry *rv32_find_stray(const rv32_journal *journal);

/* Whether the kernel has made this load. Its value comes as memory has it now, and is put back to
   what the kernel found where that is what the thread would find. */
bool rv32_take_load(rv32_journal *journal, sim_processor thread, rv32_access *load);
/* Whether the kernel has stored this byte. */
bool rv32_take_store(rv32_journal *journal, sim_processor thread, uint32_t address, uint8_t value);
