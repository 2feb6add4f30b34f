/* The replay of a thread's transfers and barriers. */
#include "sim/observers/timing/replay.h"

void replay_begin_burst(const replay *r, replay_thread *thread) {
  const sim_action *action = &thread->action;
  bool reads = action->op == SIM_DO_READ, with_bank = action->flags & SIM_WITH_BANK;
  uint8_t noc = action->flags & SIM_ON_NOC_1;
  int kind = reads                            ? REPLAY_READS
             : action->op == SIM_DO_INCREMENT ? REPLAY_INCREMENTS
                                              : REPLAY_WRITES;
  replay_burst *burst = &thread->burst;
  *burst = (replay_burst){
      {(uint16_t)action->a, reads ? SIM_READ_HEADER : SIM_UNICAST, noc,
       .near = r->core_stops[thread->track.core], .bank = with_bank ? 0 : SIM_NO_BANK},
      .target = (uint8_t)action->b,
      .step = (uint8_t)(action->b >> SIM_STEP_SHIFT),
      .target_count = (uint8_t)(with_bank ? r->chip->arch->dram_banks : SIM_MAX_CORES),
      .most_queued = reads ? NOC_QUEUED_READS : NOC_QUEUED_WRITES,
      .left = 1 + action->b / SIM_REPEAT,
      .stops = with_bank ? r->bank_stops : r->core_stops,
      .flow = (uint8_t)(noc * REPLAY_PACKET_KINDS + kind)};
  thread->signals += !reads;
  if (action->op != SIM_DO_MULTICAST) return;
  burst->packet.kind = SIM_MULTICAST;
  burst->packet.high = r->core_stops[action->b >> 8];
  burst->packet.with_self = action->flags & SIM_WITH_SELF;
  burst->packet.has_reserved = thread->linked;
  burst->packet.is_linked = thread->linked = action->flags & SIM_LINKED;
}

/* A thread whose queue is full needs no turn to find that out: only a port can make room. */
bool replay_continue_burst(replay *r, replay_thread *thread) {
  replay_burst *burst = &thread->burst;
  for (const replay_flow *flow = &thread->flows[burst->flow];;) {
    if (flow->queued == burst->most_queued) thread->awaited_flow = flow;
    if (thread->awaited_flow || !replay_has_turn(r, thread)) return false;
    replay_issue(r, thread);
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
    if (flows[kind].unsent > 0) thread->awaited_flow = &flows[kind];
    if (thread->awaited_flow) return false;
    bool only_flushes = kind == REPLAY_WRITES && !(action->a & SIM_WRITES_LANDED);
    end = sim_later(end, only_flushes ? flows[kind].left : flows[kind].completed);
  }
  replay_wait_until(r, thread, end);
  return true;
}
