/* The replay of transfers and barriers. */
#include "sim/observers/timing/replay.h"

SIM_INLINE void send(replay *r, replay_port *port, double now) {
  const replay_job *job = &port->first;
  sim_journey journey = sim_network_send(r->network, &job->packet, now);
  replay_flow *flow = &job->thread->flows[job->flow];
  port->free_at = flow->left = journey.left;
  flow->completed = sim_later(flow->completed, journey.completed);
  flow->unsent--;
  if (job->landing) replay_plan(r, r->landings[job->landing].time = journey.landed, job->landing);
}

/* The thread waits for room in its queue, or at a barrier for the queue to empty. */
SIM_INLINE void wake_sender(replay *r, replay_thread *thread, const replay_job *job, double now) {
  bool needs_room = thread->burst.left > 0;
  if (!needs_room && thread->flows[job->flow].unsent > 1) return;
  if (needs_room &&
      sim_appointment_of(thread->time, thread->who) < sim_event_queue_first(&r->events))
    replay_wait_until(r, thread, now);
  thread->in_noc_wait = false;
  replay_wake(r, thread);
}

void replay_serve_port(replay *r, uint32_t index) {
  replay_port *port = &r->ports[index];
  replay_job *job = &port->first, *next = job->next;
  __builtin_prefetch(next);
  replay_prefetch(job->thread);
  if (job->thread->in_noc_wait) wake_sender(r, job->thread, job, port->free_at);
  send(r, port, port->free_at);
  uint32_t who = REPLAY_FIRST_PORT + index;
  sim_event_queue_set(&r->events, who, next ? sim_appointment_of(port->free_at, who) : SIM_NEVER);
  if (!next) {
    port->last = NULL;
    return;
  }
  *job = *next;
  if (port->last == next) port->last = job;
  next->next = r->free_job;
  r->free_job = next;
}

void replay_begin_burst(const replay *r, replay_thread *thread) {
  const sim_action *action = &thread->action;
  bool reads = action->op == SIM_DO_READ, with_bank = action->flags & SIM_WITH_BANK;
  uint8_t noc = action->flags & SIM_ON_NOC_1;
  int kind = reads                            ? REPLAY_READS
             : action->op == SIM_DO_INCREMENT ? REPLAY_INCREMENTS
                                              : REPLAY_WRITES;
  replay_burst *burst = &thread->burst;
  *burst = (replay_burst){
      {(uint16_t)action->a, reads ? SIM_RESPONSE : SIM_UNICAST, noc,
       .near = r->core_stops[thread->track.core], .bank = with_bank ? 0 : SIM_NO_BANK},
      .target = (uint8_t)action->b,
      .step = (uint8_t)(action->b >> SIM_STEP_SHIFT),
      .target_count = (uint8_t)(with_bank ? r->chip->arch->dram_banks : SIM_MAX_CORES),
      .most_unsent = reads ? NOC_QUEUED_READS : NOC_QUEUED_WRITES,
      .left = 1 + action->b / SIM_REPEAT,
      .stops = with_bank ? r->bank_stops : r->core_stops,
      .flow = (uint8_t)(noc * REPLAY_PACKET_KINDS + kind)};
  if (action->op != SIM_DO_MULTICAST) return;
  burst->left = 1;
  burst->packet.kind = SIM_MULTICAST;
  burst->packet.high = r->core_stops[action->b >> 8 & 0xFF];
  burst->packet.receivers = (uint8_t)(action->b >> 16);
  burst->packet.has_reserved = thread->linked;
  thread->linked = action->flags & SIM_LINKED;
}

static inline replay_job *new_job(replay *r) {
  replay_job *job = r->free_job;
  if (!job) return r->unused_jobs++;
  r->free_job = job->next;
  return job;
}

SIM_INLINE void issue(replay *r, replay_thread *thread) {
  const replay_burst *burst = &thread->burst;
  uint8_t far = burst->stops[burst->target];
  uint32_t index = burst->packet.noc * SIM_STOPS +
                   (burst->packet.kind == SIM_RESPONSE ? far : burst->packet.near);
  replay_port *port = &r->ports[index];
  replay_job *before = port->last, *job = before ? new_job(r) : &port->first;
  job->packet = burst->packet;
  job->packet.far = far;
  if (job->packet.bank != SIM_NO_BANK) job->packet.bank = burst->target;
  job->landing = thread->signal.address ? replay_new_landing(r, thread) : 0;
  job->flow = burst->flow;
  job->thread = thread;
  job->next = NULL;
  thread->flows[burst->flow].unsent++;
  if (before) {
    port->last = before->next = job;
  } else if (port->free_at <= thread->time) {
    send(r, port, thread->time);
  } else {
    port->last = job;
    replay_plan(r, port->free_at, REPLAY_FIRST_PORT + index);
  }
}

/* A thread whose queue is full needs no turn to find that out: only a port can make room. */
bool replay_continue_burst(replay *r, replay_thread *thread) {
  replay_burst *burst = &thread->burst;
  for (;;) {
    thread->in_noc_wait = thread->flows[burst->flow].unsent == burst->most_unsent;
    if (thread->in_noc_wait || !replay_has_turn(r, thread)) return false;
    issue(r, thread);
    if (--burst->left == 0) break;
    uint32_t next = burst->target + burst->step;
    burst->target = (uint8_t)(next >= burst->target_count ? next - burst->target_count : next);
    replay_work(r, thread, thread->action.cycles);
  }
  thread->action.op = SIM_DO_WORK; /* nothing is left of it */
  return true;
}

bool replay_barrier(replay *r, replay_thread *thread, const sim_action *action) {
  static const unsigned covered_by[] = {SIM_READS_LANDED, SIM_ALL_SENT | SIM_WRITES_LANDED,
                                        SIM_INCREMENTS_LANDED};
  const replay_flow *flows = &thread->flows[action->flags & SIM_ON_NOC_1 ? REPLAY_PACKET_KINDS : 0];
  double end = 0;
#pragma GCC unroll 4
  for (int kind = 0; kind < REPLAY_PACKET_KINDS; kind++) {
    if (!(action->a & covered_by[kind])) continue;
    thread->in_noc_wait = flows[kind].unsent > 0;
    if (thread->in_noc_wait) return false;
    bool only_flushes = kind == REPLAY_WRITES && !(action->a & SIM_WRITES_LANDED);
    end = sim_later(end, only_flushes ? flows[kind].left : flows[kind].completed);
  }
  replay_wait_until(r, thread, end);
  return true;
}
