#include "sim/api/metal/requests.h"

#include "sim/chip/region.h"
#include "sim/chip/route.h"

enum { WORD = sizeof(uint32_t) };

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

sim_step sim_check_noc(sim_kernel *kernel, uint32_t noc) {
  if (noc < SIM_NOCS) return SIM_OK;
  return sim_fail(kernel, TANTO_OUT_OF_BOUNDS, "there is no NoC %u: a chip has 0 and 1", noc);
}

sim_step sim_check_id(sim_kernel *kernel, uint32_t id) {
  if (id < SIM_IDS) return SIM_OK;
  return sim_fail(kernel, TANTO_OUT_OF_BOUNDS,
                  "there is no transaction id %u: they go from 0 to %d", id, SIM_IDS - 1);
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
  if (transfer->bytes == 0 && sim_checks(kernel, SIM_STRICT))
    sim_warn(kernel, TANTO_OUT_OF_BOUNDS,
             "Watcher would stop the kernel at this transfer of 0 bytes: skip it");
  return sim_check_near(kernel, transfer);
}

sim_step sim_check_word(sim_kernel *kernel, uint32_t core, uint32_t *address) {
  if (*address % WORD != 0)
    SIM_TRY(
        sim_find(kernel, TANTO_MISALIGNED, "0x%x is not the address of an aligned word", *address));
  *address -= *address % WORD;
  return sim_check_region(kernel, core, *address, WORD, true);
}

/* The tables in our headers name a bank in the same way on both NoCs. -1 for any other place. */
static int find_bank(const sim_kernel *kernel, sim_xy given, sim_xy routed) {
  const sim_arch *arch = kernel->chip->arch;
  for (uint32_t bank = 0; bank < arch->dram_banks; bank++)
    if (arch->bank_xy[bank].x == given.x && arch->bank_xy[bank].y == given.y) return (int)bank;
  return routed.x == given.x ? -1 : find_bank(kernel, routed, routed);
}

/* The value is repeated over an aligned 16 bytes, and either half of the mask picks among them. */
static sim_step write_inline(sim_kernel *kernel, uint32_t noc, const sim_command *command,
                             uint32_t core) {
  uint32_t start = command->far[0] & -SIM_L1_ALIGN;
  uint32_t mask = command->length | command->length >> SIM_L1_ALIGN;
  kernel->progressed = true;
  for (uint32_t at = 0, bytes; at < SIM_L1_ALIGN; at += bytes) {
    bytes = at % WORD == 0 && (mask >> at & SIM_WHOLE_WORD) == SIM_WHOLE_WORD ? WORD : 1;
    if (!(mask >> at & 1)) continue;
    sim_transfer piece = {SIM_WRITE,
                          noc,
                          command->value >> at % WORD * 8,
                          bytes,
                          .immediate = true,
                          .manner = command->manner};
    SIM_TRY(sim_check_region(kernel, core, start + at, bytes, true));
    SIM_TRY(sim_noc_with_core(kernel, &piece, core, start + at));
  }
  return SIM_OK;
}

static sim_step increment(sim_kernel *kernel, uint32_t noc, const sim_command *command,
                          uint32_t core) {
  uint32_t address = command->far[0];
  sim_transfer amount = {
      SIM_WRITE, noc, command->value, WORD, .immediate = true, .manner = command->manner};
  SIM_TRY(sim_check_word(kernel, core, &address));
  return sim_noc_increment(kernel, &amount, core, address);
}

sim_step sim_send_unicast(sim_kernel *kernel, uint32_t noc, const sim_command *command,
                          uint32_t near, uint32_t bytes) {
  const uint32_t *far = command->far;
  bool moves_bytes = command->kind <= SIM_WRITE_REQUEST;
  sim_transfer transfer = {command->kind == SIM_READ_REQUEST ? SIM_READ : SIM_WRITE, noc, near,
                           bytes, .manner = command->manner};
  if (moves_bytes) SIM_TRY(check_near(kernel, &transfer));
  SIM_TRY(check_unicast(kernel, far));
  SIM_TRY(sim_niu_send(kernel, noc, command, 0, false));
  if (moves_bytes && bytes == 0) return SIM_OK;
  sim_xy at = as_routed(kernel, noc, end_of(far));
  int bank = find_bank(kernel, end_of(far), at);
  if (bank >= 0 && !moves_bytes)
    return sim_fail(kernel, TANTO_OUT_OF_BOUNDS,
                    "DRAM takes no inline write and no increment: write the word from L1");
  if (bank >= 0) return sim_noc_with_bank(kernel, &transfer, (sim_page){(uint32_t)bank, far[0]});
  uint32_t core;
  SIM_TRY(sim_route_to_core(kernel, at, &core));
  if (command->kind == SIM_INLINE_REQUEST) return write_inline(kernel, noc, command, core);
  if (command->kind == SIM_ATOMIC_REQUEST) return increment(kernel, noc, command, core);
  SIM_TRY(sim_check_far(kernel, &transfer, core, far[0]));
  return sim_noc_with_core(kernel, &transfer, core, far[0]);
}

/* The chip passes over whatever in a rectangle is no worker. */
static void check_corners(sim_kernel *kernel, sim_multicast rectangle) {
  const sim_arch *arch = kernel->chip->arch;
  sim_xy start = rectangle.start, end = rectangle.end;
  if (sim_core_at(arch, start) < 0 || sim_core_at(arch, end) < 0)
    sim_warn(kernel, TANTO_MULTICAST,
             "Watcher would stop the kernel here, since a corner of (%u,%u)-(%u,%u) is no worker",
             start.x, start.y, end.x, end.y);
  else if ((start.x < arch->noc_size.x) != (end.x < arch->noc_size.x))
    sim_warn(kernel, TANTO_MULTICAST,
             "Watcher would stop the kernel here, since (%u,%u)-(%u,%u) mixes physical and "
             "translated coordinates",
             start.x, start.y, end.x, end.y);
}

sim_step sim_send_multicast(sim_kernel *kernel, uint32_t noc, const sim_command *command,
                            sim_multicast_call call) {
  const uint32_t *far = command->far;
  sim_transfer transfer = {
      SIM_WRITE, noc, call.near, command->length, .linked = call.linked, .manner = command->manner};
  sim_multicast rectangle = {as_routed(kernel, noc, start_of(far)),
                             as_routed(kernel, noc, end_of(far)), call.with_self, call.num_dests};
  sim_cores targets;
  SIM_TRY(check_near(kernel, &transfer));
  SIM_TRY(check_offset(kernel, far));
  SIM_TRY(sim_route_multicast(kernel, noc, rectangle, &targets));
  if (sim_checks(kernel, SIM_STRICT)) check_corners(kernel, rectangle);
  SIM_TRY(sim_niu_send(kernel, noc, command, (uint32_t)sim_max(call.num_dests, 1), call.linked));
  uint32_t first = sim_cores_next(&targets, 0);
  if (first == SIM_MAX_CORES) return SIM_OK;
  SIM_TRY(sim_check_region(kernel, first, far[0], transfer.bytes, true));
  return sim_noc_multicast(kernel, &transfer, &targets, far[0]);
}
