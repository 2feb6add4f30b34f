#include "sim/chip/counts.h"

/* A kernel with scattered accesses closes a run at each transfer, so these two avoid dividing. */
static uint64_t divide(uint64_t bytes, uint32_t page_bytes) {
  return page_bytes & (page_bytes - 1) ? bytes / page_bytes : bytes >> __builtin_ctz(page_bytes);
}

static uint32_t bank_of(const sim_arch *arch, uint32_t page) {
  return arch->dram_banks == SIM_MAX_DRAM_BANKS ? page % SIM_MAX_DRAM_BANKS
                                                : page % arch->dram_banks;
}

void sim_counts_close_run(sim_counts *counts, const sim_arch *arch, enum sim_direction direction) {
  struct sim_run *run = &counts->runs[direction];
  if (run->start == run->end) return;
  const sim_buffer *buffer = run->buffer;
  uint64_t in_row = run->start, page = 0, left = run->end - run->start;
  bool padded = buffer->row_bytes != buffer->pages_per_row * buffer->page_bytes;
  if (padded) {
    page = run->start / buffer->row_bytes * buffer->pages_per_row;
    in_row = run->start % buffer->row_bytes;
  }
  uint64_t pages = divide(in_row, buffer->page_bytes),
           in_page = in_row - pages * buffer->page_bytes;
  uint32_t bank = bank_of(arch, (uint32_t)(page + pages));
  for (; left > 0; in_page = 0) {
    uint64_t bytes = sim_min(left, buffer->page_bytes - in_page);
    if (padded) {
      bytes = sim_min(bytes, buffer->row_bytes - in_row);
      in_row = in_row + bytes == buffer->row_bytes ? 0 : in_row + bytes;
    }
    counts->bank_bytes[bank][direction] += bytes;
    left -= bytes;
    if (++bank == arch->dram_banks) bank = 0;
  }
  run->start = run->end;
}
