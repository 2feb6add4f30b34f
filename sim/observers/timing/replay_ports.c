/* The replay of packets: each waits in its port's queue, then for its channels, and then goes. A
   read goes twice: its header to the target's port for responses, and its data back from there. */
#include "sim/observers/timing/replay.h"

static inline replay_port *port_at(replay *r, sim_traffic traffic, uint32_t noc, uint32_t stop) {
  return &r->ports[(traffic * SIM_NOCS + noc) * SIM_STOPS + stop];
}

static inline uint32_t who_is(const replay *r, const replay_port *port) {
  return REPLAY_FIRST_PORT + (uint32_t)(port - r->ports);
}

static inline void add_granted(replay *r, replay_port *port) {
  port->claim.next = r->granted;
  r->granted = &port->claim;
}

/* Finds the way of the port's first packet. A multicast has channels of its own. */
SIM_INLINE void find_way(replay *r, replay_port *port) {
  const sim_packet *packet = &port->first.packet;
  bool responds = packet->kind == SIM_RESPONSE;
  port->way = sim_way_between(r->ways, packet->noc, responds ? packet->far : packet->near,
                              responds ? packet->near : packet->far);
  sim_claim_begin(&port->claim, r->channels, responds ? SIM_RESPONSES : SIM_REQUESTS, port->way);
  if (packet->kind == SIM_MULTICAST) port->claim.wanted = 0;
}

SIM_INLINE void start(replay *r, replay_port *port) {
  find_way(r, port);
  if (sim_claim_advance(&port->claim)) add_granted(r, port);
}

/* The caller fills in the rest, and starts the port if it is the only one. */
SIM_INLINE replay_job *add(replay *r, replay_port *port, double now) {
  replay_job *job = &port->first;
  if (port->count++ > 0) {
    job = r->free_job ? r->free_job : r->unused_jobs++;
    if (r->free_job) r->free_job = job->next;
    port->last->next = job;
  }
  job->since = now;
  return port->last = job;
}

/* Goes on to the port's next packet, once the first has left. */
SIM_INLINE void move_on(replay *r, replay_port *port) {
  sim_claim_release(&port->claim, &r->granted);
  if (port->held_up) add_granted(r, port->held_up);
  port->held_up = NULL;
  if (--port->count == 0) return;
  replay_job *next = port->first.next;
  port->first = *next;
  if (port->last == next) port->last = &port->first;
  next->next = r->free_job;
  r->free_job = next;
  start(r, port);
}

/* The thread may wait for room in its queue, or at a barrier for its packets to go. */
SIM_INLINE void tell_sender(replay *r, const replay_job *job, double now) {
  replay_thread *thread = job->thread;
  const replay_flow *flow = &thread->flows[job->flow];
  if (thread->awaited_flow != flow) return;
  if (thread->burst.left > 0 ? flow->queued == thread->burst.most_queued : flow->unsent > 0) return;
  replay_wait_until(r, thread, now);
  thread->awaited_flow = NULL;
  replay_wake(r, thread);
}

static inline bool has_room(const replay_port *target, const sim_packet *read) {
  if (read->bank != SIM_NO_BANK) return target->count < NOC_READS_AT_BANK;
  return target->count < NOC_READS_AT_CORE && target->count * read->bytes < NOC_PACKET_BYTES;
}

/* If the target has no room for a read's header, the header stays and blocks its way. */
static void deliver_header(replay *r, replay_port *port, double now) {
  const replay_job *header = &port->first;
  replay_port *target = port_at(r, SIM_RESPONSES, header->packet.noc, header->packet.far);
  if (!has_room(target, &header->packet)) {
    target->held_up = port;
    return;
  }
  header->thread->flows[header->flow].queued--;
  tell_sender(r, header, now);
  replay_job *response = add(r, target, now);
  *response = (replay_job){header->packet, header->flow, .since = now, header->thread};
  response->packet.kind = SIM_RESPONSE;
  if (target->count == 1) start(r, target);
  move_on(r, port);
}

/* The parked multicasts try again, in the order in which they came. */
static void unpark(replay *r) {
  while (r->parked_count > 0) add_granted(r, r->parked[--r->parked_count]);
}

static sim_journey multicast(replay *r, replay_port *port, double now) {
  const sim_packet *packet = &port->first.packet;
  if (packet->has_reserved && !packet->is_linked) unpark(r);
  return sim_network_multicast(r->network, r->chip, packet, now, &port->blocked);
}

/* Sends the port's first packet. Returns false if the port is free again at once, as it is when a
   short packet fits the routers' buffers. */
SIM_INLINE bool send(replay *r, replay_port *port, double now) {
  const replay_job *job = &port->first;
  const sim_packet *packet = &job->packet;
  if (packet->kind == SIM_MULTICAST) {
    r->last_multicast = now;
    if (sim_network_is_held(r->network, packet)) {
      r->parked[r->parked_count++] = port;
      return true;
    }
  }
  sim_journey journey = packet->kind == SIM_RESPONSE
                            ? sim_network_respond(r->network, packet, port->way, job->since, now)
                        : packet->kind == SIM_UNICAST
                            ? sim_network_write(r->network, packet, port->way, now)
                            : multicast(r, port, now);
  replay_flow *flow = &job->thread->flows[job->flow];
  flow->left = journey.left;
  flow->completed = sim_later(flow->completed, journey.completed);
  flow->queued -= packet->kind != SIM_RESPONSE;
  flow->unsent--;
  tell_sender(r, job, now);
  if (job->landing) replay_plan(r, r->landings[job->landing].time = journey.landed, job->landing);
  port->time = journey.left;
  if (journey.left > now) replay_plan(r, journey.left, who_is(r, port));
  return journey.left > now;
}

static void send_granted(replay *r, double now) {
  while (r->granted) {
    replay_port *port = (replay_port *)r->granted;
    r->granted = port->claim.next;
    port->blocked += now - sim_later(port->first.since, port->time);
    port->time = now;
    if (port->first.packet.kind == SIM_READ_HEADER) deliver_header(r, port, now);
    else if (!send(r, port, now)) move_on(r, port);
  }
}

void replay_issue(replay *r, replay_thread *thread) {
  const replay_burst *burst = &thread->burst;
  const sim_packet *packet = &burst->packet;
  uint8_t far = burst->stops[burst->target], kind = packet->kind;
  replay_port *port = port_at(r, SIM_REQUESTS, packet->noc, packet->near);
  /* Most headers meet nothing, and take no time. */
  if (kind == SIM_READ_HEADER && port->count == 0) {
    replay_port *target = port_at(r, SIM_RESPONSES, packet->noc, far);
    sim_claim claim;
    sim_claim_begin(&claim, r->channels, SIM_REQUESTS,
                    sim_way_between(r->ways, packet->noc, packet->near, far));
    if (has_room(target, packet) && !sim_obstacles(&claim)) {
      kind = SIM_RESPONSE;
      port = target;
    }
  }
  thread->flows[burst->flow].unsent++;
  thread->flows[burst->flow].queued += kind != SIM_RESPONSE;
  replay_job *job = add(r, port, thread->time);
  job->packet = *packet;
  job->packet.kind = kind;
  job->packet.far = far;
  if (packet->bank != SIM_NO_BANK) job->packet.bank = burst->target;
  job->flow = burst->flow;
  job->thread = thread;
  job->landing = thread->signal.bytes ? replay_new_landing(r, thread) : 0;
  if (port->count > 1) return;
  find_way(r, port);
  /* Nothing comes between, so a packet whose way is free takes its channels only to keep them. */
  bool is_sent = kind != SIM_READ_HEADER && !sim_obstacles(&port->claim);
  if (is_sent && !send(r, port, thread->time)) port->count = 0;
  else if (sim_claim_advance(&port->claim) && !is_sent) add_granted(r, port);
  if (r->granted) send_granted(r, thread->time);
}

bool replay_break_chains(replay *r) {
  if (r->parked_count == 0) return false;
  sim_network_end_chains(r->network);
  unpark(r);
  send_granted(r, r->last_multicast);
  return true;
}

void replay_serve_port(replay *r, uint32_t index) {
  replay_port *port = &r->ports[index];
  double now = port->time;
  move_on(r, port);
  send_granted(r, now);
  /* Mostly its next packet has taken its place. */
  if (port->time == now) sim_event_queue_cancel(&r->events, who_is(r, port));
}
