/* Turns a kernel's events into the actions of its processors. */
#include <errno.h>
#include <stdlib.h>

#include "catalogue.h"
#include "fault.h"
#include "timing/costs.h"
#include "timing/profile.h"

enum { MOST_SITES = 1 << 15, SCALAR_BATCH_CYCLES = 256 };

/* The event in hand. */
typedef struct moment {
  sim_recorder *recorder;
  sim_store *store;
  const sim_kernel *kernel;
  sim_call_site *site;
  bool finds_page;
} moment;

static uint16_t *slot_for(const sim_recorder *recorder, sim_site site, sim_site caller,
                          const sim_primitive *primitive) {
  uint32_t mask = 2 * recorder->site_capacity - 1;
  for (uint32_t i = (site ^ caller << 12) * 0x9E3779B1U >> 16;; i++) {
    uint16_t *slot = &recorder->slots[i & mask];
    if (*slot == 0) return slot;
    const sim_call_site *known = &recorder->sites[*slot - 1];
    if (known->site == site && known->caller == caller && known->primitive == primitive)
      return slot;
  }
}

static bool grow_sites(sim_recorder *recorder) {
  uint32_t capacity = (uint32_t)sim_max(16, 2 * (uint64_t)recorder->site_capacity);
  uint16_t *slots = calloc(capacity, 2 * sizeof *slots);
  sim_call_site *sites = slots ? realloc(recorder->sites, capacity * sizeof *sites) : NULL;
  if (!sites) {
    free(slots);
    return false;
  }
  free(recorder->slots);
  recorder->slots = slots;
  recorder->sites = sites;
  recorder->site_capacity = capacity;
  recorder->last_load = NULL;
  for (uint32_t i = 0; i < recorder->site_count; i++)
    *slot_for(recorder, sites[i].site, sites[i].caller, sites[i].primitive) = (uint16_t)(i + 1);
  return true;
}

/* NULL without memory. */
static sim_call_site *site_of(sim_recorder *recorder, const sim_kernel *kernel) {
  if (recorder->site_count == recorder->site_capacity &&
      (recorder->site_count == MOST_SITES || !grow_sites(recorder)))
    return NULL;
  uint32_t depth = sim_is_compiled(kernel) ? kernel->hart.depth : 0;
  sim_site caller = depth > 0 ? kernel->hart.calls[(depth - 1) % RV32_CALLS_KEPT] : 0;
  uint16_t *slot = slot_for(recorder, kernel->site, caller, kernel->primitive);
  if (*slot == 0) {
    recorder->sites[recorder->site_count++] =
        (sim_call_site){kernel->site, caller, kernel->primitive, sim_locate(kernel, kernel->site)};
    *slot = (uint16_t)recorder->site_count;
  }
  return &recorder->sites[*slot - 1];
}

/* A Lua kernel's steps are not the chip's instructions, so only its calls take time. */
static void charge_instructions(sim_recorder *recorder, const sim_kernel *kernel,
                                uint64_t included) {
  uint64_t steps = kernel->steps - recorder->steps;
  recorder->steps = kernel->steps;
  if (steps > included && sim_is_compiled(kernel)) recorder->owed += (double)(steps - included);
}

/* `thread` applies to a math kernel. */
static inline void put(const moment *m, sim_thread_kind thread, sim_action action) {
  if (m->kernel->kind != TANTO_MATH) thread = (sim_thread_kind)m->kernel->kind;
  m->site->threads |= 1U << thread;
  action.site = (uint16_t)(m->site - m->recorder->sites);
  sim_spool_add(sim_spool_of(m->recorder, thread), m->store, action);
}

/* Scalar work goes with the call that follows it. */
static inline void call(const moment *m, sim_thread_kind thread, double cycles, sim_action action) {
  action.cycles = (float)(cycles + m->recorder->owed);
  m->recorder->owed = 0;
  put(m, thread, action);
}

static void send(const moment *m, const struct sim_transfer_event *event, sim_action action) {
  double cycles = action.op == SIM_DO_READ ? COST_READ : COST_WRITE;
  if (m->finds_page) cycles += COST_FIND_PAGE;
  action.flags |= event->near.noc == 1 ? SIM_ON_NOC_1 : 0;
  for (uint32_t left = action.a; left > 0; left -= action.a) {
    action.a = (uint32_t)sim_min(left, NOC_PACKET_BYTES);
    call(m, SIM_MATH_THREAD, cycles, action);
  }
}

static void send_to_dram(const moment *m, const struct sim_transfer_event *event, uint8_t op) {
  uint32_t stride = event->far.buffer->stride, banks = m->kernel->chip->arch->dram_banks;
  uint32_t bank = (uint32_t)(event->far.offset / stride) % banks;
  uint32_t room = stride - (uint32_t)(event->far.offset % stride);
  for (uint32_t left = event->near.bytes; left > 0; room = stride) {
    uint32_t bytes = (uint32_t)sim_min(left, room);
    send(m, event, (sim_action){op, SIM_WITH_BANK, .a = bytes, .b = bank});
    left -= bytes;
    if (++bank == banks) bank = 0;
  }
}

static void send_to_cores(const moment *m, const struct sim_transfer_event *event) {
  const sim_arch *arch = m->kernel->chip->arch;
  sim_xy low = {UINT32_MAX, UINT32_MAX}, high = {0};
  uint32_t receivers = 0;
  SIM_EACH_CORE(core, event->far.targets) {
    sim_xy at = sim_logical_xy(arch, core);
    low = (sim_xy){(uint32_t)sim_min(low.x, at.x), (uint32_t)sim_min(low.y, at.y)};
    high = (sim_xy){(uint32_t)sim_max(high.x, at.x), (uint32_t)sim_max(high.y, at.y)};
    receivers++;
  }
  if (receivers == 0) return;
  uint32_t corners = (low.y * arch->grid_width + low.x) | (high.y * arch->grid_width + high.x) << 8;
  uint8_t flags = (event->far.linked ? SIM_LINKED : 0) |
                  (sim_cores_has(event->far.targets, m->kernel->core->index) ? SIM_WITH_SELF : 0);
  send(m, event,
       (sim_action){SIM_DO_MULTICAST, flags, .a = event->near.bytes,
                    .b = corners | receivers << 16});
}

static void transfer(const moment *m, const struct sim_transfer_event *event, bool adds) {
  bool reads = event->near.direction == SIM_READ;
  uint8_t op = adds ? SIM_DO_INCREMENT : reads ? SIM_DO_READ : SIM_DO_WRITE;
  if (event->far.kind == SIM_AT_DRAM) {
    send_to_dram(m, event, op);
    return;
  }
  if (!reads && event->near.bytes == sizeof(uint32_t))
    put(m, SIM_MATH_THREAD,
        (sim_action){SIM_DO_SIGNAL, adds ? SIM_ADDS : 0, .a = event->far.address,
                     .b = event->value});
  if (event->far.kind == SIM_AT_CORES) send_to_cores(m, event);
  else send(m, event, (sim_action){op, .a = event->near.bytes, .b = event->far.core});
}

static void tiles(const moment *m, sim_thread_kind thread, double cycles, uint32_t count,
                  uint32_t from, uint32_t to) {
  if (count == 0) return;
  if (m->recorder->owed > 0) call(m, thread, 0, (sim_action){SIM_DO_WORK});
  put(m, thread,
      (sim_action){SIM_DO_TILES, .cycles = (float)cycles, .a = count, .b = from | to << 8});
}

static double size_of(sim_operand tile) { return sim_tile_bytes(tile.format) / TILE_BYTES; }

static void compute(const moment *m, double unpacked, double cycles) {
  tiles(m, SIM_UNPACK_THREAD, TILE_UNPACK * unpacked, 1, SIM_NO_QUEUE, SIM_SOURCE_QUEUE);
  tiles(m, SIM_MATH_THREAD, cycles, 1, SIM_SOURCE_QUEUE, SIM_NO_QUEUE);
}

static void convert(const moment *m, const sim_engine_event *event, double unpack, double pack) {
  uint32_t count = event->tiles;
  tiles(m, SIM_UNPACK_THREAD, unpack * size_of(event->a), count, SIM_NO_QUEUE, SIM_SOURCE_QUEUE);
  tiles(m, SIM_MATH_THREAD, TILE_FPU_PASS, count, SIM_SOURCE_QUEUE, SIM_BLOCK_QUEUE);
  tiles(m, SIM_PACK_THREAD, pack * size_of(event->out), count, SIM_BLOCK_QUEUE, SIM_NO_QUEUE);
}

static void engine(const moment *m, const sim_engine_event *event) {
  double both = size_of(event->a) + size_of(event->b);
  switch (event->op) {
  case SIM_OP_COPY: compute(m, size_of(event->a), TILE_FPU_PASS); break;
  case SIM_OP_ADD: compute(m, both, TILE_FPU_PASS); break;
  case SIM_OP_MUL:
  case SIM_OP_REDUCE: compute(m, both, TILE_FPU_PASS * TILE_FIDELITY_PASSES); break;
  case SIM_OP_MATMUL: compute(m, both, TILE_MATMUL_PASS * TILE_FIDELITY_PASSES); break;
  case SIM_OP_TRANSPOSE_SLOT:
    call(m, SIM_MATH_THREAD, TILE_FPU_PASS * TILE_FIDELITY_PASSES, (sim_action){SIM_DO_WORK});
    break;
  case SIM_OP_SFPU:
    if (m->site->sfpu_cycles == 0)
      m->site->sfpu_cycles = (float)sim_sfpu_cycles(sim_primitive_short_name(m->site->primitive));
    call(m, SIM_MATH_THREAD, m->site->sfpu_cycles, (sim_action){SIM_DO_WORK});
    break;
  case SIM_OP_PACK:
    call(m, SIM_PACK_THREAD,
         (event->out.pitch ? TILE_PACK_UNTILIZE_PACK : TILE_PACK) * size_of(event->out),
         (sim_action){SIM_DO_WORK});
    break;
  case SIM_OP_TILIZE: convert(m, event, TILE_TILIZE_UNPACK, TILE_PACK); break;
  case SIM_OP_UNTILIZE: convert(m, event, TILE_UNTILIZE_UNPACK, TILE_UNTILIZE_PACK); break;
  case SIM_OP_PACK_UNTILIZE:
    convert(m, event, TILE_PACK_UNTILIZE_UNPACK, TILE_PACK_UNTILIZE_PACK);
    break;
  }
}

/* To the model, DST is a pipe from the math thread to the packer. */
static void lock_dst(const moment *m, sim_dst_call dst) {
  static const uint8_t ops[] = {[SIM_DST_ACQUIRE] = SIM_DO_RESERVE,
                                [SIM_DST_COMMIT] = SIM_DO_PUSH,
                                [SIM_DST_WAIT] = SIM_DO_WAIT,
                                [SIM_DST_RELEASE] = SIM_DO_POP};
  call(m, dst <= SIM_DST_COMMIT ? SIM_MATH_THREAD : SIM_PACK_THREAD, COST_DST_CALL,
       (sim_action){ops[dst], .a = SIM_DST_QUEUE, .b = 1});
}

static void pipe_call(const moment *m, uint8_t op, const sim_event *event) {
  call(m, op <= SIM_DO_PUSH ? SIM_PACK_THREAD : SIM_UNPACK_THREAD, COST_PIPE_CALL,
       (sim_action){op, .a = event->cb.index, .b = event->cb.pages});
}

static void scalar_work(const moment *m, double cycles) {
  m->recorder->owed += cycles;
  if (m->recorder->owed >= SCALAR_BATCH_CYCLES)
    call(m, SIM_MATH_THREAD, 0, (sim_action){SIM_DO_WORK});
}

static void semaphore_call(const moment *m, uint8_t op, const sim_access_event *access) {
  sim_recorder *recorder = m->recorder;
  if (recorder->awaited_count < SIM_AWAITED_WORDS && !sim_is_awaited(recorder, access->address))
    recorder->awaited[recorder->awaited_count++] = access->address;
  call(m, SIM_MATH_THREAD, COST_SEMAPHORE_CALL,
       (sim_action){op, access->at_least ? SIM_AT_LEAST : 0, .a = access->address,
                    .b = access->value});
}

static void store(const moment *m, const sim_access_event *access) {
  bool is_semaphore = (access->address >= SIM_SEMAPHORE_BASE && access->address < SIM_ARGS_BASE) ||
                      sim_is_awaited(m->recorder, access->address);
  if (is_semaphore && access->bytes == sizeof(uint32_t))
    call(m, SIM_MATH_THREAD, 1, (sim_action){SIM_DO_SET, .a = access->address, .b = access->value});
  else scalar_work(m, access->bytes > sizeof(uint32_t) ? access->bytes * COST_COPIED_BYTE / 2 : 1);
}

static void record(const moment *m, const sim_event *event) {
  switch (event->kind) {
  case SIM_EVENT_TRANSFER: transfer(m, &event->transfer, false); break;
  case SIM_EVENT_INCREMENT: transfer(m, &event->transfer, true); break;
  case SIM_EVENT_BARRIER:
    call(m, SIM_MATH_THREAD, 0,
         (sim_action){SIM_DO_BARRIER, event->barrier.noc == 1 ? SIM_ON_NOC_1 : 0,
                      .a = event->barrier.covers});
    break;
  case SIM_EVENT_RESERVE: pipe_call(m, SIM_DO_RESERVE, event); break;
  case SIM_EVENT_PUSH: pipe_call(m, SIM_DO_PUSH, event); break;
  case SIM_EVENT_WAIT: pipe_call(m, SIM_DO_WAIT, event); break;
  case SIM_EVENT_POP: pipe_call(m, SIM_DO_POP, event); break;
  case SIM_EVENT_POLL: sim_found_spin(m->recorder, m->site); break;
  case SIM_EVENT_LOAD:
    sim_watch_load(m->recorder, m->kernel, m->site, event->access.address);
    scalar_work(m, event->access.address < m->kernel->chip->arch->l1_base ? 0 : COST_L1_LOAD);
    break;
  case SIM_EVENT_STORE: store(m, &event->access); break;
  case SIM_EVENT_COPY: scalar_work(m, event->access.bytes * COST_COPIED_BYTE); break;
  case SIM_EVENT_SET: semaphore_call(m, SIM_DO_SET, &event->access); break;
  case SIM_EVENT_MET: semaphore_call(m, SIM_DO_AWAIT, &event->access); break;
  case SIM_EVENT_DST: lock_dst(m, event->dst); break;
  case SIM_EVENT_ENGINE: engine(m, &event->engine); break;
  case SIM_EVENT_RETURN: call(m, SIM_MATH_THREAD, 1, (sim_action){SIM_DO_WORK}); break;
  default: break;
  }
}

/* A Metal kernel works a page's address out itself, which shows as more than the usual set-up. */
static bool finds_page(const sim_event *event, uint64_t instructions) {
  if (event->kind != SIM_EVENT_TRANSFER) return false;
  const sim_far *far = &event->transfer.far;
  return far->paged || (far->kind == SIM_AT_DRAM && instructions > COST_SETUP_INSTRUCTIONS);
}

static uint64_t setup_instructions(const moment *m, const sim_event *event) {
  switch (event->kind) {
  case SIM_EVENT_LOAD:
  case SIM_EVENT_STORE:
  case SIM_EVENT_COPY:
  case SIM_EVENT_RETURN: return 0;
  default: return COST_SETUP_INSTRUCTIONS + (m->finds_page ? (uint64_t)COST_FIND_PAGE : 0);
  }
}

sim_step sim_profile_see(void *data, sim_kernel *kernel, const sim_event *event) {
  sim_profile *profile = data;
  sim_recorder *recorder = profile->recorders[kernel->core->index][kernel->kind];
  if (!recorder || recorder->spins || event->kind == SIM_EVENT_RESERVED) return SIM_OK;
  if (event->kind != SIM_EVENT_LOAD && recorder->last_load) sim_end_loads(recorder, kernel);
  moment m = {recorder, &profile->store, kernel, site_of(recorder, kernel),
              finds_page(event, kernel->steps - recorder->steps)};
  if (!m.site) {
    atomic_store(&profile->store.failure, ENOMEM);
    return SIM_OK;
  }
  charge_instructions(recorder, kernel, setup_instructions(&m, event));
  record(&m, event);
  return SIM_OK;
}
