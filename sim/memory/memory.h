/* The chip's DRAM and L1, and the buffers that persist in them. Any thread may call these. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "sim/base/error.h"
#include "sim/memory/backing.h"
#include "sim/memory/unowned.h"

/* No buffer lies at 0, so that an address that nobody set is caught. */
enum { SIM_DRAM_BASE = 4096 };

struct sim_memory {
  const sim_arch *arch;
  uint8_t *l1; /* every core's, one after another */
  _Atomic uint64_t unchecked_launches;
  pthread_mutex_t lock; /* guards all below */
  sim_space dram_space, l1_space;
  sim_pool pool;
  bool is_frugal, pinned;
  sim_buffer *freed; /* while pinned */
  sim_unowned unowned;
};

tanto_status sim_memory_init(sim_memory *memory, const sim_arch *arch, sim_error *error);
/* Returns to the host all that no buffer owns. L1 then reads 0. */
void sim_memory_trim(sim_memory *memory);
/* From now on, it keeps at most so many bytes of freed DRAM for reuse, and no freed L1. */
void sim_memory_be_frugal(sim_memory *memory, size_t kept_bytes);
/* Returns to the host what programs have left in L1. No launch may be running. */
void sim_memory_forget_programs(sim_memory *memory);
void sim_memory_destroy(sim_memory *memory);

/* DRAM fills from the bottom. L1 fills from the top, towards the programs' pipes and locals.
   `zeroed` applies to DRAM. */
tanto_status sim_memory_allocate(sim_memory *memory, const sim_buffer *shape, bool zeroed,
                                 sim_buffer **out, sim_error *error);
void sim_memory_free(sim_memory *memory, sim_buffer *buffer);

/* While pinned, freed buffers stay readable: a running kernel may have found one by address. */
void sim_memory_pin(sim_memory *memory);
void sim_memory_unpin(sim_memory *memory);

/* The buffer that holds `address` in its banks, or NULL. Valid while pinned. */
const sim_buffer *sim_memory_find_dram(sim_memory *memory, uint32_t address);
const sim_buffer *sim_memory_find_l1(sim_memory *memory, uint32_t address);
/* The first piece of so many bytes from a place in a bank. Valid while pinned. */
sim_piece sim_memory_piece(sim_memory *memory, bool in_dram, sim_page place, uint32_t bytes);

/* The lowest L1 address that a persistent buffer takes, or L1's size. */
uint32_t sim_memory_l1_floor(sim_memory *memory);
size_t sim_memory_l1_buffers(sim_memory *memory);
/* Adds a line for each persistent L1 buffer. */
void sim_memory_list_l1(sim_memory *memory, sim_text *text);

static inline uint8_t *sim_memory_l1(const sim_memory *memory, uint32_t core) {
  return memory->l1 + (size_t)core * memory->arch->l1_bytes;
}

/* Host transfers, from an offset into the pages in page order. A write from NULL is of zeroes. */
void sim_memory_write(const sim_memory *memory, const sim_buffer *buffer, uint64_t offset,
                      const uint8_t *from, uint64_t bytes);
void sim_memory_read(const sim_memory *memory, const sim_buffer *buffer, uint64_t offset,
                     uint8_t *to, uint64_t bytes);
