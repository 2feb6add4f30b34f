#include "sim/observers/check/transfers.h"

#include "sim/observers/check/happens_before.h"
#include "sim/observers/check/race.h"
#include "sim/observers/check/semaphores.h"
#include "sim/observers/check/undefined.h"

static bool share_memory(check_bytes a, check_bytes b) {
  return !a.buffer && !b.buffer && a.core == b.core;
}

/* A transfer down over its own source reads each byte before it overwrites it. Its write then
   stands for both accesses to those bytes. */
static sim_step touch_source(checker *c, const check_access *source, check_bytes from,
                             const check_bytes *to) {
  uint64_t shared = to && share_memory(from, *to) && from.start != to->start
                        ? from.count - sim_min(from.count, sim_max(from.start, to->start) -
                                                               sim_min(from.start, to->start))
                        : 0;
  if (shared > 0 && to->start > from.start) {
    sim_kernel *kernel = c->actors[source->key.actor].kernel;
    SIM_TRY(
        sim_find(kernel, TANTO_RACE,
                 "at %s, this transfer overwrites its own source before it has read it: copy "
                 "upwards in pieces of %u bytes at most, the last first, with a barrier after each",
                 check_name_of(c, kernel, *to).text, from.count - (uint32_t)shared));
  } else {
    from.start += shared;
  }
  from.count -= (uint32_t)shared;
  return check_touch(c, source, from, false);
}

static check_access access_for(const check_actor *actor, check_way way, const sim_transfer *near) {
  check_access access = check_access_by(actor, way);
  access.key.noc = near->noc;
  access.key.manner = near->manner;
  return access;
}

static sim_step see_read(checker *c, check_actor *actor, const sim_transfer *near,
                         check_bytes from) {
  check_access source = access_for(actor, CHECK_READ_SOURCE, near);
  check_access target = access_for(actor, CHECK_READ_TARGET, near);
  check_bytes to = check_own_l1(actor, near->address, near->bytes);
  bool signalled = false;
  check_start(c, actor, &source);
  check_note_read(c, actor, from, near->address);
  check_undefined_move(c, actor, to, &from);
  SIM_TRY(touch_source(c, &source, from, &to));
  if (share_memory(from, to) && from.start == to.start) return SIM_OK;
  SIM_TRY(check_write_l1(c, &target, to, NULL, &signalled));
  if (signalled) check_tick(actor);
  return SIM_OK;
}

static sim_step land(checker *c, const check_access *target, check_bytes to,
                     const struct sim_transfer_event *transfer, bool *signalled) {
  const check_actor *actor = &c->actors[target->key.actor];
  const sim_transfer *near = &transfer->near;
  check_bytes from = check_own_l1(actor, near->address, near->bytes);
  const uint8_t *values =
      near->immediate ? (const uint8_t *)&transfer->value : actor->kernel->core->l1 + near->address;
  if (!near->immediate && share_memory(to, from) && to.start == from.start) return SIM_OK;
  if (target->key.way != CHECK_INCREMENT)
    check_undefined_move(c, actor, to, near->immediate ? NULL : &from);
  if (to.buffer) return check_touch(c, target, to, false);
  return check_write_l1(c, target, to, values, signalled);
}

static sim_step see_write(checker *c, check_actor *actor, const sim_event *event, check_bytes to) {
  const sim_transfer *near = &event->transfer.near;
  const sim_far *far = &event->transfer.far;
  bool adds = event->kind == SIM_EVENT_INCREMENT, signalled = false;
  check_access target = access_for(actor, adds ? CHECK_INCREMENT : CHECK_WRITE_TARGET, near);
  target.key.multicast = far->kind == SIM_AT_CORES;
  target.key.route = far->kind == SIM_AT_CORE   ? (uint8_t)far->core
                     : far->kind == SIM_AT_DRAM ? CHECK_TO_DRAM
                                                : CHECK_TO_MANY;
  /* An inline write has left when its call returns, and nothing more is known of a posted one. */
  if (!near->immediate || !near->manner.posted) check_start(c, actor, &target);
  if (adds) check_use_as_semaphore(c, far->core, far->address);
  if (!near->immediate) {
    check_access source = target;
    source.key.way = CHECK_WRITE_SOURCE;
    SIM_TRY(touch_source(c, &source, check_own_l1(actor, near->address, near->bytes),
                         far->kind == SIM_AT_CORE ? &to : NULL));
  }
  if (far->kind == SIM_AT_CORES) {
    SIM_EACH_CORE(core, far->targets) {
      to.core = target.key.route = (uint8_t)core;
      SIM_TRY(land(c, &target, to, &event->transfer, &signalled));
    }
  } else {
    SIM_TRY(land(c, &target, to, &event->transfer, &signalled));
  }
  /* A write this small may later be polled, and must not order the steps that follow it. */
  if (signalled || (!to.buffer && near->bytes <= SIM_L1_ALIGN)) check_tick(actor);
  return SIM_OK;
}

sim_step check_transfer(checker *c, check_actor *actor, const sim_event *event) {
  const sim_transfer *near = &event->transfer.near;
  const sim_far *far = &event->transfer.far;
  check_bytes bytes = {far->buffer, far->core, far->buffer ? far->offset : far->address,
                       near->bytes};
  return near->direction == SIM_READ ? see_read(c, actor, near, bytes)
                                     : see_write(c, actor, event, bytes);
}
