/* The replay of transfers, barriers and semaphores. */
#include "timing/costs.h"
#include "timing/replay.h"

static replay_word *word_at(replay_core *core, uint32_t address) {
  for (uint32_t i = 0; i < core->word_count; i++)
    if (core->words[i].address == address) return &core->words[i];
  return NULL;
}

static bool is_met(replay_thread *thread, const sim_action *action) {
  const replay_word *word = word_at(thread->core, action->a);
  return word &&
         (action->flags & SIM_AT_LEAST ? word->value >= action->b : word->value == action->b);
}

bool replay_await(replay_thread *thread, const sim_action *action) {
  thread->awaits = !is_met(thread, action);
  return !thread->awaits;
}

void replay_store(replay *r, replay_core *core, replay_signal signal, double now) {
  replay_word *word = core ? word_at(core, signal.address) : NULL;
  if (!word) return;
  word->value = signal.value + (signal.adds ? word->value : 0);
  for (int kind = 0; kind < SIM_THREAD_KINDS; kind++) {
    replay_thread *thread = core->threads[kind];
    if (!thread || !thread->awaits || !is_met(thread, thread->action)) continue;
    replay_wait_until(r, thread, now);
    thread->awaits = false;
    thread->action = NULL;
    replay_wake(r, thread);
  }
}

/* 0 without memory. */
static uint32_t new_job(replay *r) {
  uint32_t job = r->free_job;
  if (job) {
    r->free_job = r->jobs[job].next;
    return job;
  }
  if (r->job_count + 1 >= r->job_capacity) {
    uint32_t capacity = 2 * r->job_capacity + 256;
    replay_job *jobs =
        capacity < REPLAY_FIRST_PORT ? realloc(r->jobs, capacity * sizeof *jobs) : NULL;
    r->out_of_memory |= !jobs;
    if (!jobs) return 0;
    r->jobs = jobs;
    r->job_capacity = capacity;
  }
  return ++r->job_count;
}

static void free_job(replay *r, uint32_t job) {
  r->jobs[job].next = r->free_job;
  r->free_job = job;
}

void replay_land(replay *r, uint32_t job) {
  const replay_job *landed = &r->jobs[job];
  uint32_t low = landed->targets & 0xFF, width = r->chip->arch->grid_width;
  uint32_t high = landed->packet.kind == SIM_MULTICAST ? landed->targets >> 8 & 0xFF : low;
  for (uint32_t core = low; core <= high; core++)
    if (core % width >= low % width && core % width <= high % width &&
        (landed->with_self || core != landed->thread->core->index))
      replay_store(r, r->cores[core], landed->signal, landed->lands_at);
  free_job(r, job);
}

static void send(replay *r, replay_port *port, uint32_t job, double now) {
  replay_job *sent = &r->jobs[job];
  replay_thread *thread = sent->thread;
  uint32_t noc = sent->packet.noc;
  sim_journey journey = sim_network_send(&r->timing->network, r->routes, &sent->packet, now);
  port->free_at = journey.left;
  double *completed = &thread->completed[noc][sent->kind];
  if (journey.completed > *completed) *completed = journey.completed;
  if (sent->kind == REPLAY_WRITES) thread->writes_left[noc] = journey.left;
  thread->unsent[noc][sent->kind]--;
  bool goes_on = thread->in_noc_wait &&
                 (thread->action->op != SIM_DO_BARRIER || thread->unsent[noc][sent->kind] == 0);
  if (goes_on) {
    thread->in_noc_wait = false;
    thread->noc_moved_at = now;
    replay_wake(r, thread);
  }
  sent->lands_at = journey.landed;
  if (sent->signal.address) replay_plan(r, journey.landed, job);
  else free_job(r, job);
}

void replay_serve_port(replay *r, uint32_t index) {
  replay_port *port = &r->ports[index];
  uint32_t job = port->first;
  port->first = r->jobs[job].next;
  send(r, port, job, port->free_at);
  if (port->first) replay_plan(r, port->free_at, REPLAY_FIRST_PORT + index);
}

static sim_packet packet_of(const replay *r, replay_thread *thread, const sim_action *action) {
  uint32_t far = action->b & 0xFF;
  bool with_bank = action->flags & SIM_WITH_BANK;
  sim_stop near = thread->core->stop;
  sim_stop there = with_bank ? sim_stop_at(r->chip->arch->bank_xy[far]) : r->stops[far];
  sim_packet packet = {SIM_UNICAST,
                       action->a,
                       near,
                       there,
                       .noc = action->flags & SIM_ON_NOC_1,
                       .bank = with_bank ? (uint8_t)far : SIM_NO_BANK};
  if (action->op == SIM_DO_READ) {
    packet.kind = SIM_RESPONSE;
    packet.from = there;
    packet.to = near;
  } else if (action->op == SIM_DO_MULTICAST) {
    packet.kind = SIM_MULTICAST;
    packet.high = r->stops[action->b >> 8 & 0xFF];
    packet.receivers = (uint8_t)(action->b >> 16);
    packet.has_reserved = thread->linked;
    thread->linked = action->flags & SIM_LINKED;
  }
  return packet;
}

bool replay_transfer(replay *r, replay_thread *thread, const sim_action *action) {
  uint32_t kind = action->op == SIM_DO_READ        ? REPLAY_READS
                  : action->op == SIM_DO_INCREMENT ? REPLAY_INCREMENTS
                                                   : REPLAY_WRITES;
  uint32_t *unsent = &thread->unsent[action->flags & SIM_ON_NOC_1][kind];
  thread->in_noc_wait = *unsent == (kind == REPLAY_READS ? NOC_QUEUED_READS : NOC_QUEUED_WRITES);
  uint32_t job = thread->in_noc_wait ? 0 : new_job(r);
  if (!job) return false;
  ++*unsent;
  sim_packet packet = packet_of(r, thread, action);
  bool with_self = action->op != SIM_DO_MULTICAST || action->flags & SIM_WITH_SELF;
  r->jobs[job] = (replay_job){packet, thread->signal, thread, kind, action->b, with_self};
  thread->signal.address = 0;

  uint32_t index = packet.noc * SIM_STOPS + sim_stop_index(packet.from);
  replay_port *port = &r->ports[index];
  if (port->first) {
    port->last = r->jobs[port->last].next = job;
  } else if (port->free_at <= thread->time) {
    send(r, port, job, thread->time);
  } else {
    port->first = port->last = job;
    replay_plan(r, port->free_at, REPLAY_FIRST_PORT + index);
  }
  return true;
}

bool replay_barrier(replay *r, replay_thread *thread, const sim_action *action) {
  static const unsigned covered_by[] = {SIM_READS_LANDED, SIM_WRITES_SENT, SIM_INCREMENTS_LANDED};
  uint32_t noc = action->flags & SIM_ON_NOC_1;
  for (int kind = 0; kind < REPLAY_PACKET_KINDS; kind++)
    thread->in_noc_wait |= action->a & covered_by[kind] && thread->unsent[noc][kind] > 0;
  if (thread->in_noc_wait) return false;
  for (int kind = 0; kind < REPLAY_PACKET_KINDS; kind++) {
    if (!(action->a & covered_by[kind])) continue;
    bool only_flushes = kind == REPLAY_WRITES && !(action->a & SIM_WRITES_LANDED);
    replay_wait_until(r, thread,
                      only_flushes ? thread->writes_left[noc] : thread->completed[noc][kind]);
  }
  return true;
}
