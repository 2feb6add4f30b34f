#include "sim/memory/buffer.h"

#include <string.h>

static uint64_t shards_across(const sim_buffer *buffer) {
  return sim_divide_up(buffer->pages_per_row, buffer->shard.width);
}

static uint64_t shard_count(const sim_buffer *buffer) {
  uint64_t rows = buffer->pages / buffer->pages_per_row;
  return sim_divide_up(rows, buffer->shard.height) * shards_across(buffer);
}

uint64_t sim_buffer_pages_per_bank(const sim_arch *arch, const sim_buffer *buffer) {
  const sim_shard *shard = &buffer->shard;
  if (sim_buffer_is_sharded(buffer))
    return sim_divide_up(shard_count(buffer), shard->core_count) * shard->height * shard->width;
  switch (buffer->placement) {
  case SIM_IN_DRAM: return sim_divide_up(buffer->pages, arch->dram_banks);
  case SIM_IN_L1: return sim_divide_up(buffer->pages, sim_core_count(arch));
  default: return buffer->pages;
  }
}

sim_page sim_buffer_page(const sim_arch *arch, const sim_buffer *buffer, uint64_t page) {
  uint64_t bank, slot;
  if (sim_buffer_is_sharded(buffer)) {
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

static uint32_t banks_with_shards(const sim_buffer *buffer) {
  return (uint32_t)sim_min(shard_count(buffer), buffer->shard.core_count);
}

uint64_t sim_buffer_host_bytes(const sim_arch *arch, const sim_buffer *buffer) {
  if (buffer->placement != SIM_IN_DRAM || !sim_buffer_is_sharded(buffer))
    return buffer->pages * buffer->stride;
  return banks_with_shards(buffer) * sim_buffer_pages_per_bank(arch, buffer) * buffer->stride;
}

sim_piece sim_buffer_piece(const sim_arch *arch, const sim_buffer *buffer, sim_page place) {
  uint32_t in_bank = place.address - buffer->address, left = buffer->bank_bytes - in_bank;
  if (buffer->placement != SIM_IN_DRAM)
    return (sim_piece){buffer, (uint64_t)place.bank * buffer->bank_bytes + in_bank, left};
  if (sim_buffer_is_sharded(buffer)) {
    const uint8_t *banks = buffer->shard.cores;
    const uint8_t *found = memchr(banks, (int)place.bank, banks_with_shards(buffer));
    if (!found) return (sim_piece){NULL, 0, left};
    return (sim_piece){buffer, (uint64_t)(found - banks) * buffer->bank_bytes + in_bank, left};
  }
  uint64_t page = (uint64_t)(in_bank / buffer->stride) * arch->dram_banks + place.bank;
  uint32_t in_page = in_bank % buffer->stride;
  if (page >= buffer->pages) return (sim_piece){NULL, 0, left};
  return (sim_piece){buffer, page * buffer->stride + in_page, buffer->stride - in_page};
}

uint64_t sim_buffer_page_offset(const sim_arch *arch, const sim_buffer *buffer, uint64_t page) {
  if (buffer->placement == SIM_IN_DRAM && !sim_buffer_is_sharded(buffer))
    return page * buffer->stride;
  return sim_buffer_piece(arch, buffer, sim_buffer_page(arch, buffer, page)).offset;
}
