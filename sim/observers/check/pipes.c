#include "sim/observers/check/pipes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/chip/fault.h"
#include "sim/observers/check/happens_before.h"

/* One end's pushes or pops that someone may yet wait for, oldest first. */
typedef struct moves {
  int64_t total; /* pages */
  struct move {
    int64_t total;
    check_clock clock;
  } * items;
  uint32_t first, end, capacity;
} moves;

typedef struct check_pipe {
  moves pushes, pops;
  int64_t unpacker_waits;
} check_pipe;

static bool make_room(moves *list) {
  if (list->end < list->capacity) return true;
  if (list->first > list->capacity / 2) {
    list->end -= list->first;
    memmove(list->items, list->items + list->first, list->end * sizeof *list->items);
    list->first = 0;
    return true;
  }
  uint32_t capacity = 2 * list->capacity + 8;
  struct move *items = realloc(list->items, capacity * sizeof *items);
  if (!items) return false;
  list->items = items;
  list->capacity = capacity;
  return true;
}

/* No one will wait for a total of `stale` or less again. */
static void release(checker *c, check_actor *actor, moves *list, uint32_t pages, int64_t stale) {
  list->total += pages;
  if (!make_room(list)) {
    c->out_of_memory = true;
    return;
  }
  struct move *move = &list->items[list->end];
  *move = (struct move){list->total, check_clock_copy(&actor->clock)};
  if (list->end > list->first)
    c->out_of_memory |= !check_clock_join(&move->clock, &move[-1].clock, c->actor_count);
  while (list->first < list->end && list->items[list->first].total <= stale)
    check_clock_drop(&list->items[list->first++].clock);
  list->end++;
  check_tick(actor);
}

static void acquire(checker *c, check_actor *actor, const moves *list, int64_t total) {
  uint32_t low = list->first, high = list->end;
  while (low < high) {
    uint32_t middle = (low + high) / 2;
    if (list->items[middle].total < total) low = middle + 1;
    else high = middle;
  }
  if (total > 0 && low < list->end) check_learn(c, actor, &list->items[low].clock);
}

void check_pipe_event(checker *c, check_actor *actor, const sim_event *event) {
  check_core *core = &c->cores[actor->clock.core];
  if (!core->pipes) core->pipes = check_got(c, calloc(SIM_MAX_CBS, sizeof *core->pipes));
  uint32_t pages = event->cb.pages;
  if (!core->pipes || pages == 0) return;
  check_pipe *pipe = &core->pipes[event->cb.index];
  int64_t lap_ago = pipe->pushes.total - actor->kernel->core->cbs[event->cb.index].config->pages;
  pipe->unpacker_waits += event->kind == SIM_EVENT_WAIT && actor->kernel->kind == TANTO_MATH;
  switch (event->kind) {
  case SIM_EVENT_RESERVED: acquire(c, actor, &pipe->pops, lap_ago + pages); break;
  case SIM_EVENT_PUSH: release(c, actor, &pipe->pushes, pages, pipe->pops.total); break;
  case SIM_EVENT_WAIT: acquire(c, actor, &pipe->pushes, pipe->pops.total + pages); break;
  default: release(c, actor, &pipe->pops, pages, lap_ago); break;
  }
}

/* A pipe with room for all that is pushed turns a missing pop into a wrong result, not a deadlock.
   A constant that is never popped differs: no further frame is pushed for each wait. */
sim_step check_pipes_moved_on(const check_core *core, sim_kernel *math) {
  for (uint32_t index = 0; core->pipes && index < SIM_MAX_CBS; index++) {
    const check_pipe *pipe = &core->pipes[index];
    if (pipe->pops.total > 0 || pipe->unpacker_waits < 2) continue;
    const sim_cb_port *port = &math->ports.of[index];
    uint32_t frame_bytes = port->front.held * math->core->cbs[index].config->page_bytes;
    if (port->unpacked == 0 || port->unpacked > frame_bytes ||
        pipe->pushes.total < pipe->unpacker_waits * port->front.held)
      continue;
    SIM_TRY(sim_report_at(
        math, port->front.held_at, SIM_FINDING, TANTO_PIPE_PROTOCOL,
        "the kernel waited %" PRId64 " times for the first frame of %s, and never "
        "used the frames that were pushed after it: pop each frame after its last use",
        pipe->unpacker_waits, sim_cb_label(math, index).text));
  }
  return SIM_OK;
}

static void destroy_moves(moves *list) {
  for (uint32_t i = list->first; i < list->end; i++) check_clock_drop(&list->items[i].clock);
  free(list->items);
}

void check_pipes_destroy(check_core *core) {
  for (uint32_t i = 0; core->pipes && i < SIM_MAX_CBS; i++) {
    destroy_moves(&core->pipes[i].pushes);
    destroy_moves(&core->pipes[i].pops);
  }
  free(core->pipes);
}
