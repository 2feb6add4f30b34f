#include "sim/memory/backing.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sim/tables/arch.h"

enum { CACHE_LINE = 64, SMALL_BYTES = 256 << 10, HUGE_PAGE = 2 << 20 };

uint8_t *sim_map(size_t bytes) {
  void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return start == MAP_FAILED ? NULL : start;
}

void sim_unmap(uint8_t *start, size_t bytes) {
  if (start) munmap(start, bytes);
}

void sim_forget(uint8_t *start, size_t bytes) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE), skipped = -(uintptr_t)start % page;
  if (bytes >= skipped + page)
    madvise(start + skipped, (bytes - skipped) / page * page, MADV_DONTNEED);
}

static size_t mapped_bytes(size_t bytes) {
  return sim_round_up(bytes, bytes < HUGE_PAGE ? SMALL_BYTES : HUGE_PAGE);
}

static uint8_t *remove_block(sim_pool *pool, size_t index) {
  uint8_t *start = pool->blocks[index].start;
  pool->bytes -= pool->blocks[index].bytes;
  pool->count--;
  memmove(&pool->blocks[index], &pool->blocks[index + 1],
          (pool->count - index) * sizeof *pool->blocks);
  return start;
}

static void unmap_oldest(sim_pool *pool) {
  size_t bytes = pool->blocks[0].bytes;
  sim_unmap(remove_block(pool, 0), bytes);
}

void sim_pool_drain(sim_pool *pool) {
  while (pool->count > 0) unmap_oldest(pool);
}

static uint8_t *take_pooled(sim_pool *pool, size_t bytes) {
  for (size_t i = pool->count; i-- > 0;)
    if (pool->blocks[i].bytes == bytes) return remove_block(pool, i);
  return NULL;
}

static uint8_t *take_fresh(sim_pool *pool, size_t bytes) {
  uint8_t *start = sim_map(bytes);
  if (!start) {
    sim_pool_drain(pool);
    start = sim_map(bytes);
  }
  if (start && bytes >= HUGE_PAGE) madvise(start, bytes, MADV_HUGEPAGE);
  return start;
}

uint8_t *sim_backing_take(sim_pool *pool, size_t bytes, bool zeroed) {
  if (bytes < SMALL_BYTES) {
    uint8_t *start = aligned_alloc(CACHE_LINE, sim_round_up(bytes + 1, CACHE_LINE));
    return start ? memset(start, 0, bytes) : NULL;
  }
  uint8_t *start = take_pooled(pool, mapped_bytes(bytes));
  if (!start) return take_fresh(pool, mapped_bytes(bytes));
  return zeroed ? memset(start, 0, bytes) : start;
}

void sim_backing_give(sim_pool *pool, uint8_t *start, size_t bytes) {
  if (bytes < SMALL_BYTES) {
    free(start);
    return;
  }
  bytes = mapped_bytes(bytes);
  if (bytes > pool->most_bytes) {
    sim_unmap(start, bytes);
    return;
  }
  while (pool->count == SIM_POOL_BLOCKS || pool->bytes + bytes > pool->most_bytes)
    unmap_oldest(pool);
  pool->blocks[pool->count++] = (struct sim_pooled){start, bytes};
  pool->bytes += bytes;
}
