#include "sim/chip/region.h"

#include <string.h>

#include "sim/chip/fault.h"

/* The allocator's lock is too dear for every page. */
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

sim_step sim_find_dram_buffer(sim_kernel *kernel, sim_page place, const sim_buffer **buffer) {
  *buffer = find_buffer(kernel, true, place.address);
  if (*buffer) return SIM_OK;
  return sim_fail(kernel, TANTO_OUT_OF_BOUNDS,
                  "no buffer lies at 0x%x in DRAM bank %u: it was released, or the page is past "
                  "its end",
                  place.address, place.bank);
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

static sim_step check_in_program(sim_kernel *kernel, uint32_t core, uint32_t address,
                                 uint32_t bytes) {
  const sim_cb_config *cb = overrun_cb(kernel, core, address, bytes);
  if (cb)
    return sim_find(kernel, TANTO_OUT_OF_BOUNDS,
                    "%u bytes at L1 0x%x pass the end of %s, which has %u bytes from 0x%x", bytes,
                    address, sim_cb_label(kernel, cb->index).text, cb->pages * cb->page_bytes,
                    cb->address);
  uint32_t top = kernel->chip->launch->l1_top;
  if ((uint64_t)address + bytes <= top) return SIM_OK;
  return sim_find(kernel, TANTO_OUT_OF_BOUNDS,
                  "%u bytes at L1 0x%x pass the end of the program's pipes and locals, at 0x%x",
                  bytes, address, top);
}

sim_step sim_check_region(sim_kernel *kernel, uint32_t core, uint32_t address, uint32_t bytes,
                          bool writes) {
  const sim_arch *arch = kernel->chip->arch;
  uint64_t end = (uint64_t)address + bytes;
  if (bytes == 0) return SIM_OK;
  if (end > arch->l1_bytes)
    return sim_fail(kernel, TANTO_OUT_OF_BOUNDS,
                    "%u bytes at 0x%x lie outside L1, which ends at 0x%x", bytes, address,
                    arch->l1_bytes);
  if (address < arch->l1_base) {
    if (address >= (writes ? SIM_SEMAPHORE_BASE : SIM_ZEROS_BASE) && end <= arch->l1_base)
      return SIM_OK;
    return sim_fail(kernel, TANTO_OUT_OF_BOUNDS,
                    "%u bytes at 0x%x lie in the firmware's part of L1: was the address ever set?",
                    bytes, address);
  }
  if (address < kernel->chip->launch->l1_top) return check_in_program(kernel, core, address, bytes);
  const sim_buffer *buffer = find_buffer(kernel, false, address);
  if (!buffer)
    return sim_find(kernel, TANTO_OUT_OF_BOUNDS,
                    "no buffer lies at L1 0x%x: it was released, or the address is past its end",
                    address);
  if (end <= buffer->address + buffer->bank_bytes) return SIM_OK;
  return sim_find(kernel, TANTO_OUT_OF_BOUNDS,
                  "%u bytes at L1 0x%x pass the end of the buffer that has %u bytes from 0x%x",
                  bytes, address, buffer->bank_bytes, buffer->address);
}
