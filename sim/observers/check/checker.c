#include "sim/observers/check/checker.h"

#include <stdlib.h>

#include "sim/chip/region.h"
#include "sim/observers/check/exit.h"
#include "sim/observers/check/happens_before.h"
#include "sim/observers/check/pipe_protocol.h"
#include "sim/observers/check/pipes.h"
#include "sim/observers/check/race.h"
#include "sim/observers/check/semaphores.h"
#include "sim/observers/check/tiles.h"
#include "sim/observers/check/transfers.h"
#include "sim/observers/check/undefined.h"

/* The interpreter knows only L1's bounds: raw pointers are checked against allocations here. */
static sim_step see_load(checker *c, check_actor *actor, uint32_t address, uint32_t bytes) {
  if (address >= SIM_RAM_BASE || bytes == 0) return SIM_OK;
  sim_kernel *kernel = actor->kernel;
  if (!kernel->primitive)
    SIM_TRY(sim_check_region(kernel, kernel->core->index, address, bytes, false));
  return check_load_l1(c, actor, check_own_l1(actor, address, bytes));
}

static sim_step see_store(checker *c, check_actor *actor, const sim_event *event) {
  const sim_access_event *store = &event->access;
  if (store->address >= SIM_RAM_BASE || store->bytes == 0) return SIM_OK;
  sim_kernel *kernel = actor->kernel;
  if (!kernel->primitive)
    SIM_TRY(sim_check_region(kernel, kernel->core->index, store->address, store->bytes, true));
  /* A math kernel's store may be its packer's, so it follows the packer's reserves too. */
  if (kernel->kind == TANTO_MATH) check_learn(c, actor, &actor[1].clock);
  if (event->kind == SIM_EVENT_SET) check_use_as_semaphore(c, actor->clock.core, store->address);
  check_access access = check_access_by(actor, CHECK_STORE);
  bool is_word = event->kind != SIM_EVENT_COPY && store->bytes == sizeof store->value;
  bool signalled = false;
  SIM_TRY(check_write_l1(c, &access, check_own_l1(actor, store->address, store->bytes),
                         is_word ? (const uint8_t *)&store->value : NULL, &signalled));
  if (signalled) check_tick(actor);
  return SIM_OK;
}

static sim_step see_access(checker *c, check_actor *actor, const sim_event *event) {
  const sim_access_event *access = &event->access;
  if (event->kind == SIM_EVENT_MET) SIM_TRY(check_wait_met(c, actor, access));
  else if (event->kind == SIM_EVENT_LOAD)
    SIM_TRY(see_load(c, actor, access->address, access->bytes));
  else if (event->kind == SIM_EVENT_COPY) SIM_TRY(see_load(c, actor, access->from, access->bytes));
  if (event->kind != SIM_EVENT_MET && event->kind != SIM_EVENT_LOAD)
    SIM_TRY(see_store(c, actor, event));
  return check_undefined_access(c, actor, event);
}

/* The thread that fills pipes. In a math kernel that is the packer, which DST orders after the
   unpacker. The unpacker is ordered after the packer only by a wait on a pipe. */
static check_actor *producer_of(checker *c, check_actor *actor) {
  if (actor->kernel->kind != TANTO_MATH) return actor;
  check_actor *packer = actor + 1;
  check_learn(c, packer, &actor->clock);
  return packer;
}

static sim_step see_engine(checker *c, check_actor *unpacker, const sim_engine_event *step) {
  if (step->op < SIM_OP_PACK) return check_engine_step(c, unpacker, NULL, step);
  SIM_TRY(check_engine_step(c, unpacker, producer_of(c, unpacker), step));
  check_tick(unpacker);
  return SIM_OK;
}

static sim_step dispatch(checker *c, check_actor *actor, const sim_event *event) {
  switch (event->kind) {
  case SIM_EVENT_TRANSFER:
  case SIM_EVENT_INCREMENT: return check_transfer(c, actor, event);
  case SIM_EVENT_BARRIER: check_barrier(c, actor, event->barrier); break;
  case SIM_EVENT_RESERVED:
  case SIM_EVENT_PUSH:
    check_pipe_event(c, producer_of(c, actor), event);
    check_tick(actor);
    break;
  case SIM_EVENT_WAIT:
  case SIM_EVENT_POP: check_pipe_event(c, actor, event); break;
  case SIM_EVENT_ENGINE: return see_engine(c, actor, &event->engine);
  case SIM_EVENT_MAIL_SENT:
    c->out_of_memory |=
        !check_clock_join(&c->cores[actor->clock.core].mailed, &actor->clock, c->actor_count);
    check_tick(actor);
    break;
  case SIM_EVENT_MAIL_TAKEN: check_learn(c, actor, &c->cores[actor->clock.core].mailed); break;
  case SIM_EVENT_DST:
  case SIM_EVENT_RESERVE:
  case SIM_EVENT_POLL:
  case SIM_EVENT_RETURN: break;
  default: return see_access(c, actor, event);
  }
  return SIM_OK;
}

static sim_step see(void *data, sim_kernel *kernel, const sim_event *event) {
  checker *c = data;
  check_actor *actor = &c->actors[kernel->core->index * CHECK_THREADS + kernel->kind];
  if (check_now(actor) > INT32_MAX)
    return sim_fail(kernel, TANTO_STEP_LIMIT,
                    "the race checker can follow 2^31 barriers, pushes and signals of one kernel: "
                    "check a smaller launch");
  if (sim_checks(kernel, SIM_PEDANTIC)) check_pipe_protocol(kernel, event);
  actor->looks.last[++actor->looks.events % CHECK_LOOKS].address = 0;
  SIM_TRY(check_undefined_settle(actor, event));
  SIM_TRY(dispatch(c, actor, event));
  if (!c->out_of_memory) return SIM_OK;
  return sim_fail(kernel, TANTO_OUT_OF_MEMORY, "no host memory for the race checker");
}

static void prepare(checker *c) {
  sim_chip *chip = c->chip;
  c->actors = check_got(c, calloc(c->actor_count, sizeof *c->actors));
  c->cores = check_got(c, calloc(sim_core_count(chip->arch), sizeof *c->cores));
  if (c->out_of_memory) return;
  for (uint32_t id = 0; id < c->actor_count; id++) {
    check_actor *actor = &c->actors[id];
    actor->id = (uint16_t)id;
    actor->clock.core = c->cores[id / CHECK_THREADS].mailed.core = id / CHECK_THREADS;
    actor->kernel =
        &chip->cores[actor->clock.core].kernels[sim_min(id % CHECK_THREADS, TANTO_MATH)];
    check_tick(actor);
  }
  for (size_t i = 0; i < chip->launch->semaphore_count; i++) {
    const sim_semaphore_config *semaphore = &chip->launch->semaphores[i];
    SIM_EACH_CORE(core, &semaphore->cores) {
      check_use_as_semaphore(c, core, sim_semaphore_address(semaphore->index));
    }
  }
  check_undefined_begin(c);
}

static void destroy(checker *c) {
  check_undefined_end(c);
  for (uint32_t id = 0; c->actors && id < c->actor_count; id++)
    check_actor_destroy(c, &c->actors[id]);
  for (uint32_t i = 0; c->cores && i < sim_core_count(c->chip->arch); i++) {
    check_shadow_destroy(&c->cores[i].l1);
    check_signals_destroy(&c->cores[i]);
    check_pipes_destroy(&c->cores[i]);
    check_clock_drop(&c->cores[i].mailed);
  }
  while (c->drams) {
    check_dram *dram = c->drams;
    c->drams = dram->next;
    check_shadow_destroy(&dram->shadow);
    free(dram);
  }
  free(c->actors);
  free(c->cores);
  free(c);
}

/* Makes the checks that are possible only when the launch has ended. */
static tanto_status conclude(checker *c, tanto_status status) {
  for (uint32_t id = 0; id < c->actor_count; id++) {
    check_actor *actor = &c->actors[id];
    const sim_kernel *kernel = actor->kernel;
    if (kernel->kind == TANTO_MATH) continue;
    bool awaits_signal =
        status == TANTO_DEADLOCK && kernel->state == SIM_LIVE && sim_is_for_word(kernel->wait);
    if ((status == TANTO_OK && check_exit(c, actor) != SIM_OK) ||
        (awaits_signal && check_wait_stuck(c, actor) != SIM_OK))
      return c->chip->launch->error->code;
  }
  for (uint32_t i = 0; status == TANTO_OK && i < sim_core_count(c->chip->arch); i++)
    if (check_pipes_moved_on(&c->cores[i], &c->chip->cores[i].kernels[TANTO_MATH]) != SIM_OK)
      return c->chip->launch->error->code;
  return status;
}

static void *begin(sim_chip *chip, void *data) {
  (void)data;
  checker *c = malloc(sizeof *c);
  if (!c) return NULL;
  *c = (checker){chip, sim_core_count(chip->arch) * CHECK_THREADS};
  prepare(c);
  if (!c->out_of_memory) return c;
  destroy(c);
  return NULL;
}

static tanto_status end(sim_chip *chip, void *state, tanto_status status) {
  (void)chip;
  status = conclude(state, status);
  destroy(state);
  return status;
}

/* It keeps one view of the whole chip, and so needs the launch on one thread. */
const sim_observer sim_checker = {begin, see, end, .thread_safe = false};
