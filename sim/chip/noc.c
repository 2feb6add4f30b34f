#include "sim/chip/noc.h"

#include <stdlib.h>
#include <string.h>

#include "sim/base/ahead.h"
#include "sim/chip/fault.h"
#include "sim/chip/landing.h"
#include "sim/chip/region.h"
#include "sim/memory/stream.h"

/* Bounds what a kernel that never waits can make the host remember. */
enum { MAX_FLIGHTS = 4096 };
enum { CACHE_LINE = 64, CACHED_BUFFER_BYTES = 1 << 20, MOST_PREFETCHED_BYTES = 4096 };
enum { STRIDES_AHEAD = 4, UNCACHED_BUFFER_BYTES = 16 << 20, LEAST_STREAMED_BYTES = 1024 };

void sim_noc_reset(sim_noc_state *state) {
  for (int noc = 0; noc < SIM_NOCS; noc++) state->reads[noc].count = state->writes[noc].count = 0;
  if (state->in_metal) memset(state->nius, 0, sizeof state->nius);
  state->in_metal = false;
  state->moving = false;
  state->signalled = 0;
  memset(state->recent, 0, sizeof state->recent);
}

void sim_noc_destroy(sim_noc_state *state) {
  for (int noc = 0; noc < SIM_NOCS; noc++) {
    free(state->reads[noc].items);
    free(state->writes[noc].items);
  }
}

static void land_reads(sim_flights *reads, uint32_t id) {
  uint32_t kept = 0;
  for (uint32_t i = 0; id != SIM_ANY_ID && i < reads->count; i++)
    if (reads->items[i].manner.id != id) reads->items[kept++] = reads->items[i];
  reads->count = kept;
}

/* Writes are sent in order, so once one has been sent, so have all before it. */
static void send_writes(sim_flights *writes, sim_barrier barrier) {
  uint32_t gone = writes->count;
  while (gone > 0 && !sim_covers(barrier, writes->items[gone - 1].manner, SIM_WRITES_SENT)) gone--;
  writes->count -= gone;
  if (writes->count > 0)
    memmove(writes->items, writes->items + gone, writes->count * sizeof(sim_flight));
}

/* Fences writes that bypassed the caches. Call before anything that could signal another thread. */
SIM_INLINE void end_streams(sim_core *core) {
  if (core->has_streamed) sim_stream_fence();
  core->has_streamed = false;
}

sim_step sim_noc_barrier(sim_kernel *kernel, sim_barrier barrier) {
  end_streams(kernel->core);
  SIM_OBSERVE(kernel, SIM_EVENT_BARRIER, .barrier = barrier);
  unsigned stages = sim_stages_of(barrier);
  if (stages & SIM_READS_LANDED) land_reads(&kernel->noc.reads[barrier.noc], barrier.id);
  if (stages & SIM_ALL_SENT) send_writes(&kernel->noc.writes[barrier.noc], barrier);
  if (kernel->noc.late) sim_late_barrier(kernel->noc.late, barrier);
  return SIM_OK;
}

static void note_signal(sim_kernel *kernel, uint32_t noc) {
  sim_flights *writes = &kernel->noc.writes[noc];
  for (uint32_t i = writes->count; i-- > 0 && !writes->items[i].signalled;)
    writes->items[i].signalled = true;
}

static void note_target(sim_kernel *kernel, uint32_t core, uint32_t address) {
  uint32_t index = (address - SIM_SEMAPHORE_BASE) / SIM_SEMAPHORE_STRIDE;
  if (index >= SIM_MAX_SEMAPHORES) return;
  struct sim_signals *signals = &kernel->noc.signals[index];
  if (!(kernel->noc.signalled >> index & 1)) signals->targets = (sim_cores){0};
  kernel->noc.signalled |= 1U << index;
  sim_cores_add(&signals->targets, core);
  signals->site = kernel->site;
}

/* The race checker decides whether the answer really proves that each write has landed. */
void sim_noc_answered(sim_noc_state *state) {
  for (int noc = 0; noc < SIM_NOCS; noc++) {
    sim_flights *writes = &state->writes[noc];
    uint32_t kept = 0;
    for (uint32_t i = 0; i < writes->count; i++)
      if (!writes->items[i].to_core || !writes->items[i].signalled)
        writes->items[kept++] = writes->items[i];
    writes->count = kept;
  }
}

static const sim_flight *find_flight(const sim_flights flights[SIM_NOCS], sim_span span) {
  for (int noc = 0; noc < SIM_NOCS; noc++) {
    for (uint32_t i = 0; i < flights[noc].count; i++) {
      const sim_flight *flight = &flights[noc].items[i];
      if (sim_spans_meet(flight->span, span)) return flight;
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

/* Records a transfer as in flight. A loop that fills a frame piece by piece makes only one
   record. */
SIM_INLINE sim_step take_off(sim_kernel *kernel, const sim_transfer *transfer, bool to_core) {
  if (transfer->immediate) return SIM_OK;
  SIM_TRY(sim_check_in_l1(kernel, transfer->address, transfer->bytes));
  sim_flights *flights =
      &(transfer->direction == SIM_READ ? kernel->noc.reads : kernel->noc.writes)[transfer->noc];
  sim_span span = {transfer->address, transfer->address + transfer->bytes};
  if (flights->count > 0) {
    sim_flight *last = &flights->items[flights->count - 1];
    if (last->site == kernel->site && !last->signalled && span.start >= last->span.start &&
        span.start <= last->span.end && last->manner.bits == transfer->manner.bits) {
      last->span.end = (uint32_t)sim_max(last->span.end, span.end);
      return SIM_OK;
    }
  }
  if (flights->count == flights->capacity) SIM_TRY(grow(kernel, flights));
  flights->items[flights->count++] =
      (sim_flight){span, kernel->site, to_core, false, (uint8_t)transfer->noc, transfer->manner};
  return SIM_OK;
}

/* Alignment is congruence: both ends must lie equally far into a unit. */
static sim_step check_aligned(sim_kernel *kernel, const sim_transfer *transfer, bool in_dram,
                              uint32_t address) {
  bool reads = transfer->direction == SIM_READ;
  uint32_t unit = in_dram && reads ? kernel->chip->arch->dram_align : SIM_L1_ALIGN;
  if (((transfer->address ^ address) & (unit - 1)) == 0 || transfer->immediate) return SIM_OK;
  return sim_find(kernel, TANTO_MISALIGNED,
                  "the NoC cannot %s L1 0x%x %s %s 0x%x: they are %u and %u modulo %u, and must be "
                  "the same",
                  reads ? "read into" : "write from", transfer->address, reads ? "from" : "to",
                  in_dram ? "DRAM" : "L1", address, transfer->address % unit, address % unit, unit);
}

__attribute__((noinline)) static sim_step emit_transfer(sim_kernel *kernel,
                                                        const sim_transfer *transfer, sim_far far) {
  sim_event event = {SIM_EVENT_TRANSFER, .transfer = {*transfer, far}};
  if (transfer->immediate) event.transfer.value = transfer->address;
  else if (transfer->direction == SIM_WRITE && sim_is_word(transfer->address, transfer->bytes))
    event.transfer.value = sim_word_load(kernel->core->l1 + transfer->address);
  return sim_emit(kernel, &event);
}

SIM_INLINE void carry(sim_kernel *kernel, const sim_transfer *transfer, uint8_t *remote,
                      uint32_t route) {
  uint8_t *local = transfer->immediate ? NULL : kernel->core->l1 + transfer->address;
  bool reads = transfer->direction == SIM_READ;
  if (!reads) end_streams(kernel->core);
  sim_landing landing = {reads ? SIM_READS_LANDED : SIM_WRITES_LANDED,
                         transfer->noc,
                         route,
                         .to = reads ? local : remote,
                         .from = reads ? remote : local,
                         .bytes = transfer->bytes,
                         .value = transfer->address,
                         .manner = transfer->manner};
  sim_send(kernel->noc.late, &landing);
}

/* A kernel's next transfer usually starts where a recent one ended, whether it walks pages or the
   rows of a block. Otherwise it usually keeps a stride. The host's hardware prefetcher cannot
   follow either pattern between short transfers. */
SIM_INLINE void prefetch_beyond(sim_kernel *kernel, const sim_buffer *buffer, uint64_t offset,
                                const sim_transfer *transfer) {
  uint64_t size = buffer->backing_bytes, at = offset + transfer->bytes;
  if (size < CACHED_BUFFER_BYTES) return;
  uint64_t stride = offset - kernel->noc.last_offset;
  if (stride == kernel->noc.last_stride && stride > transfer->bytes && stride < size)
    at = offset + STRIDES_AHEAD * stride;
  kernel->noc.last_offset = offset;
  kernel->noc.last_stride = stride;
  uint64_t end = sim_min(size, at + sim_min(transfer->bytes, MOST_PREFETCHED_BYTES));
  bool walks = transfer->direction == SIM_READ && transfer->bytes >= SIM_AHEAD_BYTES &&
               at == offset + transfer->bytes;
  if (walks && (sim_ahead_note(buffer->backing, size, at, transfer->bytes) ||
                transfer->bytes > MOST_PREFETCHED_BYTES))
    return;
  if (transfer->direction == SIM_READ)
    for (; at < end; at += CACHE_LINE) __builtin_prefetch(buffer->backing + at, 0, 2);
  else
    for (; at < end; at += CACHE_LINE) __builtin_prefetch(buffer->backing + at, 1, 2);
}

/* Writes to a buffer too large for the host's caches bypass them, which saves reading it first. */
SIM_INLINE bool passes_caches(const sim_kernel *kernel, const sim_transfer *transfer,
                              const sim_buffer *buffer, uint64_t offset) {
  return transfer->direction == SIM_WRITE && buffer->backing_bytes >= UNCACHED_BUFFER_BYTES &&
         transfer->bytes >= LEAST_STREAMED_BYTES && (offset | transfer->bytes) % CACHE_LINE == 0 &&
         !kernel->noc.late;
}

SIM_INLINE sim_step with_dram(sim_kernel *kernel, const sim_transfer *transfer,
                              const sim_buffer *buffer, uint64_t offset, bool paged) {
  if (SIM_OBSERVED(kernel))
    SIM_TRY(
        emit_transfer(kernel, transfer,
                      (sim_far){SIM_AT_DRAM, .paged = paged, .buffer = buffer, .offset = offset}));
  if (passes_caches(kernel, transfer, buffer, offset)) {
    sim_stream(buffer->backing + offset, kernel->core->l1 + transfer->address, transfer->bytes);
    kernel->core->has_streamed = true;
    return SIM_OK;
  }
  carry(kernel, transfer, buffer->backing + offset, SIM_ROUTE_TO_DRAM);
  prefetch_beyond(kernel, buffer, offset, transfer);
  return SIM_OK;
}

static sim_step with_l1(sim_kernel *kernel, const sim_transfer *transfer, uint32_t core,
                        uint32_t address, bool paged) {
  SIM_TRY(check_aligned(kernel, transfer, false, address));
  if (SIM_OBSERVED(kernel))
    SIM_TRY(emit_transfer(kernel, transfer, (sim_far){SIM_AT_CORE, core, address, .paged = paged}));
  carry(kernel, transfer, sim_memory_l1(&kernel->chip->memory, core) + address, core);
  return SIM_OK;
}

static void note_if_signal(sim_kernel *kernel, const sim_transfer *transfer) {
  if (transfer->direction == SIM_WRITE && transfer->bytes <= SIM_L1_ALIGN)
    note_signal(kernel, transfer->noc);
}

sim_step sim_noc_with_core(sim_kernel *kernel, const sim_transfer *transfer, uint32_t core,
                           uint32_t address) {
  if (transfer->bytes == 0) return SIM_OK;
  SIM_TRY(take_off(kernel, transfer, true));
  SIM_TRY(sim_check_in_l1(kernel, address, transfer->bytes));
  sim_count_l1(&kernel->counts, transfer);
  note_if_signal(kernel, transfer);
  if (transfer->direction == SIM_WRITE) note_target(kernel, core, address);
  return with_l1(kernel, transfer, core, address, false);
}

sim_step sim_noc_multicast(sim_kernel *kernel, const sim_transfer *transfer,
                           const sim_cores *targets, uint32_t address) {
  if (transfer->bytes == 0) return SIM_OK;
  SIM_TRY(take_off(kernel, transfer, true));
  SIM_TRY(sim_check_in_l1(kernel, address, transfer->bytes));
  SIM_TRY(check_aligned(kernel, transfer, false, address));
  sim_count_l1(&kernel->counts, transfer);
  note_if_signal(kernel, transfer);
  if (SIM_OBSERVED(kernel))
    SIM_TRY(emit_transfer(
        kernel, transfer,
        (sim_far){SIM_AT_CORES, .address = address, transfer->linked, .targets = targets}));
  SIM_EACH_CORE(core, targets) {
    if (core == kernel->core->index && address == transfer->address) continue;
    note_target(kernel, core, address);
    carry(kernel, transfer, sim_memory_l1(&kernel->chip->memory, core) + address,
          SIM_ROUTE_MULTICAST + core);
  }
  return SIM_OK;
}

sim_step sim_noc_increment(sim_kernel *kernel, const sim_transfer *transfer, uint32_t core,
                           uint32_t address) {
  SIM_OBSERVE(kernel, SIM_EVENT_INCREMENT,
              .transfer = {*transfer, {SIM_AT_CORE, core, address}, transfer->address});
  sim_count_l1(&kernel->counts, transfer);
  note_signal(kernel, transfer->noc);
  note_target(kernel, core, address);
  kernel->progressed = true;
  sim_send(kernel->noc.late,
           &(sim_landing){SIM_INCREMENTS_LANDED, transfer->noc, core,
                          .to = sim_memory_l1(&kernel->chip->memory, core) + address,
                          .bytes = transfer->bytes, .value = transfer->address,
                          .manner = transfer->manner});
  return SIM_OK;
}

/* The bytes may belong to several buffers, or to none. */
static sim_step with_bank(sim_kernel *kernel, const sim_transfer *transfer, sim_page place) {
  sim_transfer near = {transfer->direction, transfer->noc, .manner = transfer->manner};
  for (uint32_t done = 0; done < transfer->bytes; done += near.bytes) {
    sim_piece far;
    SIM_TRY(sim_find_dram(kernel, place, transfer, done, &far));
    if (done == 0) SIM_TRY(check_aligned(kernel, transfer, true, place.address));
    near.address = transfer->address + done;
    near.bytes = (uint32_t)sim_min(transfer->bytes - done, far.bytes);
    SIM_TRY(with_dram(kernel, &near, far.buffer, far.offset, false));
  }
  return SIM_OK;
}

/* A page past the buffer's end goes where it would lie if the buffer were longer. */
static sim_step with_stray_page(sim_kernel *kernel, const sim_transfer *piece, bool in_dram,
                                sim_page place) {
  if (in_dram) return with_bank(kernel, piece, place);
  SIM_TRY(sim_reach_anyway(kernel, place.address, piece->bytes));
  return with_l1(kernel, piece, place.bank, place.address, true);
}

static sim_step page_by_page(sim_kernel *kernel, sim_transfer piece, const sim_buffer *buffer,
                             uint64_t offset) {
  for (uint32_t left = piece.bytes; left > 0;) {
    uint64_t in_row = offset % buffer->row_bytes;
    uint64_t page =
        offset / buffer->row_bytes * buffer->pages_per_row + in_row / buffer->page_bytes;
    uint32_t in_page = (uint32_t)(in_row % buffer->page_bytes);
    piece.bytes =
        (uint32_t)sim_min(left, sim_min(buffer->page_bytes - in_page, buffer->row_bytes - in_row));
    sim_page place = sim_buffer_page(kernel->chip->arch, buffer, page);
    if (page >= buffer->pages) {
      place.address += in_page;
      SIM_TRY(with_stray_page(kernel, &piece, buffer->placement == SIM_IN_DRAM, place));
    } else if (buffer->placement == SIM_IN_DRAM) {
      SIM_TRY(check_aligned(kernel, &piece, true, place.address + in_page));
      if (sim_buffer_is_sharded(buffer))
        kernel->counts.bank_bytes[place.bank][piece.direction] += piece.bytes;
      uint64_t start = sim_buffer_page_offset(kernel->chip->arch, buffer, page);
      SIM_TRY(with_dram(kernel, &piece, buffer, start + in_page, true));
    } else {
      SIM_TRY(with_l1(kernel, &piece, place.bank, place.address + in_page, true));
    }
    piece.address += piece.bytes;
    offset += piece.bytes;
    left -= piece.bytes;
  }
  return SIM_OK;
}

sim_step sim_noc_with_buffer(sim_kernel *kernel, const sim_transfer *transfer,
                             const sim_buffer *buffer, uint64_t offset) {
  if (transfer->bytes == 0) return SIM_OK;
  const sim_arch *arch = kernel->chip->arch;
  SIM_TRY(take_off(kernel, transfer, buffer->placement != SIM_IN_DRAM));
  sim_count_buffer(&kernel->counts, arch, transfer, buffer, offset);
  uint32_t unit = transfer->direction == SIM_READ ? arch->dram_align : SIM_L1_ALIGN;
  if (sim_buffer_is_flat(buffer) && ((transfer->address ^ offset) & (unit - 1)) == 0 &&
      offset + transfer->bytes <= buffer->logical_bytes)
    return with_dram(kernel, transfer, buffer, offset, true);
  return page_by_page(kernel, *transfer, buffer, offset);
}

sim_step sim_noc_with_bank(sim_kernel *kernel, const sim_transfer *transfer, sim_page place) {
  if (transfer->bytes == 0) return SIM_OK;
  SIM_TRY(take_off(kernel, transfer, false));
  sim_count_bank(&kernel->counts, transfer, place.bank);
  return with_bank(kernel, transfer, place);
}
