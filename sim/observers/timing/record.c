/* Turns a kernel's events into the actions of its processors. */
#include <errno.h>

#include "sim/observers/timing/costs.h"
#include "sim/observers/timing/record.h"

enum { SCALAR_BATCH_CYCLES = 256 };

static void tiles(const moment *m, sim_thread_kind thread, double cycles, uint32_t count,
                  uint32_t from, uint32_t to) {
  if (count == 0) return;
  if (m->recorder->owed > 0) call(m, thread, 0, (sim_action){SIM_DO_WORK});
  put(m, thread,
      (sim_action){SIM_DO_TILES, .cycles = (float)cycles, .a = count, .b = from | to << 8});
}

static double size_of(sim_operand tile) { return tile.bytes / TILE_BYTES; }

static void unpack(const moment *m, double size) {
  tiles(m, SIM_UNPACK_THREAD, TILE_UNPACK * size, 1, SIM_NO_QUEUE, SIM_SOURCE_QUEUE);
}

static double size_to_unpack(const sim_engine_event *event) {
  return (event->keeps_a ? 0 : size_of(event->a)) + (event->keeps_b ? 0 : size_of(event->b));
}

static void compute(const moment *m, const sim_engine_event *event, double cycles) {
  if (!event->unpacked) unpack(m, size_to_unpack(event));
  tiles(m, SIM_MATH_THREAD, cycles, 1, SIM_SOURCE_QUEUE, SIM_NO_QUEUE);
}

static void convert(const moment *m, const sim_engine_event *event, double in, double out) {
  uint32_t count = event->tiles;
  tiles(m, SIM_UNPACK_THREAD, in * size_of(event->a), count, SIM_NO_QUEUE, SIM_SOURCE_QUEUE);
  tiles(m, SIM_MATH_THREAD, TILE_FPU_PASS, count, SIM_SOURCE_QUEUE, SIM_BLOCK_QUEUE);
  tiles(m, SIM_PACK_THREAD, out * size_of(event->out), count, SIM_BLOCK_QUEUE, SIM_NO_QUEUE);
}

static void engine(const moment *m, const sim_engine_event *event) {
  double passes = event->compares ? 1 : m->kernel->config->fidelity;
  switch (event->op) {
  case SIM_OP_COPY:
  case SIM_OP_ADD: compute(m, event, TILE_FPU_PASS); break;
  case SIM_OP_MUL:
  case SIM_OP_REDUCE: compute(m, event, TILE_FPU_PASS * passes); break;
  case SIM_OP_MATMUL: compute(m, event, TILE_MATMUL_PASS * passes); break;
  case SIM_OP_UNPACK: unpack(m, size_to_unpack(event)); break;
  case SIM_OP_TRANSPOSE_SLOT:
    call(m, SIM_MATH_THREAD, TILE_TRANSPOSE_SLOT, (sim_action){SIM_DO_WORK});
    break;
  case SIM_OP_SFPU: call(m, SIM_MATH_THREAD, event->cycles, (sim_action){SIM_DO_WORK}); break;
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
  case SIM_EVENT_TRANSFER: sim_record_transfer(m, &event->transfer, false); break;
  case SIM_EVENT_INCREMENT: sim_record_transfer(m, &event->transfer, true); break;
  case SIM_EVENT_BARRIER:
    call(m, SIM_MATH_THREAD, 0,
         (sim_action){SIM_DO_BARRIER, event->barrier.noc == 1 ? SIM_ON_NOC_1 : 0,
                      .a = event->barrier.stages});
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
  /* Those that describe SFPU code are not the chip's. */
  if (m->kernel->sfpu_is_behind || (event->kind == SIM_EVENT_ENGINE && event->engine.was_traced))
    return UINT64_MAX;
  switch (event->kind) {
  case SIM_EVENT_LOAD:
  case SIM_EVENT_STORE:
  case SIM_EVENT_COPY:
  case SIM_EVENT_RETURN: return 0;
  default: return COST_SETUP_INSTRUCTIONS + (m->finds_page ? (uint64_t)COST_FIND_PAGE : 0);
  }
}

__attribute__((noinline)) static void record_anew(sim_recorder *recorder, sim_store *store,
                                                  const sim_kernel *kernel,
                                                  const sim_event *event) {
  moment m = {recorder, store, kernel};
  uint64_t instructions = kernel->steps - recorder->steps;
  if (event->kind != SIM_EVENT_LOAD && recorder->last_load) sim_end_loads(recorder, m.kernel);
  m.site = sim_next_site(recorder, kernel);
  recorder->loop.action = NULL;
  if (!m.site) {
    atomic_store(&m.store->failure, ENOMEM);
    return;
  }
  m.finds_page = finds_page(event, instructions);
  /* Only a site that has followed itself before is worth the copy that a loop keeps. */
  bool may_loop = event->kind == SIM_EVENT_TRANSFER && recorder->owed == 0 &&
                  m.site->next == m.site - recorder->sites;
  /* A Lua kernel's steps are not the chip's instructions, so only its calls take time. */
  uint64_t included = setup_instructions(&m, event);
  if (instructions > included && sim_class_of(kernel)->is_machine_code)
    recorder->owed += (double)(instructions - included);
  record(&m, event);
  if (may_loop) sim_begin_loop(&m, &event->transfer, instructions);
}

sim_step sim_profile_see(void *data, sim_kernel *kernel, const sim_event *event) {
  sim_profile *profile = data;
  sim_recorder *recorder = profile->recorders[kernel->core->index][kernel->kind];
  if (!recorder || recorder->spins || event->kind == SIM_EVENT_RESERVED) return SIM_OK;
  if (event->kind != SIM_EVENT_TRANSFER || !sim_repeat(recorder, kernel, &event->transfer))
    record_anew(recorder, &profile->store, kernel, event);
  recorder->steps = kernel->steps;
  return SIM_OK;
}
