/* Turns a kernel's events into the actions of its processors. */
#include <errno.h>

#include "sim/compute/dst.h"
#include "sim/observers/timing/costs.h"
#include "sim/observers/timing/record.h"
#include "sim/tables/pipeline.h"

enum { SCALAR_BATCH_CYCLES = 256 };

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
  if (m->recorder->owed >= SCALAR_BATCH_CYCLES) work(m, SIM_MATH_THREAD, 0);
}

static void set_word(const moment *m, const sim_access_event *access, double cycles) {
  sim_note_starts(m, m->kernel->core->index, access->address, access->bytes);
  call(m, SIM_MATH_THREAD, cycles,
       (sim_action){SIM_DO_SET, (uint8_t)access->bytes, .a = access->address, .b = access->value});
}

static void await_semaphore(const moment *m, const sim_access_event *wait) {
  uint32_t span = wait->at_least ? UINT32_MAX - wait->value : 0;
  sim_record_await(m, wait->address, (sim_condition){0, UINT32_MAX, wait->value, span}, UINT32_MAX);
}

/* The library's loops move words where they can. */
static void copy(const moment *m, const sim_access_event *access, bool fills) {
  uint8_t byte = (uint8_t)access->value, *from = &byte;
  if (access->address < SIM_RAM_BASE && access->bytes > 0) {
    if (!fills && access->from < SIM_RAM_BASE) from = m->kernel->core->l1 + access->from;
    else if (!fills)
      (void)sim_class_of(m->kernel)->reach(m->kernel, access->from, access->bytes, &from);
    sim_note_written(m->site, access->address, access->bytes);
    sim_record_overwrite(m, access->address, access->bytes, from, fills);
  }
  double word = access->address < SIM_RAM_BASE ? SIM_L1_STORE_CYCLES : SIM_RAM_LOAD_CYCLES;
  bool is_aligned = (access->address | access->from) % sizeof(uint32_t) == 0;
  scalar_work(m, access->bytes * (is_aligned ? word / sizeof(uint32_t) : COST_COPIED_BYTE));
}

/* The pipeline has already priced a load instruction, but not the load that a primitive makes. */
static void load(const moment *m, const sim_access_event *access) {
  if (!sim_record_look(m, access))
    scalar_work(m, m->kernel->primitive ? SIM_L1_LOAD_CYCLES - 1 : 0);
}

static void store(const moment *m, const sim_access_event *access) {
  sim_call_site *site = m->site;
  site->stores = site->stores_after == m->recorder->calls ? site->stores + 1 : 1;
  site->stores_after = m->recorder->calls;
  double cycles = m->kernel->primitive ? SIM_L1_STORE_CYCLES : 0;
  bool fills = m->kernel->primitive && m->kernel->primitive->result.words > 0; /* as memset does */
  if (fills) {
    copy(m, access, true);
  } else if (site->stores <= SIM_SIGNALLING_STORES || sim_is_semaphore(access->address) ||
             (m->recorder->awaited_count > 0 &&
              sim_awaits_within(m->recorder, access->address, access->bytes))) {
    set_word(m, access, cycles);
  } else {
    sim_note_written(site, access->address, access->bytes);
    scalar_work(m, cycles);
  }
}

static void engine(const moment *m, const sim_engine_event *event) {
  if (event->op >= SIM_OP_PACK) {
    uint32_t bytes, runs = sim_runs_of(event->out, (uint32_t)sim_max(event->tiles, 1), &bytes);
    sim_note_written(m->site, event->out.address, (runs - 1) * event->out.pitch + bytes);
  }
  if (sim_compute_of(m->kernel)->in_tanto && m->kernel->primitive) sim_record_tanto(m, event);
  else sim_record_engine(m, event);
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
  case SIM_EVENT_RESERVED:
  case SIM_EVENT_RESERVE: pipe_call(m, SIM_DO_RESERVE, event); break;
  case SIM_EVENT_PUSH: pipe_call(m, SIM_DO_PUSH, event); break;
  case SIM_EVENT_WAIT: pipe_call(m, SIM_DO_WAIT, event); break;
  case SIM_EVENT_POP:
    sim_note_pop(m, event->cb.index);
    pipe_call(m, SIM_DO_POP, event);
    break;
  case SIM_EVENT_POLL: sim_record_poll(m, event); break;
  case SIM_EVENT_LOAD: load(m, &event->access); break;
  case SIM_EVENT_STORE: store(m, &event->access); break;
  case SIM_EVENT_COPY: copy(m, &event->access, false); break;
  case SIM_EVENT_SET:
    if (sim_is_semaphore(event->access.address)) sim_note_awaited(m, event->access.address);
    set_word(m, &event->access, COST_SEMAPHORE_CALL);
    break;
  case SIM_EVENT_MET: await_semaphore(m, &event->access); break;
  case SIM_EVENT_DST: lock_dst(m, event->dst); break;
  case SIM_EVENT_ENGINE: engine(m, &event->engine); break;
  case SIM_EVENT_RETURN: work(m, SIM_MATH_THREAD, 1); break;
  default: break;
  }
}

/* A Metal kernel works a page's address out itself, which shows as more than the usual set-up. */
static bool finds_page(const sim_event *event, uint64_t instructions) {
  if (event->kind != SIM_EVENT_TRANSFER) return false;
  const sim_far *far = &event->transfer.far;
  return far->paged || (far->kind == SIM_AT_DRAM && instructions > COST_SETUP);
}

static bool is_scalar(const sim_event *event) {
  return event->kind == SIM_EVENT_LOAD || event->kind == SIM_EVENT_STORE ||
         event->kind == SIM_EVENT_COPY || event->kind == SIM_EVENT_RETURN;
}

/* The cycles of scalar work that the event's own cost covers. */
static uint64_t setup_cycles(const moment *m, const sim_event *event) {
  /* A Lua kernel's steps are not the chip's instructions, and nor are those that describe SFPU
   * code. */
  if (!sim_class_of(m->kernel)->is_machine_code || m->kernel->sfpu_is_behind ||
      (event->kind == SIM_EVENT_ENGINE && event->engine.was_traced))
    return UINT64_MAX;
  if (!is_scalar(event)) return COST_SETUP + (m->finds_page ? (uint64_t)COST_FIND_PAGE : 0);
  if (!m->kernel->primitive) return 0;
  return COST_ACCESS_SETUP + (event->kind == SIM_EVENT_STORE ? SIM_L1_STORE_CYCLES : 0);
}

__attribute__((noinline)) static void record_anew(sim_recorder *recorder, sim_store *store,
                                                  sim_kernel *kernel, const sim_event *event) {
  sim_pace *pace = &kernel->pace;
  moment m = {recorder, store, kernel, .last_look = recorder->look, .has_idled = pace->idles};
  uint64_t cycles =
      pace->idles ? 0 : sim_cycles_of(kernel) - sim_max(recorder->cycles, pace->idled_until);
  if (recorder->last_load || recorder->look.kind) sim_end_looks(recorder, kernel, event);
  m.site = sim_next_site(recorder, kernel);
  recorder->loop.action = NULL;
  if (!m.site) {
    atomic_store(&m.store->failure, ENOMEM);
    return;
  }
  m.finds_page = finds_page(event, m.last_look.kind ? cycles : kernel->steps - recorder->steps);
  /* Only a site that has followed itself before is worth the copy that a loop keeps. */
  bool may_loop = event->kind == SIM_EVENT_TRANSFER && recorder->owed == 0 &&
                  m.site->next == m.site - recorder->sites;
  uint64_t included = setup_cycles(&m, event);
  if (included != UINT64_MAX) {
    double earlier = is_scalar(event) ? recorder->owed : 0; /* only a call's set-up reaches back */
    recorder->owed = sim_later(earlier, recorder->owed + (double)cycles - (double)included);
  }
  recorder->calls += !is_scalar(event);
  sim_note_changes(recorder, event);
  if (kernel->kind == TANTO_MATH) sim_record_inits(&m);
  record(&m, event);
  if (may_loop) sim_begin_loop(&m, &event->transfer, included, cycles);
  /* The wait that ends a pipe's poll is part of that look. */
  if (m.last_look.kind == SIM_AT_PIPE) recorder->look.kind = SIM_AT_PAGES;
  pace->idles = recorder->look.kind != SIM_AT_NOTHING;
  pace->looked_at = kernel->steps;
  pace->has_left = false;
  pace->jump_count = 0;
}

sim_step sim_profile_see(void *data, sim_kernel *kernel, const sim_event *event) {
  sim_profile *profile = data;
  sim_recorder *recorder = profile->recorders[kernel->core->index][kernel->kind];
  if (!recorder || recorder->obstacle) return SIM_OK;
  if (recorder->poll.has_effects && sim_is_idle_event(recorder, kernel, event)) return SIM_OK;
  if (event->kind == SIM_EVENT_RESERVED && recorder->look.kind != SIM_AT_PIPE) return SIM_OK;
  if (event->kind != SIM_EVENT_TRANSFER || !sim_repeat(recorder, kernel, &event->transfer))
    record_anew(recorder, &profile->store, kernel, event);
  if (event->kind == SIM_EVENT_TRANSFER && recorder->last_site)
    sim_note_target(recorder, &event->transfer);
  recorder->steps = kernel->steps;
  recorder->cycles = sim_cycles_of(kernel);
  return SIM_OK;
}
