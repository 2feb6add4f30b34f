/* What a launch's recorders share about the words of L1, since any may turn out to be waited on. */
#pragma once

#include <stdatomic.h>

#include "sim/chip/chip.h"

enum { SIM_MOST_WORDS = 3 << 17 };

/* The words of one core. The struct is mapped, so its pages cost nothing until they are touched. */
typedef struct sim_words {
  _Atomic uint64_t starts[SIM_MOST_WORDS];           /* a value and 1 << 32, or 0 */
  _Atomic uint64_t overwritten[SIM_MOST_WORDS / 64]; /* the set of those under a long NoC write */
} sim_words;

static inline bool sim_has_start(const sim_words *words, uint32_t address) {
  return atomic_load(&words->starts[address / 4]) != 0;
}

/* Notes a word's first value. Every followed write calls this first, so the first caller wins. */
static inline void sim_note_start(sim_words *words, const sim_core *core, uint32_t address) {
  uint64_t none = 0;
  if (sim_has_start(words, address)) return;
  atomic_compare_exchange_strong(&words->starts[address / 4], &none,
                                 sim_word_load(core->l1 + (address & ~3U)) | UINT64_C(1) << 32);
}

static inline void sim_note_overwritten(sim_words *words, uint32_t address, uint32_t bytes) {
  uint32_t first = address / 4, last = (address + bytes - 1) / 4;
  for (uint32_t at = first / 64; at <= last / 64; at++) {
    uint64_t bits = (at == first / 64 ? UINT64_MAX << first % 64 : UINT64_MAX) &
                    (at == last / 64 ? UINT64_MAX >> (63 - last % 64) : UINT64_MAX);
    if (bits & ~atomic_load(&words->overwritten[at]))
      atomic_fetch_or(&words->overwritten[at], bits);
  }
}

static inline bool sim_is_overwritten(const sim_words *words, uint32_t address) {
  return atomic_load(&words->overwritten[address / 4 / 64]) >> address / 4 % 64 & 1;
}
