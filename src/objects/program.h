/* A program, and the parts that it owns. */
#pragma once

#include "src/objects/device.h"

struct tanto_grid {
  host_object object;
  sim_cores cores;
  size_t range_count;
  tanto_range ranges[];
};

struct tanto_global {
  host_object object;
  uint32_t size;
  sim_buffer *buffer;
  atomic_bool pays_for_all_cores; /* since a pipe has used its addresses where it has no pages */
};

struct tanto_local {
  host_object object;
  tanto_grid *grid; /* NULL when persistent */
  uint32_t size;
  sim_buffer *buffer;
};

struct tanto_pipe {
  host_object object;
  tanto_grid *grid;
  sim_cb_config config; /* its address is set for each launch */
  host_object *backing; /* the local or global that it lies over; retained if persistent */
  const sim_buffer *backing_buffer;
  char name[64];
};

struct tanto_semaphore {
  host_object object;
  tanto_grid *grid;
  sim_semaphore_config config;
};

typedef enum host_part {
  HOST_KERNELS, /* first, since their arguments point at the others */
  HOST_PIPES,
  HOST_LOCALS,
  HOST_SEMAPHORES,
  HOST_GRIDS,
  HOST_PART_KINDS
} host_part;

struct tanto_program {
  host_object object;
  pthread_mutex_t lock; /* guards all below, the kernels' arguments and the pipes' backing */
  struct host_parts {
    host_object *first, *last;
    size_t count;
  } parts[HOST_PART_KINDS];
  struct host_core_use {
    uint32_t local_bytes; /* from the bottom of L1; pipes go above */
    uint64_t cb_indices, semaphore_indices;
    tanto_kernel *kernels[SIM_KERNEL_KINDS];
  } cores[SIM_MAX_CORES];
};

#define HOST_EACH_PART(type, part, program, kind)               \
  for (type *part = (type *)(program)->parts[kind].first; part; \
       (part) = (type *)(part)->object.next_part)

/* Takes a zeroed part: it then belongs to the program, and the caller holds a reference. The
   caller has the lock. `destroy` frees what the part holds, and may be NULL. */
void host_program_adopt(tanto_program *program, host_part kind, void *part,
                        void (*destroy)(void *));

static inline tanto_program *host_program_of(const void *part) {
  return (tanto_program *)((const host_object *)part)->owner;
}

/* Counts a part against the caller's memory limit, for as long as the program lasts. */
tanto_status host_program_charge(tanto_program *program, size_t bytes);

/* Whether its pipes and locals fit L1 as it is now. */
bool host_program_fits(tanto_program *program);

/* Resizes a pipe to the number of pages that fit in `bytes`, but to at least one frame. */
void host_pipe_cover(tanto_pipe *pipe, uint64_t bytes);

/* Fails unless the program is usable, and the grid is one of its own. */
tanto_status host_check_grid(const tanto_program *program, const tanto_grid *grid);

/* Fails if a range ends before it starts, lies outside the chip, or overlaps another. */
tanto_status host_cores_of(const sim_arch *arch, const tanto_range *ranges, size_t count,
                           sim_cores *cores);

/* Fails unless `size` elements of the format can be stored. */
tanto_status host_check_elements(tanto_data_format format, sim_tile_shape tile, uint64_t size,
                                 const char *what);

tanto_status host_tile_shape(tanto_tile given, sim_tile_shape *shape);

tanto_status host_page_bytes(tanto_data_format format, uint32_t log2_page_size, uint32_t *bytes);

extern const char *const host_pipe_kind_names[];
extern const char *const host_strategy_names[];
extern const char *const host_orientation_names[];
