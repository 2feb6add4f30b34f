/* Circular buffers. As on the chip, a core's kernels share two counters, and each kernel has
   pointers of its own. Counts are in pages. */
#pragma once

#include "sim/chip/launch.h"

typedef struct sim_cb {
  const sim_cb_config *config; /* NULL when the program has none with this index here */
  uint32_t pushed, popped;
  uint8_t producers, consumers, poppers; /* sets of kernel kinds */
} sim_cb;

typedef struct sim_cb_end {
  uint32_t offset; /* in bytes, and never past the buffer's end */
  uint32_t page;   /* the first that starts at or after `offset` */
  uint32_t stray;  /* how far beyond `offset` a kernel has moved the pointer out of the buffer */
  uint32_t held;   /* reserved or waited for, and not yet pushed or popped */
  sim_site held_at;
  bool used;
  bool moved; /* set by the kernel or moved past the end, so wrapping is the kernel's job */
} sim_cb_end;

typedef struct sim_cb_port {
  sim_cb_end back, front;
  uint32_t frame_pages; /* the size of a frame in Tanto's methods */
  uint32_t packed;      /* the packer's cursor, from `back` */
  uint32_t unpacked;    /* the farthest byte from `front` that the unpacker has reached */
  bool has_pointer;     /* the kernel has taken a pointer to either end */
  bool is_reading;      /* it has taken the read pointer since its last pop */
  bool has_overdrawn;   /* it has popped what was not there */
  sim_site overdrawn_at;
} sim_cb_port;

typedef struct sim_cb_ports {
  uint64_t pending;  /* a math kernel's reserves that it has not had to wait for yet */
  uint32_t reserves; /* the number of reserves so far */
  sim_cb_port *of;   /* by index */
} sim_cb_ports;

void sim_cb_load(sim_chip *chip, const sim_launch *launch);

/* The functions below require that the core has the buffer: see sim_cb_check. */
sim_step sim_cb_reserve_back(sim_kernel *kernel, uint32_t index, uint32_t pages);
sim_step sim_cb_push_back(sim_kernel *kernel, uint32_t index, uint32_t pages);
sim_step sim_cb_wait_front(sim_kernel *kernel, uint32_t index, uint32_t pages);
sim_step sim_cb_pop_front(sim_kernel *kernel, uint32_t index, uint32_t pages);

/* Sets a read or write pointer to any address. The counters do not change, as on the chip. */
void sim_cb_move(const sim_cb *cb, sim_cb_end *end, uint32_t address);

/* Tells the observers that the kernel has seen so many pages filled, or else free. */
sim_step sim_cb_note_seen(sim_kernel *kernel, uint32_t index, bool filled, uint32_t pages);

/* Call before any pack, because the chip's pack thread waits for all of its earlier reserves. */
sim_step sim_cb_await_reserves(sim_kernel *kernel);
/* Call before a math kernel gets a buffer's write pointer, since it may store through it. A kernel
   that is also the buffer's consumer does not wait, because it may yet free the room itself. */
sim_step sim_cb_await_back(sim_kernel *kernel, uint32_t index);

__attribute__((cold)) sim_step sim_cb_report_missing(sim_kernel *kernel, uint32_t index);

/* The pointer's address as the kernel sees it, which may be outside the buffer. */
static inline uint32_t sim_cb_pointer(const sim_cb *cb, const sim_cb_end *end) {
  return cb->config->address + end->offset + end->stray;
}

/* A buffer over persistent data may be popped before any push. */
static inline uint32_t sim_cb_filled(const sim_cb *cb) {
  int32_t filled = (int32_t)(cb->pushed - cb->popped);
  return filled < 0 ? 0 : (uint32_t)filled;
}

static inline uint32_t sim_cb_free(const sim_cb *cb) {
  return cb->config->pages - (uint32_t)sim_min(sim_cb_filled(cb), cb->config->pages);
}

static inline uint32_t sim_cb_end_address(const sim_cb *cb) {
  return cb->config->address + cb->config->pages * cb->config->page_bytes;
}

static inline const char *sim_cb_unit(const sim_cb *cb) {
  return cb->config->page_bytes == sim_shaped_tile_bytes(cb->config->format, cb->config->tile)
             ? "tile"
             : "page";
}
