#include "sim/chip/region.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "sim/chip/fault.h"
#include "sim/chip/junk.h"
#include "sim/chip/l1.h"

/* Caches the last few buffers, because taking the allocator's lock for every page is too slow. */
static const sim_buffer *find_buffer(sim_kernel *kernel, bool in_dram, uint32_t address) {
  const sim_buffer **recent = kernel->noc.recent;
  size_t count = SIM_COUNT(kernel->noc.recent);
  for (size_t i = 0; i < count && recent[i]; i++)
    if (address - recent[i]->address < recent[i]->bank_bytes &&
        (recent[i]->placement == SIM_IN_DRAM) == in_dram)
      return recent[i];
  sim_memory *memory = &kernel->chip->memory;
  const sim_buffer *found =
      in_dram ? sim_memory_find_dram(memory, address) : sim_memory_find_l1(memory, address);
  if (!found) return NULL;
  memmove(recent + 1, recent, (count - 1) * sizeof(sim_buffer *));
  return recent[0] = found;
}

static sim_step claim(sim_kernel *kernel, bool in_dram, uint32_t address, uint32_t bytes) {
  sim_chip *chip = kernel->chip;
  tanto_status status =
      sim_unowned_claim(&chip->memory, in_dram, address, bytes, chip->launch->payer);
  return status == TANTO_OK ? SIM_OK : sim_fail(kernel, status, "%s", sim_unowned_refusal(status));
}

/* The spill of a read from invalid memory, from `done` bytes on. `read` may be NULL. */
static sim_spill from_nowhere(const sim_transfer *read, uint32_t done) {
  if (!read || read->direction != SIM_READ) return (sim_spill){SIM_NO_SPILL};
  return (sim_spill){SIM_FROM_NOWHERE, {read->address + done, read->address + read->bytes}};
}

static sim_step report_dram_overrun(sim_kernel *kernel, sim_rule rule, const sim_buffer *buffer,
                                    sim_page start, uint32_t bytes, sim_spill spill) {
  char text[192];
  uint32_t banks = kernel->chip->arch->dram_banks;
  uint64_t page =
      sim_round_up(buffer->pages - sim_min(buffer->pages, start.bank), banks) + start.bank;
  if (sim_buffer_is_sharded(buffer))
    snprintf(
        text, sizeof text,
        "lie outside the shards of the buffer at 0x%x, which takes %u bytes of each of its banks",
        buffer->address, buffer->bank_bytes);
  else
    snprintf(text, sizeof text,
             "reach page %" PRIu64 " of the buffer at 0x%x, which has %" PRIu64
             " page%s of %u bytes",
             page, buffer->address, buffer->pages, sim_plural(buffer->pages), buffer->page_bytes);
  static const char format[] = "%u bytes at 0x%x in DRAM bank %u %s";
  if (rule != SIM_FORBIDDEN ||
      atomic_load(&kernel->chip->memory.unowned.dram_rule) == SIM_FORBIDDEN)
    return sim_trespass(kernel, rule, format, bytes, start.address, start.bank, text);
  return sim_report_spill(kernel, spill, TANTO_OUT_OF_BOUNDS, format, bytes, start.address,
                          start.bank, text);
}

#define NO_DRAM_BUFFER \
  "no buffer lies at 0x%x in DRAM bank %u: it was released, or the page is past its end"

/* For the bytes that `first`, the buffer in which the transfer starts, does not have. */
static sim_step find_stray_dram(sim_kernel *kernel, const sim_buffer *first, sim_page start,
                                const sim_transfer *transfer, uint32_t done, sim_piece *piece) {
  uint32_t bytes = transfer->bytes;
  sim_memory *memory = &kernel->chip->memory;
  if (start.address < SIM_DRAM_BASE || (uint64_t)start.address + bytes > memory->arch->bank_bytes)
    return sim_fail(kernel, TANTO_OUT_OF_BOUNDS, NO_DRAM_BUFFER, start.address, start.bank);
  sim_page place = {start.bank, start.address + done};
  *piece = sim_memory_piece(memory, true, place, bytes - done);
  sim_rule rule = piece->buffer ? SIM_FORBIDDEN : atomic_load(&memory->unowned.dram_rule);
  if (first)
    SIM_TRY(report_dram_overrun(kernel, rule, first, start, bytes, from_nowhere(transfer, done)));
  else if (done == 0 && !piece->buffer)
    SIM_TRY(sim_trespass(kernel, rule, NO_DRAM_BUFFER, start.address, start.bank));
  if (piece->buffer) return SIM_OK;
  SIM_TRY(claim(kernel, true, place.address, piece->bytes));
  *piece = sim_unowned_piece(memory, place, piece->bytes);
  return SIM_OK;
}

sim_step sim_find_dram(sim_kernel *kernel, sim_page start, const sim_transfer *transfer,
                       uint32_t done, sim_piece *piece) {
  const sim_buffer *first = find_buffer(kernel, true, start.address);
  if (first && (uint64_t)start.address + done - first->address < first->bank_bytes) {
    *piece =
        sim_buffer_piece(kernel->chip->arch, first, (sim_page){start.bank, start.address + done});
    if (piece->buffer) return SIM_OK;
  }
  return find_stray_dram(kernel, first, start, transfer, done, piece);
}

/* Buffers may share memory, so an access overruns only if it fits none that it starts in. */
static const sim_cb_config *overrun_cb(const sim_kernel *kernel, uint32_t core, uint32_t address,
                                       uint32_t bytes) {
  const sim_launch *launch = kernel->chip->launch;
  const sim_cb_config *overrun = NULL;
  for (const sim_cb_config *cb = launch->cbs; cb < launch->cbs + launch->cb_count; cb++) {
    uint32_t size = cb->pages * cb->page_bytes, offset = address - cb->address;
    if (offset >= size ||
        !(sim_cores_has(&cb->cores, core) || sim_cores_has(&cb->cores, kernel->core->index)))
      continue;
    if ((uint64_t)offset + bytes <= sim_round_up(size, kernel->chip->arch->dram_align)) return NULL;
    overrun = cb;
  }
  return overrun;
}

#define PAST_CB "%u bytes at L1 0x%x pass the end of %s, which has %u bytes from 0x%x"

static sim_step report_cb_overrun(sim_kernel *kernel, const sim_cb_config *cb, uint32_t address,
                                  uint32_t bytes, bool writes, const sim_transfer *transfer) {
  uint32_t size = cb->pages * cb->page_bytes;
  sim_label label = sim_cb_label(kernel, cb->index);
  /* Sending bytes from past the end harms nothing by itself, and the receiver may ignore them. */
  if (!writes && !sim_checks(kernel, SIM_STRICT))
    return sim_report(kernel, SIM_WARNING, TANTO_OUT_OF_BOUNDS, PAST_CB, bytes, address, label.text,
                      size, cb->address);
  bool is_read_target = writes && transfer && transfer->direction == SIM_READ;
  sim_spill spill = {is_read_target ? SIM_WRITTEN_PAST : SIM_NO_SPILL,
                     {cb->address + size, address + bytes},
                     cb->index};
  return sim_report_spill(kernel, spill, TANTO_OUT_OF_BOUNDS, PAST_CB, bytes, address, label.text,
                          size, cb->address);
}

static sim_step check_in_program(sim_kernel *kernel, uint32_t core, uint32_t address,
                                 uint32_t bytes, bool writes, const sim_transfer *transfer) {
  const sim_cb_config *cb = overrun_cb(kernel, core, address, bytes);
  if (cb) SIM_TRY(report_cb_overrun(kernel, cb, address, bytes, writes, transfer));
  uint32_t top = kernel->chip->launch->l1_top;
  if ((uint64_t)address + bytes <= top) return SIM_OK;
  if (!cb)
    SIM_TRY(
        sim_trespass(kernel, sim_l1_rule(kernel, top, address + bytes),
                     "%u bytes at L1 0x%x pass the end of the program's pipes and locals, at 0x%x",
                     bytes, address, top));
  return claim(kernel, false, address, bytes);
}

sim_step sim_report_outside_l1(sim_kernel *kernel, uint64_t address, uint64_t bytes) {
  return sim_fail(kernel, TANTO_OUT_OF_BOUNDS,
                  "%" PRIu64 " bytes at 0x%" PRIx64 " lie outside L1, which ends at 0x%x", bytes,
                  address, kernel->chip->arch->l1_bytes);
}

sim_step sim_reach_anyway(sim_kernel *kernel, uint64_t address, uint64_t bytes) {
  SIM_TRY(sim_check_in_l1(kernel, address, bytes));
  return bytes > 0 ? claim(kernel, false, (uint32_t)address, (uint32_t)bytes) : SIM_OK;
}

/* `transfer` is the one that has an end here, or NULL. */
static sim_step check_region(sim_kernel *kernel, uint32_t core, uint32_t address, uint32_t bytes,
                             bool writes, const sim_transfer *transfer) {
  const sim_arch *arch = kernel->chip->arch;
  uint64_t end = (uint64_t)address + bytes;
  if (bytes == 0) return SIM_OK;
  SIM_TRY(sim_check_in_l1(kernel, address, bytes));
  if (address < arch->l1_base) {
    if (address >= (writes ? SIM_SEMAPHORE_BASE : SIM_ZEROS_BASE) && end <= arch->l1_base)
      return SIM_OK;
    SIM_TRY(sim_report_spill(
        kernel, from_nowhere(writes ? NULL : transfer, 0), TANTO_OUT_OF_BOUNDS,
        "%u bytes at 0x%x lie in the firmware's part of L1: was the address ever set?", bytes,
        address));
    return claim(kernel, false, address, bytes);
  }
  if (address < kernel->chip->launch->l1_top)
    return check_in_program(kernel, core, address, bytes, writes, transfer);
  const sim_buffer *buffer = find_buffer(kernel, false, address);
  uint32_t limit = buffer ? buffer->address + buffer->bank_bytes : 0;
  if (end <= limit) return SIM_OK;
  if (buffer)
    SIM_TRY(
        sim_trespass(kernel, sim_l1_rule(kernel, limit, address + bytes),
                     "%u bytes at L1 0x%x pass the end of the buffer that has %u bytes from 0x%x",
                     bytes, address, buffer->bank_bytes, buffer->address));
  else
    SIM_TRY(sim_trespass(
        kernel, atomic_load(&kernel->chip->memory.unowned.l1_rule),
        "no buffer lies at L1 0x%x: it was released, or the address is past its end", address));
  return claim(kernel, false, address, bytes);
}

sim_step sim_check_region(sim_kernel *kernel, uint32_t core, uint32_t address, uint32_t bytes,
                          bool writes) {
  return check_region(kernel, core, address, bytes, writes, NULL);
}

sim_step sim_check_near(sim_kernel *kernel, const sim_transfer *transfer) {
  return check_region(kernel, kernel->core->index, transfer->address, transfer->bytes,
                      transfer->direction == SIM_READ, transfer);
}

sim_step sim_check_far(sim_kernel *kernel, const sim_transfer *transfer, uint32_t core,
                       uint32_t address) {
  return check_region(kernel, core, address, transfer->bytes, transfer->direction == SIM_WRITE,
                      transfer);
}
