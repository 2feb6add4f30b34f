/* A buffer on the chip, and where each of its pages lies. */
#pragma once

#include "sim/memory/space.h"
#include "sim/tables/arch.h"
#include "sim/tables/format.h"

typedef enum sim_placement {
  SIM_IN_DRAM,      /* pages go round the DRAM banks, or shards round `shard.cores` */
  SIM_IN_L1,        /* pages go round the L1 banks */
  SIM_SHARDED,      /* rectangles of pages go round `shard.cores` */
  SIM_ON_EACH_CORE, /* a Local: one page, of which every core has its own */
} sim_placement;

typedef struct sim_shard {
  uint32_t height, width;       /* in pages */
  uint32_t core_count;          /* 0 if the buffer is not sharded */
  uint8_t cores[SIM_MAX_CORES]; /* in DRAM, banks */
} sim_shard;

/* What the checker keeps between launches: see check/written.h. */
typedef struct sim_written {
  bool all;
  uint64_t as_of; /* the count of unchecked launches for which `map` holds */
  struct sim_written_map *map;
  uint32_t tiled_height, tiled_width; /* of a tensor in tiles, without its padding; else 0 */
} sim_written;

/* Pages form rows. A row's last page may be partly padding, which offsets skip. */
typedef struct sim_buffer {
  sim_placement placement;
  tanto_data_format format;
  sim_tile_shape tile; /* 32x32 in a Local */
  uint32_t page_bytes;
  uint32_t stride; /* page_bytes, aligned */
  uint64_t pages;
  uint64_t pages_per_row;
  uint64_t row_bytes;
  uint64_t logical_bytes; /* of all rows: the bound of a kernel's offsets */
  sim_shard shard;
  sim_cores cores; /* those that have a Local, or room for a shard */

  /* Filled in by sim_memory_allocate. */
  uint32_t address;    /* the same in every bank */
  uint32_t bank_bytes; /* what it takes of each bank */
  /* DRAM only: the pages in page order, `stride` apart; or the shards' banks, one after another. */
  uint8_t *backing;
  uint64_t backing_bytes;
  bool is_unowned; /* it stands in for a stripe of DRAM: see unowned.h */
  sim_extent extent;
  sim_written written;
  struct sim_buffer *next_freed;
} sim_buffer;

typedef struct sim_page {
  uint32_t bank; /* a DRAM bank, or a core's index */
  uint32_t address;
} sim_page;

/* Bytes that lie together both in a bank and on the host. */
typedef struct sim_piece {
  const sim_buffer *buffer; /* NULL where none has them */
  uint64_t offset;          /* into its backing, or into its part of each core's L1 in turn */
  uint32_t bytes;
} sim_piece;

static inline bool sim_buffer_is_sharded(const sim_buffer *buffer) {
  return buffer->shard.core_count > 0;
}

static inline uint64_t sim_buffer_bytes_of(const sim_buffer *buffer, uint64_t elements) {
  return sim_shaped_bytes_of(buffer->format, buffer->tile, elements);
}
static inline uint64_t sim_buffer_elements_in(const sim_buffer *buffer, uint64_t bytes) {
  return sim_shaped_elements_in(buffer->format, buffer->tile, bytes);
}

/* True when a logical offset is also an offset into `backing`. */
static inline bool sim_buffer_is_flat(const sim_buffer *buffer) {
  return buffer->placement == SIM_IN_DRAM && !sim_buffer_is_sharded(buffer) &&
         buffer->stride == buffer->page_bytes &&
         buffer->row_bytes == buffer->pages_per_row * buffer->page_bytes;
}

uint64_t sim_buffer_pages_per_bank(const sim_arch *arch, const sim_buffer *buffer);
sim_page sim_buffer_page(const sim_arch *arch, const sim_buffer *buffer, uint64_t page);
/* What its pages take of the host's memory. */
uint64_t sim_buffer_host_bytes(const sim_arch *arch, const sim_buffer *buffer);
/* From a place within its `bank_bytes`, as far as the piece goes. A DRAM bank may lack the last
   page, or have no shard. */
sim_piece sim_buffer_piece(const sim_arch *arch, const sim_buffer *buffer, sim_page place);
/* Where a page starts, as a piece's `offset`. */
uint64_t sim_buffer_page_offset(const sim_arch *arch, const sim_buffer *buffer, uint64_t page);
