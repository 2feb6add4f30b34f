/* Metal's NoC and semaphore calls. A NoC address is two words: an offset of 36 bits, then x and y
   of 6 bits each, and for a multicast the start corner likewise. */
#include "sim/chip/fault.h"
#include "sim/chip/l1.h"
#include "sim/chip/region.h"
#include "sim/chip/route.h"

enum { WORD = sizeof(uint32_t) };

static sim_xy end_of(const uint32_t *address) {
  return (sim_xy){address[1] >> 4 & 63, address[1] >> 10 & 63};
}

static sim_xy start_of(const uint32_t *address) {
  return (sim_xy){address[1] >> 16 & 63, address[1] >> 22 & 63};
}

static sim_step check_noc(sim_kernel *kernel, uint32_t noc) {
  if (noc < SIM_NOCS) return SIM_OK;
  return sim_fail(kernel, TANTO_OUT_OF_BOUNDS, "there is no NoC %u: a chip has 0 and 1", noc);
}

static sim_step check_offset(sim_kernel *kernel, const uint32_t *address) {
  if ((address[1] & 15) == 0) return SIM_OK;
  return sim_fail(kernel, TANTO_OUT_OF_BOUNDS,
                  "the NoC address 0x%x%08x has an offset of 4 GiB or more: did a sum wrap round?",
                  address[1], address[0]);
}

static sim_step check_unicast(sim_kernel *kernel, const uint32_t *address) {
  if (address[1] >> 16 == 0) return check_offset(kernel, address);
  return sim_fail(kernel, TANTO_MULTICAST,
                  "0x%x%08x is a multicast address, but this call has one destination", address[1],
                  address[0]);
}

static sim_step check_near(sim_kernel *kernel, const sim_transfer *transfer) {
  SIM_TRY(check_noc(kernel, transfer->noc));
  return sim_check_region(kernel, kernel->core->index, transfer->address, transfer->bytes,
                          transfer->direction == SIM_READ);
}

static sim_step unicast(sim_kernel *kernel, const sim_transfer *transfer, const uint32_t *far) {
  SIM_TRY(check_near(kernel, transfer));
  SIM_TRY(check_unicast(kernel, far));
  if (transfer->bytes == 0) return SIM_OK;
  const sim_arch *arch = kernel->chip->arch;
  sim_xy at = end_of(far);
  for (uint32_t bank = 0; bank < arch->dram_banks; bank++)
    if (arch->bank_xy[bank].x == at.x && arch->bank_xy[bank].y == at.y)
      return sim_noc_with_bank(kernel, transfer, (sim_page){bank, far[0]});
  uint32_t core;
  SIM_TRY(sim_route_to_core(kernel, at, &core));
  SIM_TRY(
      sim_check_region(kernel, core, far[0], transfer->bytes, transfer->direction == SIM_WRITE));
  return sim_noc_with_core(kernel, transfer, core, far[0]);
}

static sim_step async_read(sim_kernel *kernel, uint32_t *words) {
  return unicast(kernel, &(sim_transfer){SIM_READ, words[4], words[2], words[3]}, &words[0]);
}

static sim_step async_write(sim_kernel *kernel, uint32_t *words) {
  return unicast(kernel, &(sim_transfer){SIM_WRITE, words[4], words[0], words[3]}, &words[1]);
}

/* `words` are the source and the destination; `rest` are num_dests, linked and the NoC. */
static sim_step multicast(sim_kernel *kernel, const uint32_t *words, uint32_t bytes,
                          const uint32_t *rest) {
  sim_transfer transfer = {SIM_WRITE, rest[2], words[0], bytes, .linked = rest[1]};
  const uint32_t *far = &words[1];
  sim_multicast rectangle = {start_of(far), end_of(far), kernel->primitive->variant, rest[0]};
  sim_cores targets;
  SIM_TRY(check_near(kernel, &transfer));
  SIM_TRY(check_offset(kernel, far));
  SIM_TRY(sim_route_multicast(kernel, transfer.noc, rectangle, &targets));
  uint32_t first = sim_cores_next(&targets, 0);
  if (first == SIM_MAX_CORES) return SIM_OK;
  SIM_TRY(sim_check_region(kernel, first, far[0], bytes, true));
  return sim_noc_multicast(kernel, &transfer, &targets, far[0]);
}

static sim_step write_multicast(sim_kernel *kernel, uint32_t *words) {
  return multicast(kernel, words, words[3], &words[4]);
}

static sim_step barrier(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(check_noc(kernel, words[0]));
  return sim_noc_barrier(kernel, words[0], kernel->primitive->variant);
}

static sim_step check_word(sim_kernel *kernel, uint32_t core, uint32_t address) {
  if (address % WORD == 0) return sim_check_region(kernel, core, address, WORD, true);
  return sim_fail(kernel, TANTO_MISALIGNED, "0x%x is not the address of an aligned word", address);
}

static sim_step get_semaphore(sim_kernel *kernel, uint32_t *words) {
  if (words[0] >= SIM_MAX_SEMAPHORES)
    return sim_fail(kernel, TANTO_OUT_OF_BOUNDS, "there is no semaphore %u: a core has %d",
                    words[0], SIM_MAX_SEMAPHORES);
  words[0] = sim_semaphore_address(words[0]);
  return SIM_OK;
}

static sim_step semaphore_wait(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(check_word(kernel, kernel->core->index, words[0]));
  uint32_t index = (words[0] - SIM_SEMAPHORE_BASE) / SIM_SEMAPHORE_STRIDE;
  if (index < SIM_MAX_SEMAPHORES &&
      !sim_has_semaphore(kernel->chip->launch, kernel->core->index, index))
    SIM_TRY(sim_find(
        kernel, TANTO_OUT_OF_BOUNDS,
        "semaphore %u does not exist on this core: make it on a grid that has the core", index));
  return sim_semaphore_wait(kernel, (sim_wait){kernel->primitive->variant, words[0], words[1]});
}

static sim_step semaphore_set(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(check_word(kernel, kernel->core->index, words[0]));
  return sim_semaphore_set(kernel, words[0], words[1]);
}

/* Words: the NoC address, a value, the NoC. */
static sim_step send_value(sim_kernel *kernel, uint32_t *words) {
  uint32_t core;
  SIM_TRY(check_noc(kernel, words[3]));
  SIM_TRY(check_unicast(kernel, words));
  SIM_TRY(sim_route_to_core(kernel, end_of(words), &core));
  SIM_TRY(check_word(kernel, core, words[0]));
  if (kernel->primitive->variant == SIM_INCREMENTS_LANDED)
    return sim_noc_increment(kernel, words[3], core, words[0], words[2]);
  kernel->progressed = true;
  sim_transfer transfer = {SIM_WRITE, words[3], words[2], WORD, .immediate = true};
  return sim_noc_with_core(kernel, &transfer, core, words[0]);
}

static sim_step set_remote(sim_kernel *kernel, uint32_t *words) {
  kernel->progressed = true;
  return unicast(kernel, &(sim_transfer){SIM_WRITE, words[3], words[0], WORD}, &words[1]);
}

static sim_step set_multicast(sim_kernel *kernel, uint32_t *words) {
  kernel->progressed = true;
  return multicast(kernel, words, WORD, &words[3]);
}

#define TO_MANY ", uint32 num_dests, bool linked = 0, uint32 noc = noc_index"
#define STARTS .produces = "NOC[transfer]: IN_FLIGHT"
#define COMPLETES .produces = "NOC[transfer]: COMPLETE"
#define WORD_AND_VALUE "uint32 address, uint32 value"

static const sim_primitive rows[] = {
    {"noc_async_read", "uint64 src, uint32 dst, uint32 bytes, uint32 noc = noc_index",
     SIM_IN_DATAFLOW, async_read, "Starts to read from a NoC address into L1.", STARTS},
    {"noc_async_write", "uint32 src, uint64 dst, uint32 bytes, uint32 noc = noc_index",
     SIM_IN_DATAFLOW, async_write, "Starts to write from L1 to a NoC address.", STARTS},
    {"noc_async_write_multicast", "uint32 src, uint64 dst, uint32 bytes" TO_MANY, SIM_IN_DATAFLOW,
     write_multicast, "Starts to write to the other cores of a rectangle.", false},
    {"noc_async_write_multicast_loopback_src", "uint32 src, uint64 dst, uint32 bytes" TO_MANY,
     SIM_IN_DATAFLOW, write_multicast, "Starts to write to every core of a rectangle.", true},
    {"noc_inline_dw_write", "uint64 dst, uint32 value, uint32 noc = noc_index", SIM_IN_DATAFLOW,
     send_value, "Starts to write one word to a core's L1.", SIM_WRITES_LANDED},
    {"noc_async_read_barrier", "uint32 noc = noc_index", SIM_IN_DATAFLOW, barrier,
     "Waits until this kernel's reads have landed.", SIM_READS_LANDED, COMPLETES},
    {"noc_async_write_barrier", "uint32 noc = noc_index", SIM_IN_DATAFLOW, barrier,
     "Waits until this kernel's writes have landed.", SIM_WRITES_LANDED, COMPLETES},
    {"noc_async_writes_flushed", "uint32 noc = noc_index", SIM_IN_DATAFLOW, barrier,
     "Waits until this kernel's writes have left their source.", SIM_WRITES_SENT},
    {"noc_async_atomic_barrier", "uint32 noc = noc_index", SIM_IN_DATAFLOW, barrier,
     "Waits until this kernel's increments have landed.", SIM_INCREMENTS_LANDED},
    {"noc_async_full_barrier", "uint32 noc = noc_index", SIM_IN_DATAFLOW, barrier,
     "Waits until this kernel's reads, writes and increments have landed.",
     SIM_READS_LANDED | SIM_WRITES_LANDED | SIM_INCREMENTS_LANDED},
    {"get_semaphore", "uint32 id -> uint32", SIM_IN_ANY, get_semaphore,
     "Returns a semaphore's L1 address."},
    {"noc_semaphore_wait", WORD_AND_VALUE, SIM_IN_DATAFLOW, semaphore_wait,
     "Waits until a word of L1 is exactly `value`.", SIM_FOR_VALUE},
    {"noc_semaphore_wait_min", WORD_AND_VALUE, SIM_IN_DATAFLOW, semaphore_wait,
     "Waits until a word of L1 is `value` or more.", SIM_FOR_AT_LEAST},
    {"noc_semaphore_set", WORD_AND_VALUE, SIM_IN_DATAFLOW, semaphore_set,
     "Sets a word of this core's L1."},
    {"noc_semaphore_inc", "uint64 dst, uint32 amount, uint32 noc = noc_index", SIM_IN_DATAFLOW,
     send_value, "Starts to add to a word of a core's L1, atomically.", SIM_INCREMENTS_LANDED},
    {"noc_semaphore_set_remote", "uint32 src, uint64 dst, uint32 noc = noc_index", SIM_IN_DATAFLOW,
     set_remote, "Starts to write a word of this core's L1 to another core."},
    {"noc_semaphore_set_multicast", "uint32 src, uint64 dst" TO_MANY, SIM_IN_DATAFLOW,
     set_multicast, "Starts to write a word to the other cores of a rectangle.", false},
    {"noc_semaphore_set_multicast_loopback_src", "uint32 src, uint64 dst" TO_MANY, SIM_IN_DATAFLOW,
     set_multicast, "Starts to write a word to every core of a rectangle.", true},
};
SIM_GROUP(metal_noc) { SIM_ADD_ROWS(SIM_FOR_METAL, rows); }
