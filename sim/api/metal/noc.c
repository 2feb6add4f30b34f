/* Metal's NoC and semaphore calls. A NoC address is two words: an offset of 36 bits, then x and y
   of 6 bits each, and for a multicast the start corner likewise. */
#include "sim/chip/fault.h"
#include "sim/chip/l1.h"
#include "sim/chip/region.h"
#include "sim/chip/route.h"

enum { WORD = sizeof(uint32_t) };
#define WHOLE_WORD 0xFU /* as a mask of bytes */

/* The command buffers that the ordinary calls use. */
enum { FOR_WRITES, FOR_READS, FOR_SEMAPHORES, FOR_WORDS };

static sim_xy end_of(const uint32_t *address) {
  return (sim_xy){address[1] >> 4 & 63, address[1] >> 10 & 63};
}

static sim_xy start_of(const uint32_t *address) {
  return (sim_xy){address[1] >> 16 & 63, address[1] >> 22 & 63};
}

/* A card translates only the coordinates from 16 on. It takes the others as the NoC's own, and
   NoC 1 counts from the opposite corner. */
static sim_xy as_routed(const sim_kernel *kernel, uint32_t noc, sim_xy at) {
  const sim_arch *arch = kernel->chip->arch;
  if (noc == 0 || !kernel->chip->launch->settings.translated || !arch->translated_origin) return at;
  return (sim_xy){at.x < arch->noc_size.x ? arch->noc_size.x - 1 - at.x : at.x,
                  at.y < arch->noc_size.y ? arch->noc_size.y - 1 - at.y : at.y};
}

static sim_step check_noc(sim_kernel *kernel, uint32_t noc) {
  if (noc < SIM_NOCS) return SIM_OK;
  return sim_fail(kernel, TANTO_OUT_OF_BOUNDS, "there is no NoC %u: a chip has 0 and 1", noc);
}

static sim_step check_offset(sim_kernel *kernel, const uint32_t *address) {
  if ((address[1] & 15) == 0) return SIM_OK;
  if ((address[1] & 15) == 8)
    return sim_fail(kernel, TANTO_OUT_OF_BOUNDS,
                    "0x%x%08x is an address in the host's memory, which is not simulated",
                    address[1], address[0]);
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
  return sim_check_region(kernel, kernel->core->index, transfer->address, transfer->bytes,
                          transfer->direction == SIM_READ);
}

static int bank_at(const sim_arch *arch, sim_xy at) {
  for (uint32_t bank = 0; bank < arch->dram_banks; bank++)
    if (arch->bank_xy[bank].x == at.x && arch->bank_xy[bank].y == at.y) return (int)bank;
  return -1;
}

static sim_step unicast(sim_kernel *kernel, const sim_transfer *transfer, const uint32_t *far) {
  SIM_TRY(check_near(kernel, transfer));
  SIM_TRY(check_unicast(kernel, far));
  if (transfer->bytes == 0) return SIM_OK;
  /* The tables in our headers name a bank in the same way on both NoCs. */
  sim_xy given = end_of(far), at = as_routed(kernel, transfer->noc, given);
  int bank = bank_at(kernel->chip->arch, given);
  if (bank < 0 && at.x != given.x) bank = bank_at(kernel->chip->arch, at);
  if (bank >= 0) return sim_noc_with_bank(kernel, transfer, (sim_page){(uint32_t)bank, far[0]});
  uint32_t core;
  SIM_TRY(sim_route_to_core(kernel, at, &core));
  SIM_TRY(
      sim_check_region(kernel, core, far[0], transfer->bytes, transfer->direction == SIM_WRITE));
  return sim_noc_with_core(kernel, transfer, core, far[0]);
}

/* An ordinary call overwrites what a set_state call has left in its command buffer. */
static sim_step latch(sim_kernel *kernel, uint32_t noc, uint32_t buffer, sim_request kind,
                      const uint32_t *far, uint32_t length) {
  SIM_TRY(check_noc(kernel, noc));
  sim_command *command = &kernel->noc.commands[noc][buffer];
  command->written |= SIM_COMMAND_KIND | SIM_COMMAND_CORE | SIM_COMMAND_OFFSET | SIM_COMMAND_LENGTH;
  command->kind = kind;
  command->far[0] = far[0];
  command->far[1] = far[1];
  command->length = length;
  command->is_split = true;
  return SIM_OK;
}

static sim_step async_read(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(latch(kernel, words[4], FOR_READS, SIM_READ_REQUEST, &words[0], words[3]));
  return unicast(kernel, &(sim_transfer){SIM_READ, words[4], words[2], words[3]}, &words[0]);
}

static sim_step async_write(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(latch(kernel, words[4], FOR_WRITES, SIM_WRITE_REQUEST, &words[1], words[3]));
  return unicast(kernel, &(sim_transfer){SIM_WRITE, words[4], words[0], words[3]}, &words[1]);
}

/* `words` are the source and the destination; `rest` are num_dests, linked and the NoC. */
static sim_step multicast(sim_kernel *kernel, const uint32_t *words, uint32_t bytes,
                          const uint32_t *rest) {
  sim_transfer transfer = {SIM_WRITE, rest[2], words[0], bytes, .linked = rest[1]};
  const uint32_t *far = &words[1];
  sim_multicast rectangle = {as_routed(kernel, transfer.noc, start_of(far)),
                             as_routed(kernel, transfer.noc, end_of(far)),
                             kernel->primitive->variant, rest[0]};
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
  SIM_TRY(latch(kernel, words[6], FOR_WRITES, SIM_WRITE_REQUEST, &words[1], words[3]));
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

static sim_step find_core(sim_kernel *kernel, uint32_t noc, const uint32_t *far, uint32_t *core) {
  SIM_TRY(check_unicast(kernel, far));
  return sim_route_to_core(kernel, as_routed(kernel, noc, end_of(far)), core);
}

/* Words: the NoC address, a value, the NoC. */
static sim_step latch_word(sim_kernel *kernel, const uint32_t *words, sim_request kind,
                           uint32_t length) {
  SIM_TRY(latch(kernel, words[3], FOR_WORDS, kind, words, length));
  sim_command *command = &kernel->noc.commands[words[3]][FOR_WORDS];
  command->written |= SIM_COMMAND_VALUE;
  command->value = words[2];
  return SIM_OK;
}

static sim_step increment(sim_kernel *kernel, uint32_t *words) {
  uint32_t core;
  SIM_TRY(latch_word(kernel, words, SIM_ATOMIC_REQUEST, 0));
  SIM_TRY(find_core(kernel, words[3], words, &core));
  SIM_TRY(check_word(kernel, core, words[0]));
  return sim_noc_increment(kernel, words[3], core, words[0], words[2]);
}

/* The value is repeated over an aligned 16 bytes, and either half of the mask picks among them. */
static sim_step send_inline(sim_kernel *kernel, uint32_t noc, const sim_command *command) {
  uint32_t core, start = command->far[0] & -SIM_L1_ALIGN;
  uint32_t mask = command->length | command->length >> SIM_L1_ALIGN;
  SIM_TRY(find_core(kernel, noc, command->far, &core));
  kernel->progressed = true;
  for (uint32_t at = 0, bytes; at < SIM_L1_ALIGN; at += bytes) {
    bytes = at % WORD == 0 && (mask >> at & WHOLE_WORD) == WHOLE_WORD ? WORD : 1;
    if (!(mask >> at & 1)) continue;
    sim_transfer piece = {SIM_WRITE, noc, command->value >> at % WORD * 8, bytes,
                          .immediate = true};
    SIM_TRY(sim_check_region(kernel, core, start + at, bytes, true));
    SIM_TRY(sim_noc_with_core(kernel, &piece, core, start + at));
  }
  return SIM_OK;
}

static sim_step write_inline(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(latch_word(kernel, words, SIM_INLINE_REQUEST, WHOLE_WORD << words[0] % 32));
  return send_inline(kernel, words[3], &kernel->noc.commands[words[3]][FOR_WORDS]);
}

static sim_step set_remote(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(latch(kernel, words[3], FOR_SEMAPHORES, SIM_WRITE_REQUEST, &words[1], WORD));
  kernel->progressed = true;
  return unicast(kernel, &(sim_transfer){SIM_WRITE, words[3], words[0], WORD}, &words[1]);
}

static sim_step set_multicast(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(latch(kernel, words[5], FOR_SEMAPHORES, SIM_WRITE_REQUEST, &words[1], WORD));
  kernel->progressed = true;
  return multicast(kernel, words, WORD, &words[3]);
}

static sim_step check_complete(sim_kernel *kernel, const sim_command *command, sim_request kind) {
  static const char *const kinds[] = {"a read", "a write", "an inline write", "an increment"};
  uint32_t missing = ~command->written;
  const char *part = NULL;
  if (kind == SIM_INLINE_REQUEST && missing & SIM_COMMAND_VALUE) part = "value";
  if (missing & SIM_COMMAND_LENGTH) part = "size";
  if (missing & (SIM_COMMAND_KIND | SIM_COMMAND_CORE | SIM_COMMAND_OFFSET)) part = "address";
  if (part)
    return sim_fail(kernel, TANTO_UNINITIALIZED,
                    "nothing has given the command buffer the %s of %s: set its state first", part,
                    kinds[kind]);
  if (command->kind == kind) return SIM_OK;
  return sim_fail(kernel, TANTO_UNINITIALIZED,
                  "the command buffer is set up for %s, not for %s: set its state again",
                  kinds[command->kind], kinds[kind]);
}

/* Writes some parts of a command buffer, and perhaps sends what it then holds. */
static sim_step use_state(sim_kernel *kernel, uint32_t *words) {
  uint32_t parts = words[0], near = words[3], buffer = words[5], noc = words[6], packet = words[7];
  sim_request kind = kernel->primitive->variant;
  SIM_TRY(check_noc(kernel, noc));
  if (buffer >= SIM_COMMAND_BUFFERS)
    return sim_fail(kernel, TANTO_OUT_OF_BOUNDS, "there is no command buffer %u: a NoC has %d",
                    buffer, SIM_COMMAND_BUFFERS);
  sim_command *command = &kernel->noc.commands[noc][buffer];
  command->written |= parts;
  if (parts & SIM_COMMAND_KIND) command->kind = kind;
  if (parts & SIM_COMMAND_OFFSET) command->far[0] = words[1];
  if (parts & SIM_COMMAND_CORE) command->far[1] = words[2];
  if (parts & SIM_COMMAND_VALUE) command->value = near;
  if (parts & SIM_COMMAND_LENGTH) {
    command->length = words[4];
    command->is_split = parts & SIM_COMMAND_SEND;
  }
  if (!(parts & SIM_COMMAND_SEND)) return SIM_OK;
  SIM_TRY(check_complete(kernel, command, kind));
  if (kind == SIM_INLINE_REQUEST) return send_inline(kernel, noc, command);
  /* A long transfer leaves the size of its last packet. */
  uint32_t bytes = command->length;
  if (bytes > packet && !command->is_split)
    return sim_fail(kernel, TANTO_ASSERTION,
                    "this call sends one packet, which cannot be longer than NOC_MAX_BURST_SIZE, "
                    "but its state has %u bytes",
                    bytes);
  if (!(parts & SIM_COMMAND_LENGTH) && bytes > packet && packet > 0)
    bytes = (bytes - 1) % packet + 1;
  sim_transfer transfer = {kind == SIM_READ_REQUEST ? SIM_READ : SIM_WRITE, noc, near, bytes};
  return unicast(kernel, &transfer, command->far);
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
     write_inline, "Starts to write one word to a core's L1."},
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
     increment, "Starts to add to a word of a core's L1, atomically."},
    {"noc_semaphore_set_remote", "uint32 src, uint64 dst, uint32 noc = noc_index", SIM_IN_DATAFLOW,
     set_remote, "Starts to write a word of this core's L1 to another core."},
    {"noc_semaphore_set_multicast", "uint32 src, uint64 dst" TO_MANY, SIM_IN_DATAFLOW,
     set_multicast, "Starts to write a word to the other cores of a rectangle.", false},
    {"noc_semaphore_set_multicast_loopback_src", "uint32 src, uint64 dst" TO_MANY, SIM_IN_DATAFLOW,
     set_multicast, "Starts to write a word to every core of a rectangle.", true},
};

#define COMMAND \
  "uint32 parts, uint64 far, uint32 near, uint32 length, uint32 buffer, uint32 noc, uint32 packet"

static const sim_primitive state_rows[] = {
    {"noc_read_with_state", COMMAND, SIM_IN_DATAFLOW, use_state,
     "Sets parts of a read, and may start it.", SIM_READ_REQUEST},
    {"noc_write_with_state", COMMAND, SIM_IN_DATAFLOW, use_state,
     "Sets parts of a write, and may start it.", SIM_WRITE_REQUEST},
    {"noc_inline_write_with_state", COMMAND, SIM_IN_DATAFLOW, use_state,
     "Sets parts of an inline write, whose value is `near`, and may start it.", SIM_INLINE_REQUEST},
};
SIM_GROUP(metal_noc) {
  SIM_ADD_ROWS(SIM_FOR_METAL, rows);
  SIM_ADD_ROWS(SIM_FOR_HEADERS, state_rows);
}
