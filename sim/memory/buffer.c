#include "sim/memory/buffer.h"

static uint64_t shards_across(const sim_buffer *buffer) {
  return sim_divide_up(buffer->pages_per_row, buffer->shard.width);
}

uint64_t sim_buffer_shard_count(const sim_buffer *buffer) {
  uint64_t rows = buffer->pages / buffer->pages_per_row;
  return sim_divide_up(rows, buffer->shard.height) * shards_across(buffer);
}

uint64_t sim_buffer_pages_per_bank(const sim_arch *arch, const sim_buffer *buffer) {
  const sim_shard *shard = &buffer->shard;
  switch (buffer->placement) {
  case SIM_IN_DRAM: return sim_divide_up(buffer->pages, arch->dram_banks);
  case SIM_IN_L1: return sim_divide_up(buffer->pages, sim_core_count(arch));
  case SIM_SHARDED:
    return sim_divide_up(sim_buffer_shard_count(buffer), shard->core_count) * shard->height *
           shard->width;
  default: return buffer->pages;
  }
}

sim_page sim_buffer_page(const sim_arch *arch, const sim_buffer *buffer, uint64_t page) {
  uint64_t bank, slot;
  if (buffer->placement == SIM_SHARDED) {
    const sim_shard *shard = &buffer->shard;
    uint64_t row = page / buffer->pages_per_row, column = page % buffer->pages_per_row;
    uint64_t index = row / shard->height * shards_across(buffer) + column / shard->width;
    bank = shard->cores[index % shard->core_count];
    slot = (index / shard->core_count * shard->height + row % shard->height) * shard->width +
           column % shard->width;
  } else if (buffer->placement == SIM_IN_DRAM) {
    bank = page % arch->dram_banks;
    slot = page / arch->dram_banks;
  } else {
    bank = arch->l1_bank_core[page % sim_core_count(arch)];
    slot = page / sim_core_count(arch);
  }
  return (sim_page){(uint32_t)bank, buffer->address + (uint32_t)slot * buffer->stride};
}
