#include "noc.h"

#include <stdlib.h>
#include <string.h>

#include "fault.h"

/* Bounds what a kernel that never waits can make the host remember. */
enum { MAX_FLIGHTS = 4096 };

void sim_noc_reset(sim_noc_state *state) {
  for (int noc = 0; noc < SIM_NOCS; noc++) state->reads[noc].count = state->writes[noc].count = 0;
  state->moving = false;
}

void sim_noc_destroy(sim_noc_state *state) {
  for (int noc = 0; noc < SIM_NOCS; noc++) {
    free(state->reads[noc].items);
    free(state->writes[noc].items);
  }
}

void sim_noc_read_barrier(sim_kernel *kernel, uint32_t noc) { kernel->noc.reads[noc].count = 0; }
void sim_noc_write_barrier(sim_kernel *kernel, uint32_t noc) { kernel->noc.writes[noc].count = 0; }

static const sim_flight *find_flight(const sim_flights flights[SIM_NOCS], sim_span span) {
  for (int noc = 0; noc < SIM_NOCS; noc++) {
    for (uint32_t i = 0; i < flights[noc].count; i++) {
      const sim_flight *flight = &flights[noc].items[i];
      if (sim_max(flight->span.start, span.start) < sim_min(flight->span.end, span.end))
        return flight;
    }
  }
  return NULL;
}

const sim_flight *sim_noc_reading(const sim_noc_state *state, sim_span span) {
  return find_flight(state->reads, span);
}

const sim_flight *sim_noc_writing(const sim_noc_state *state, sim_span span) {
  return find_flight(state->writes, span);
}

static sim_step grow(sim_kernel *kernel, sim_flights *flights) {
  if (flights->capacity == MAX_FLIGHTS) {
    flights->count = MAX_FLIGHTS / 2;
    memcpy(flights->items, flights->items + flights->count, flights->count * sizeof(sim_flight));
    return SIM_OK;
  }
  uint32_t capacity = (uint32_t)sim_max(8, 2 * (uint64_t)flights->capacity);
  sim_flight *items = realloc(flights->items, capacity * sizeof *items);
  if (!items) return sim_fail(kernel, TANTO_OUT_OF_MEMORY, "no host memory to track a transfer");
  flights->items = items;
  flights->capacity = capacity;
  return SIM_OK;
}

static sim_step check_in_l1(sim_kernel *kernel, uint32_t address, uint32_t bytes) {
  uint32_t size = kernel->chip->arch->l1_bytes;
  if ((uint64_t)address + bytes <= size) return SIM_OK;
  return sim_fail(kernel, TANTO_OUT_OF_BOUNDS,
                  "%u bytes at 0x%x lie outside L1, which ends at 0x%x", bytes, address, size);
}

/* A loop that fills a frame piece by piece makes one flight. */
static sim_step take_off(sim_kernel *kernel, sim_transfer transfer) {
  SIM_TRY(check_in_l1(kernel, transfer.address, transfer.bytes));
  sim_flights *flights =
      &(transfer.direction == SIM_READ ? kernel->noc.reads : kernel->noc.writes)[transfer.noc];
  sim_span span = {transfer.address, transfer.address + transfer.bytes};
  if (flights->count > 0) {
    sim_flight *last = &flights->items[flights->count - 1];
    if (last->site == kernel->site && span.start >= last->span.start &&
        span.start <= last->span.end) {
      last->span.end = (uint32_t)sim_max(last->span.end, span.end);
      return SIM_OK;
    }
  }
  if (flights->count == flights->capacity) SIM_TRY(grow(kernel, flights));
  flights->items[flights->count++] = (sim_flight){span, kernel->site};
  return SIM_OK;
}

/* Alignment is congruence: both ends must lie equally far into a unit. */
static sim_step check_aligned(sim_kernel *kernel, sim_transfer transfer, bool in_dram,
                              uint32_t address) {
  bool reads = transfer.direction == SIM_READ;
  uint32_t unit = in_dram && reads ? kernel->chip->arch->dram_align : SIM_L1_ALIGN;
  if (((transfer.address ^ address) & (unit - 1)) == 0) return SIM_OK;
  return sim_fail(kernel, TANTO_MISALIGNED,
                  "the NoC cannot %s L1 0x%x %s %s 0x%x: they are %u and %u modulo %u, and must be "
                  "the same",
                  reads ? "read into" : "write from", transfer.address, reads ? "from" : "to",
                  in_dram ? "DRAM" : "L1", address, transfer.address % unit, address % unit, unit);
}

static void copy(const sim_kernel *kernel, sim_transfer transfer, uint8_t *remote) {
  uint8_t *local = kernel->core->l1 + transfer.address;
  uint8_t *to = transfer.direction == SIM_READ ? local : remote;
  const uint8_t *from = transfer.direction == SIM_READ ? remote : local;
  if (transfer.bytes == sizeof(uint32_t) && transfer.address % sizeof(uint32_t) == 0) {
    sim_word_store(to, sim_word_load(from));
    return;
  }
  memmove(to, from, transfer.bytes);
}

sim_step sim_noc_with_core(sim_kernel *kernel, sim_transfer transfer, uint32_t core,
                           uint32_t address) {
  if (transfer.bytes == 0) return SIM_OK;
  SIM_TRY(take_off(kernel, transfer));
  SIM_TRY(check_in_l1(kernel, address, transfer.bytes));
  SIM_TRY(check_aligned(kernel, transfer, false, address));
  copy(kernel, transfer, sim_memory_l1(&kernel->chip->memory, core) + address);
  return SIM_OK;
}

sim_step sim_noc_multicast(sim_kernel *kernel, sim_transfer transfer, const sim_cores *targets,
                           uint32_t address) {
  SIM_EACH_CORE(core, targets) SIM_TRY(sim_noc_with_core(kernel, transfer, core, address));
  return SIM_OK;
}

sim_step sim_noc_increment(sim_kernel *kernel, uint32_t noc, uint32_t core, uint32_t address,
                           uint32_t amount) {
  (void)noc;
  uint8_t *word = sim_memory_l1(&kernel->chip->memory, core) + address;
  __atomic_fetch_add((uint32_t *)word, amount, __ATOMIC_ACQ_REL);
  kernel->progressed = true;
  return SIM_OK;
}

sim_step sim_noc_with_buffer(sim_kernel *kernel, sim_transfer transfer, const sim_buffer *buffer,
                             uint64_t offset) {
  if (transfer.bytes == 0) return SIM_OK;
  SIM_TRY(take_off(kernel, transfer));
  const sim_chip *chip = kernel->chip;
  if (sim_buffer_is_flat(buffer) && (transfer.address ^ offset) % chip->arch->dram_align == 0) {
    copy(kernel, transfer, buffer->backing + offset);
    return SIM_OK;
  }
  for (uint32_t left = transfer.bytes; left > 0;) {
    uint64_t in_row = offset % buffer->row_bytes;
    uint64_t page =
        offset / buffer->row_bytes * buffer->pages_per_row + in_row / buffer->page_bytes;
    uint32_t in_page = (uint32_t)(in_row % buffer->page_bytes);
    transfer.bytes =
        (uint32_t)sim_min(left, sim_min(buffer->page_bytes - in_page, buffer->row_bytes - in_row));
    sim_page place = sim_buffer_page(chip->arch, buffer, page);
    SIM_TRY(
        check_aligned(kernel, transfer, buffer->placement == SIM_IN_DRAM, place.address + in_page));
    copy(kernel, transfer, sim_memory_page(&chip->memory, buffer, page) + in_page);
    transfer.address += transfer.bytes;
    offset += transfer.bytes;
    left -= transfer.bytes;
  }
  return SIM_OK;
}
