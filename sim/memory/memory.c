#include "sim/memory/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { LISTED_BUFFERS = 16 };

static size_t all_l1_bytes(const sim_arch *arch) {
  return (size_t)sim_core_count(arch) * arch->l1_bytes;
}

tanto_status sim_memory_init(sim_memory *memory, const sim_arch *arch, sim_error *error) {
  *memory = (sim_memory){
      .arch = arch,
      .l1 = sim_map(all_l1_bytes(arch)),
      .lock = PTHREAD_MUTEX_INITIALIZER,
      .pool.most_bytes = SIM_POOL_BYTES,
      .dram_space = {.start = SIM_DRAM_BASE, .end = arch->bank_bytes},
      .l1_space = {.start = arch->l1_base, .end = arch->l1_bytes},
  };
  if (!memory->l1)
    return sim_error_set(error, TANTO_OUT_OF_MEMORY,
                         "the host cannot reserve %zu bytes of address space for the cores' L1",
                         all_l1_bytes(arch));
  /* With huge pages, one word on each core would make all of L1 resident. */
  madvise(memory->l1, all_l1_bytes(arch), MADV_NOHUGEPAGE);
  return TANTO_OK;
}

void sim_memory_trim(sim_memory *memory) {
  pthread_mutex_lock(&memory->lock);
  sim_pool_drain(&memory->pool);
  sim_unowned_clear(memory);
  pthread_mutex_unlock(&memory->lock);
  sim_forget(memory->l1, all_l1_bytes(memory->arch));
}

void sim_memory_be_frugal(sim_memory *memory, size_t kept_bytes) {
  pthread_mutex_lock(&memory->lock);
  sim_pool_drain(&memory->pool);
  memory->pool.most_bytes = sim_min(kept_bytes, SIM_POOL_BYTES);
  memory->is_frugal = true;
  pthread_mutex_unlock(&memory->lock);
}

static void forget_on_all_cores(const sim_memory *memory, uint32_t address, uint32_t bytes) {
  for (uint32_t core = 0; core < sim_core_count(memory->arch); core++)
    sim_forget(sim_memory_l1(memory, core) + address, bytes);
}

void sim_memory_forget_programs(sim_memory *memory) {
  uint32_t floor = sim_memory_l1_floor(memory), start = 0;
  for (uint32_t at = 0; at < floor; at += SIM_L1_STRIPE) {
    if (!memory->unowned.l1_stripes[at / SIM_L1_STRIPE]) continue;
    forget_on_all_cores(memory, start, at - start);
    start = at + SIM_L1_STRIPE;
  }
  if (start < floor) forget_on_all_cores(memory, start, floor - start);
}

void sim_memory_destroy(sim_memory *memory) {
  sim_pool_drain(&memory->pool);
  sim_unowned_clear(memory);
  sim_unmap(memory->l1, all_l1_bytes(memory->arch));
}

static sim_space *space_of(sim_memory *memory, const sim_buffer *buffer) {
  return buffer->placement == SIM_IN_DRAM ? &memory->dram_space : &memory->l1_space;
}

static void list_l1(const sim_space *space, sim_text *text) {
  static const char *const kinds[] = {[SIM_IN_L1] = "interleaved buffer",
                                      [SIM_SHARDED] = "sharded buffer",
                                      [SIM_ON_EACH_CORE] = "persistent local"};
  size_t listed = 0;
  SIM_EACH_EXTENT(extent, space) {
    if (listed++ == LISTED_BUFFERS) break;
    const sim_buffer *buffer = extent->buffer;
    sim_text_add(text, "\n  %9u bytes  %s of %s at 0x%x", buffer->bank_bytes,
                 kinds[buffer->placement], sim_format_names[buffer->format], buffer->address);
  }
  if (space->count > LISTED_BUFFERS)
    sim_text_add(text, "\n  and %zu more buffers", space->count - LISTED_BUFFERS);
}

static tanto_status report_full(const sim_space *space, bool in_dram, uint64_t bytes,
                                sim_error *error) {
  sim_error_set(error, in_dram ? TANTO_DRAM_OVERFLOW : TANTO_L1_OVERFLOW,
                "the buffer needs %" PRIu64 " bytes of each %s, but the largest free block has "
                "%u, with %zu buffer%s in use",
                bytes, in_dram ? "DRAM bank" : "core's L1", sim_space_widest_gap(space),
                space->count, sim_plural(space->count));
  if (!in_dram) list_l1(space, &error->message);
  return error->code;
}

static tanto_status place(sim_memory *memory, sim_buffer *buffer, bool zeroed, sim_error *error) {
  bool in_dram = buffer->placement == SIM_IN_DRAM;
  sim_space *space = space_of(memory, buffer);
  uint64_t needed = sim_buffer_pages_per_bank(memory->arch, buffer) * buffer->stride;
  uint64_t bytes = sim_round_up(sim_max(needed, 1), memory->arch->dram_align);
  if (bytes > sim_space_widest_gap(space)) return report_full(space, in_dram, bytes, error);

  size_t host_bytes = buffer->backing_bytes =
      in_dram ? sim_buffer_host_bytes(memory->arch, buffer) : 0;
  if (in_dram) buffer->backing = sim_backing_take(&memory->pool, host_bytes, zeroed);
  if (in_dram && !buffer->backing)
    return sim_error_set(error, TANTO_OUT_OF_MEMORY,
                         "the host has no memory for a buffer of %zu bytes", host_bytes);

  buffer->bank_bytes = (uint32_t)bytes;
  buffer->extent.buffer = buffer;
  sim_space_take(space, &buffer->extent, buffer->bank_bytes, !in_dram);
  buffer->address = buffer->extent.start;
  return TANTO_OK;
}

tanto_status sim_memory_allocate(sim_memory *memory, const sim_buffer *shape, bool zeroed,
                                 sim_buffer **out, sim_error *error) {
  sim_buffer *buffer = malloc(sizeof *buffer);
  if (!buffer) return sim_error_set(error, TANTO_OUT_OF_MEMORY, "no host memory for a buffer");
  *buffer = *shape;
  buffer->written.as_of = atomic_load(&memory->unchecked_launches);
  pthread_mutex_lock(&memory->lock);
  tanto_status status = place(memory, buffer, zeroed, error);
  pthread_mutex_unlock(&memory->lock);
  if (status == TANTO_OK) *out = buffer;
  else free(buffer);
  return status;
}

static void free_unless_pinned(sim_memory *memory) {
  while (!memory->pinned && memory->freed) {
    sim_buffer *buffer = memory->freed;
    memory->freed = buffer->next_freed;
    if (buffer->backing) sim_backing_give(&memory->pool, buffer->backing, buffer->backing_bytes);
    else if (memory->is_frugal) forget_on_all_cores(memory, buffer->address, buffer->bank_bytes);
    free(buffer->written.map);
    free(buffer);
  }
}

void sim_memory_free(sim_memory *memory, sim_buffer *buffer) {
  pthread_mutex_lock(&memory->lock);
  sim_space_give_back(space_of(memory, buffer), &buffer->extent);
  buffer->next_freed = memory->freed;
  memory->freed = buffer;
  free_unless_pinned(memory);
  pthread_mutex_unlock(&memory->lock);
}

static void set_pinned(sim_memory *memory, bool pinned) {
  pthread_mutex_lock(&memory->lock);
  memory->pinned = pinned;
  free_unless_pinned(memory);
  pthread_mutex_unlock(&memory->lock);
}

void sim_memory_pin(sim_memory *memory) { set_pinned(memory, true); }
void sim_memory_unpin(sim_memory *memory) { set_pinned(memory, false); }

static const sim_buffer *find(sim_memory *memory, const sim_space *space, uint32_t address) {
  pthread_mutex_lock(&memory->lock);
  const sim_extent *extent = sim_space_next(space, address);
  const sim_buffer *buffer = extent && extent->start <= address ? extent->buffer : NULL;
  pthread_mutex_unlock(&memory->lock);
  return buffer;
}

const sim_buffer *sim_memory_find_dram(sim_memory *memory, uint32_t address) {
  return find(memory, &memory->dram_space, address);
}

const sim_buffer *sim_memory_find_l1(sim_memory *memory, uint32_t address) {
  return find(memory, &memory->l1_space, address);
}

sim_piece sim_memory_piece(sim_memory *memory, bool in_dram, sim_page place, uint32_t bytes) {
  sim_piece piece = {NULL, 0, bytes};
  pthread_mutex_lock(&memory->lock);
  const sim_extent *next =
      sim_space_next(in_dram ? &memory->dram_space : &memory->l1_space, place.address);
  if (next && next->start <= place.address)
    piece = sim_buffer_piece(memory->arch, next->buffer, place);
  else if (next) piece.bytes = next->start - place.address;
  pthread_mutex_unlock(&memory->lock);
  piece.bytes = (uint32_t)sim_min(piece.bytes, bytes);
  return piece;
}

uint32_t sim_memory_l1_floor(sim_memory *memory) {
  pthread_mutex_lock(&memory->lock);
  const sim_space *space = &memory->l1_space;
  uint32_t floor = space->root ? space->root->lowest : space->end;
  pthread_mutex_unlock(&memory->lock);
  return floor;
}

size_t sim_memory_l1_buffers(sim_memory *memory) {
  pthread_mutex_lock(&memory->lock);
  size_t count = memory->l1_space.count;
  pthread_mutex_unlock(&memory->lock);
  return count;
}

void sim_memory_list_l1(sim_memory *memory, sim_text *text) {
  pthread_mutex_lock(&memory->lock);
  list_l1(&memory->l1_space, text);
  pthread_mutex_unlock(&memory->lock);
}

static uint8_t *page_at(const sim_memory *memory, const sim_buffer *buffer, uint64_t page) {
  if (buffer->backing) return buffer->backing + sim_buffer_page_offset(memory->arch, buffer, page);
  sim_page place = sim_buffer_page(memory->arch, buffer, page);
  return sim_memory_l1(memory, place.bank) + place.address;
}

/* Finds an offset into the pages, and cuts `bytes` down to what follows it on the host. */
static uint8_t *find_run(const sim_memory *memory, const sim_buffer *buffer, uint64_t offset,
                         uint64_t *bytes) {
  if (buffer->backing && !sim_buffer_is_sharded(buffer) && buffer->stride == buffer->page_bytes)
    return buffer->backing + offset;
  uint64_t in_page = offset % buffer->page_bytes;
  *bytes = sim_min(*bytes, buffer->page_bytes - in_page);
  return page_at(memory, buffer, offset / buffer->page_bytes) + in_page;
}

void sim_memory_write(const sim_memory *memory, const sim_buffer *buffer, uint64_t offset,
                      const uint8_t *from, uint64_t bytes) {
  for (uint64_t done = 0, run; done < bytes; done += run) {
    run = bytes - done;
    uint8_t *to = find_run(memory, buffer, offset + done, &run);
    if (from) memcpy(to, from + done, run);
    else memset(to, 0, run);
  }
}

void sim_memory_read(const sim_memory *memory, const sim_buffer *buffer, uint64_t offset,
                     uint8_t *to, uint64_t bytes) {
  for (uint64_t done = 0, run; done < bytes; done += run) {
    run = bytes - done;
    const uint8_t *from = find_run(memory, buffer, offset + done, &run);
    memcpy(to + done, from, run);
  }
}
