#include "sim/chip/registers.h"

#include "sim/chip/fault.h"

enum { CLOCK_LOW, CLOCK_HIGH, CLOCK_WORDS };
/* The words of each buffer. */
enum { SIZE, LIMIT, PAGE_SIZE, PAGES, FRONT, BACK, OWN_COUNTS, CURSOR, ACKED, RECEIVED, CB_WORDS };
enum { WORD = sizeof(uint32_t) };

static uint32_t word_at(uint32_t address) { return (address - SIM_REGISTERS_BASE) / WORD; }

static uint32_t clock_word_at(uint32_t address) { return (address - SIM_CLOCK_ADDRESS) / WORD; }

bool sim_is_clock(uint32_t address) { return clock_word_at(address) < CLOCK_WORDS; }

bool sim_is_register(const sim_kernel *kernel, uint32_t address) {
  return sim_is_clock(address) || word_at(address) < kernel->chip->arch->cb_count * CB_WORDS;
}

/* Each thread has an interface of its own, and the firmware fills in only that thread's end. */
unsigned sim_register_threads(uint32_t address) {
  if (sim_is_clock(address)) return SIM_COMPUTE_THREADS;
  switch (word_at(address) % CB_WORDS) {
  case FRONT: return 1 << SIM_UNPACK;
  case OWN_COUNTS: return address % WORD < 2 ? 1 << SIM_UNPACK : 1 << SIM_PACK;
  case PAGES:
  case BACK:
  case CURSOR: return 1 << SIM_PACK;
  default: return SIM_COMPUTE_THREADS;
  }
}

/* A math kernel's sizes and addresses count 16-byte words. */
static uint32_t unit_of(const sim_kernel *kernel) {
  return kernel->kind == TANTO_MATH ? SIM_L1_ALIGN : 1;
}

/* The register has 17 bits, but a math kernel writes it from a count of 16. */
static uint32_t counter(uint32_t count, unsigned writers) {
  return count & (writers >> TANTO_MATH & 1 ? 0xFFFF : 0x1FFFF);
}

/* Only a math kernel keeps counts of its own. */
static uint32_t own_count(const sim_kernel *kernel, uint32_t count, unsigned writers) {
  return kernel->kind == TANTO_MATH && writers >> TANTO_MATH & 1 ? count & 0xFFFF : 0;
}

static uint32_t field_of(const sim_kernel *kernel, uint32_t index, uint32_t field) {
  const sim_cb *cb = &kernel->core->cbs[index];
  const sim_cb_port *port = &kernel->ports.of[index];
  uint32_t unit = unit_of(kernel), page_size = cb->config->page_bytes / unit;
  switch (field) {
  case SIZE: return cb->config->pages * cb->config->page_bytes / unit;
  case LIMIT: return sim_cb_end_address(cb) / unit;
  case PAGE_SIZE: return page_size;
  case PAGES: return cb->config->pages;
  case FRONT: return sim_cb_pointer(cb, &port->front) / unit;
  case BACK: return sim_cb_pointer(cb, &port->back) / unit;
  case OWN_COUNTS:
    return own_count(kernel, cb->popped, cb->poppers) | own_count(kernel, cb->pushed, cb->producers)
                                                            << 16;
  case CURSOR: return port->packed * page_size;
  case ACKED: return counter(cb->popped, cb->poppers);
  default: return counter(cb->pushed, cb->producers);
  }
}

static uint32_t mask_of(uint32_t bytes) { return UINT32_MAX >> (WORD - bytes) * 8; }

/* Each kernel counts its steps from its last reading. The clock follows the kernel furthest
   ahead. */
static uint64_t time_on(const sim_core *core) {
  uint64_t time = 0;
  for (int kind = 0; kind < SIM_KERNEL_KINDS; kind++)
    time = sim_max(time, core->kernels[kind].steps + core->kernels[kind].clock_lead);
  return time;
}

/* Reading the low word latches the high one. */
static uint32_t read_clock(sim_kernel *kernel, uint32_t word) {
  kernel->polled = true;
  if (word == CLOCK_HIGH) return kernel->clock_high;
  uint64_t time = time_on(kernel->core);
  kernel->clock_lead = time - kernel->steps;
  kernel->clock_high = (uint32_t)(time >> 32);
  return (uint32_t)time;
}

bool sim_register_peek(const sim_kernel *kernel, uint32_t address, uint32_t *word) {
  uint32_t index = word_at(address) / CB_WORDS;
  if (sim_is_clock(address))
    *word = (uint32_t)(time_on(kernel->core) >> 32 * clock_word_at(address));
  else if (!sim_is_register(kernel, address) || !kernel->core->cbs[index].config) return false;
  else *word = field_of(kernel, index, word_at(address) % CB_WORDS);
  return true;
}

/* A kernel learns nothing of the others from a counter that it moves itself. */
static sim_step read_field(sim_kernel *kernel, uint32_t index, uint32_t field, uint32_t *value) {
  SIM_TRY(sim_cb_check(kernel, index));
  const sim_cb *cb = &kernel->core->cbs[index];
  *value = field_of(kernel, index, field);
  if (field == ACKED && !(cb->poppers >> kernel->kind & 1))
    return sim_cb_note_seen(kernel, index, false, sim_cb_free(cb));
  if (field == RECEIVED && !(cb->producers >> kernel->kind & 1))
    return sim_cb_note_seen(kernel, index, true, sim_cb_filled(cb));
  return SIM_OK;
}

sim_step sim_register_load(sim_kernel *kernel, uint32_t address, uint32_t bytes, uint32_t *value) {
  if (sim_is_clock(address)) *value = read_clock(kernel, clock_word_at(address));
  else SIM_TRY(read_field(kernel, word_at(address) / CB_WORDS, word_at(address) % CB_WORDS, value));
  *value = *value >> address % WORD * 8 & mask_of(bytes);
  return SIM_OK;
}

static sim_step write_field(sim_kernel *kernel, uint32_t index, uint32_t field, uint32_t value) {
  const sim_cb *cb = &kernel->core->cbs[index];
  sim_cb_port *port = &kernel->ports.of[index];
  uint32_t page_size = field_of(kernel, index, PAGE_SIZE);
  if (field == FRONT || field == BACK)
    sim_cb_move(cb, field == FRONT ? &port->front : &port->back, value * unit_of(kernel));
  else if (field == CURSOR && page_size > 0 && value % page_size == 0)
    port->packed = value / page_size;
  else
    return sim_fail(kernel, TANTO_ASSERTION, "%s of %s is not simulated",
                    field == CURSOR  ? "moving fifo_wr_tile_ptr to the middle of a page"
                    : field <= PAGES ? "changing the size or the pages"
                                     : "writing a counter",
                    sim_cb_label(kernel, index).text);
  return SIM_OK;
}

sim_step sim_register_store(sim_kernel *kernel, uint32_t address, uint32_t bytes, uint32_t value) {
  if (sim_is_clock(address))
    return sim_fail(kernel, TANTO_OUT_OF_BOUNDS, "the wall clock can only be read");
  uint32_t index = word_at(address) / CB_WORDS, field = word_at(address) % CB_WORDS;
  uint32_t shift = address % WORD * 8;
  SIM_TRY(sim_cb_check(kernel, index));
  uint32_t old = field_of(kernel, index, field), mask = mask_of(bytes) << shift;
  uint32_t word = (old & ~mask) | (value << shift & mask);
  /* Storing an unchanged value is allowed, so that a kernel can restore an interface that it saved.
     A store to a pointer always counts, because the kernel then manages that pointer itself. */
  if (word == old && field != FRONT && field != BACK) return SIM_OK;
  return write_field(kernel, index, field, word);
}
