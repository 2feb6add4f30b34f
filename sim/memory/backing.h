/* Host memory behind DRAM buffers. Large blocks are pooled: faulting fresh pages in costs more
   than most launches do. The caller locks. */
#pragma once

#include "tanto_types.h"

enum { SIM_POOL_BLOCKS = 16, SIM_POOL_BYTES = 256 << 20 };

typedef struct sim_pool {
  struct sim_pooled {
    uint8_t *start;
    size_t bytes;
  } blocks[SIM_POOL_BLOCKS]; /* oldest first */
  size_t count, bytes, most_bytes;
} sim_pool;

/* Zeroed address space whose pages cost nothing until touched; NULL on failure. */
uint8_t *sim_map(size_t bytes);
void sim_unmap(uint8_t *start, size_t bytes);
/* Gives the host back the whole pages in a mapped stretch. They then read 0. */
void sim_forget(uint8_t *start, size_t bytes);

uint8_t *sim_backing_take(sim_pool *pool, size_t bytes, bool zeroed);
void sim_backing_give(sim_pool *pool, uint8_t *start, size_t bytes);
void sim_pool_drain(sim_pool *pool);
