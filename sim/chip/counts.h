/* Counters of what each kernel moved and computed. Every launch keeps them, so they must be
   cheap. */
#pragma once

#include "sim/chip/noc.h"

enum { SIM_UNIT_UNPACK, SIM_UNIT_FPU, SIM_UNIT_SFPU, SIM_UNIT_PACK, SIM_UNITS };

enum { SIM_LARGEST_SIGNAL = 64 }; /* bytes */

/* Arrays of two are indexed by sim_direction. */
typedef struct sim_counts {
  uint64_t tiles[SIM_UNITS];
  uint64_t transfers; /* while this is 0, so are the fields below */
  uint64_t bulky;     /* DRAM transfers that cannot be a signal or a poll */
  uint64_t noc_bytes[SIM_NOCS][2];
  uint64_t bank_bytes[SIM_MAX_DRAM_BANKS][2];
  /* Consecutive transfers form a run, whose bytes are divided among the banks when it closes. */
  struct sim_run {
    const sim_buffer *buffer;
    uint64_t start, end;
  } runs[2];
} sim_counts;

/* Adds a direction's open run to `bank_bytes`. */
void sim_counts_close_run(sim_counts *counts, const sim_arch *arch, enum sim_direction direction);

static inline void sim_count_l1(sim_counts *counts, const sim_transfer *transfer) {
  counts->transfers++;
  counts->noc_bytes[transfer->noc][transfer->direction] += transfer->bytes;
}

static inline void sim_count_bank(sim_counts *counts, const sim_transfer *transfer, uint32_t bank) {
  sim_count_l1(counts, transfer);
  counts->bulky += transfer->bytes > SIM_LARGEST_SIGNAL;
  counts->bank_bytes[bank][transfer->direction] += transfer->bytes;
}

/* For a sharded DRAM buffer, the caller counts the bytes of each bank as it finds each page. */
static inline void sim_count_buffer(sim_counts *counts, const sim_arch *arch,
                                    const sim_transfer *transfer, const sim_buffer *buffer,
                                    uint64_t offset) {
  sim_count_l1(counts, transfer);
  if (buffer->placement != SIM_IN_DRAM || sim_buffer_is_sharded(buffer)) return;
  struct sim_run *run = &counts->runs[transfer->direction];
  bool repeats = run->buffer == buffer && run->start == offset;
  counts->bulky += transfer->bytes > SIM_LARGEST_SIGNAL && !repeats;
  if (run->buffer != buffer || run->end != offset) {
    sim_counts_close_run(counts, arch, transfer->direction);
    *run = (struct sim_run){buffer, offset};
  }
  run->end = offset + transfer->bytes;
}
