#include "sim/chip/cb.h"

#include "sim/chip/fault.h"

void sim_cb_load(sim_chip *chip, const sim_launch *launch) {
  for (uint32_t i = 0; i < sim_core_count(chip->arch); i++) {
    sim_core *core = &chip->cores[i];
    for (; core->cb_set; core->cb_set &= core->cb_set - 1)
      core->cbs[__builtin_ctzll(core->cb_set)].config = NULL;
  }
  for (size_t i = 0; i < launch->cb_count; i++) {
    const sim_cb_config *config = &launch->cbs[i];
    SIM_EACH_CORE(index, &config->cores) {
      sim_core *core = &chip->cores[index];
      core->cbs[config->index] = (sim_cb){config};
      core->cb_set |= UINT64_C(1) << config->index;
      for (int kind = 0; kind < SIM_KERNEL_KINDS; kind++)
        core->kernels[kind].ports.of[config->index] =
            (sim_cb_port){.frame_pages = config->frame_pages};
    }
  }
}

sim_step sim_cb_report_missing(sim_kernel *kernel, uint32_t index) {
  return sim_fail(kernel, TANTO_OUT_OF_BOUNDS,
                  "%s does not exist on this core: make the pipe on a grid that has the core",
                  sim_cb_label(kernel, index).text);
}

/* The chip's counters have 16 bits. */
enum { MOST_EXCESS = UINT16_MAX };

typedef enum step_kind { AWAITS, MOVES } step_kind;

/* The chip wraps a pointer only at the buffer's very end, and no access wraps midway. A Metal call
   that only waits just counts pages, wherever they lie. */
__attribute__((cold)) static sim_step check_crossing(sim_kernel *kernel, uint32_t index,
                                                     sim_cb_end *end, uint32_t pages,
                                                     step_kind kind) {
  const sim_cb *cb = &kernel->core->cbs[index];
  uint32_t size = cb->config->pages;
  const char *unit = sim_cb_unit(cb);
  if (pages > size)
    SIM_TRY(
        sim_report(kernel, kind == AWAITS || pages > MOST_EXCESS ? SIM_FAILURE : SIM_FINDING,
                   TANTO_PIPE_PROTOCOL,
                   "%u %ss can never fit %s, which holds %u: enlarge it, or take fewer at a time",
                   pages, unit, sim_cb_label(kernel, index).text, size));
  else if (!end->moved && (kind == MOVES || kernel->primitive->api == SIM_FOR_TANTO))
    SIM_TRY(
        sim_find(kernel, TANTO_PIPE_PROTOCOL,
                 "%u %ss from %s %u cross the end of %s, which holds %u: the counts of each lap "
                 "must add up to its size",
                 pages, unit, unit, end->page, sim_cb_label(kernel, index).text, size));
  end->moved |= kind == MOVES;
  return SIM_OK;
}

SIM_INLINE sim_step check_fits(sim_kernel *kernel, uint32_t index, sim_cb_end *end, uint32_t pages,
                               step_kind kind) {
  if (pages <= kernel->core->cbs[index].config->pages - end->page) return SIM_OK;
  return check_crossing(kernel, index, end, pages, kind);
}

static void hold(const sim_kernel *kernel, sim_cb_end *end, uint32_t pages) {
  end->held = (uint32_t)sim_max(end->held, pages);
  end->held_at = kernel->site;
  end->used = true;
}

void sim_cb_move(const sim_cb *cb, sim_cb_end *end, uint32_t address) {
  const sim_cb_config *config = cb->config;
  uint32_t offset = address - config->address;
  end->offset = (uint32_t)sim_min(offset, (uint64_t)config->pages * config->page_bytes);
  end->page = (uint32_t)sim_divide_up(end->offset, config->page_bytes);
  end->stray = offset - end->offset;
  end->moved = true;
}

/* A math kernel wraps a pointer that has passed the end. The others wrap one only exactly there. */
__attribute__((cold)) static void advance_moved(const sim_kernel *kernel, const sim_cb *cb,
                                                sim_cb_end *end, uint32_t pages) {
  uint32_t address = sim_cb_pointer(cb, end) + pages * cb->config->page_bytes;
  uint32_t limit = sim_cb_end_address(cb);
  bool wraps = kernel->kind == TANTO_MATH ? address >= limit : address == limit;
  sim_cb_move(cb, end, wraps ? address - (limit - cb->config->address) : address);
}

static void advance(sim_kernel *kernel, const sim_cb *cb, sim_cb_end *end, uint32_t pages) {
  if (end->moved) {
    advance_moved(kernel, cb, end, pages);
  } else {
    end->page += pages;
    if (end->page == cb->config->pages) end->page = 0;
    end->offset = end->page * cb->config->page_bytes;
  }
  end->held -= (uint32_t)sim_min(end->held, pages);
  end->used = true;
  kernel->progressed |= pages > 0;
}

static sim_step await_space(sim_kernel *kernel, uint32_t index, uint32_t pages) {
  if (sim_cb_free(&kernel->core->cbs[index]) < pages)
    return sim_block(kernel, (sim_wait){SIM_FOR_SPACE, index, pages});
  return SIM_OK;
}

/* Each kernel has its own read pointer, so two cannot take turns at one buffer. */
static sim_step join_consumers(sim_kernel *kernel, uint32_t index, bool pops) {
  sim_cb *cb = &kernel->core->cbs[index];
  unsigned self = 1U << kernel->kind;
  if ((pops ? cb->poppers : cb->consumers) & self) return SIM_OK;
  cb->consumers |= self;
  if (pops) cb->poppers |= self;
  unsigned rivals = cb->consumers & ~cb->producers;
  if (!(rivals & self) || rivals == self || !(rivals & cb->poppers)) return SIM_OK;
  const sim_kernel *other = &kernel->core->kernels[__builtin_ctz(rivals & ~self)];
  sim_place place = sim_locate(other, other->ports.of[index].front.held_at);
  return sim_find(kernel, TANTO_PIPE_PROTOCOL,
                  "%s has a second consumer, the %s at %s:%u, and a pop by either frees data that "
                  "the other needs: give each a pipe of its own",
                  sim_cb_label(kernel, index).text, sim_kernel_noun(other), place.file, place.line);
}

/* Seeing the count orders the kernels just as a wait that has returned would. */
sim_step sim_cb_note_seen(sim_kernel *kernel, uint32_t index, bool filled, uint32_t pages) {
  kernel->polled = true;
  SIM_OBSERVE(kernel, SIM_EVENT_POLL, .cb = {index, pages});
  if (pages > 0)
    SIM_OBSERVE(kernel, filled ? SIM_EVENT_WAIT : SIM_EVENT_RESERVED, .cb = {index, pages});
  return SIM_OK;
}

sim_step sim_cb_await_reserves(sim_kernel *kernel) {
  sim_cb_ports *ports = &kernel->ports;
  for (; ports->pending; ports->pending &= ports->pending - 1) {
    uint32_t index = (uint32_t)__builtin_ctzll(ports->pending);
    SIM_TRY(await_space(kernel, index, ports->of[index].back.held));
    SIM_OBSERVE(kernel, SIM_EVENT_RESERVED, .cb = {index, ports->of[index].back.held});
  }
  return SIM_OK;
}

sim_step sim_cb_await_back(sim_kernel *kernel, uint32_t index) {
  if (index >= SIM_MAX_CBS || !(kernel->ports.pending >> index & 1)) return SIM_OK;
  if (kernel->core->cbs[index].consumers >> kernel->kind & 1) return SIM_OK;
  return sim_cb_await_reserves(kernel);
}

/* On the chip a math kernel is three threads, and a reserve stalls only the one that packs. */
sim_step sim_cb_reserve_back(sim_kernel *kernel, uint32_t index, uint32_t pages) {
  sim_cb_end *back = &kernel->ports.of[index].back;
  SIM_TRY(check_fits(kernel, index, back, pages, AWAITS));
  kernel->core->cbs[index].producers |= 1U << kernel->kind;
  if (kernel->kind != TANTO_MATH) SIM_TRY(await_space(kernel, index, pages));
  SIM_OBSERVE(kernel, SIM_EVENT_RESERVE, .cb = {index, pages});
  if (kernel->kind == TANTO_MATH) kernel->ports.pending |= UINT64_C(1) << index;
  else SIM_OBSERVE(kernel, SIM_EVENT_RESERVED, .cb = {index, pages});
  kernel->ports.reserves++;
  hold(kernel, back, pages);
  return SIM_OK;
}

static sim_span span_of(const sim_cb *cb, const sim_cb_end *end, uint32_t pages) {
  uint32_t start = sim_cb_pointer(cb, end);
  return (sim_span){start, start + pages * cb->config->page_bytes};
}

sim_step sim_cb_push_back(sim_kernel *kernel, uint32_t index, uint32_t pages) {
  sim_cb *cb = &kernel->core->cbs[index];
  sim_cb_port *port = &kernel->ports.of[index];
  SIM_TRY(sim_cb_await_reserves(kernel));
  SIM_TRY(check_fits(kernel, index, &port->back, pages, MOVES));
  if (pages > sim_cb_free(cb))
    SIM_TRY(sim_report(
        kernel, sim_cb_filled(cb) > cb->config->pages + MOST_EXCESS ? SIM_FAILURE : SIM_FINDING,
        TANTO_PIPE_PROTOCOL, "pushing %u %s%s overruns %s, which has room for %u: reserve first",
        pages, sim_cb_unit(cb), sim_plural(pages), sim_cb_label(kernel, index).text,
        sim_cb_free(cb)));
  const sim_flight *read = sim_noc_reading(&kernel->noc, span_of(cb, &port->back, pages));
  if (read)
    SIM_TRY(sim_find(kernel, TANTO_MISSING_BARRIER,
                     "%s is pushed while the read into it from line %u is in flight: put %s "
                     "before the push",
                     sim_cb_label(kernel, index).text, sim_locate(kernel, read->site).line,
                     sim_barrier_for(kernel, read->noc, read->manner, SIM_READS_LANDED).text));
  SIM_OBSERVE(kernel, SIM_EVENT_PUSH, .cb = {index, pages});
  cb->producers |= 1U << kernel->kind;
  cb->pushed += pages;
  port->packed = 0;
  advance(kernel, cb, &port->back, pages);
  return SIM_OK;
}

static bool is_overdrawn(const sim_kernel *kernel, uint32_t index) {
  const sim_cb *cb = &kernel->core->cbs[index];
  return kernel->ports.of[index].has_overdrawn && (int32_t)(cb->pushed - cb->popped) < 0;
}

sim_step sim_cb_wait_front(sim_kernel *kernel, uint32_t index, uint32_t pages) {
  sim_cb_port *port = &kernel->ports.of[index];
  sim_cb_end *front = &port->front;
  SIM_TRY(check_fits(kernel, index, front, pages, AWAITS));
  if (front->held == 0) front->held_at = kernel->site;
  SIM_TRY(join_consumers(kernel, index, false));
  if (sim_cb_filled(&kernel->core->cbs[index]) < pages) {
    if (!is_overdrawn(kernel, index))
      return sim_block(kernel, (sim_wait){SIM_FOR_DATA, index, pages});
    SIM_TRY(sim_report_at(kernel, port->overdrawn_at, SIM_FINDING, TANTO_PIPE_PROTOCOL,
                          "this pops more than %s has, so the wait at line %u would return without "
                          "its data: wait for what is popped",
                          sim_cb_label(kernel, index).text, sim_locate(kernel, kernel->site).line));
  }
  SIM_OBSERVE(kernel, SIM_EVENT_WAIT, .cb = {index, pages});
  hold(kernel, front, pages);
  return SIM_OK;
}

static uint32_t poppable(const sim_cb *cb) {
  bool untouched = cb->config->persistent && cb->pushed == 0;
  return untouched ? cb->config->pages - (uint32_t)sim_min(cb->popped, cb->config->pages)
                   : sim_cb_filled(cb);
}

/* A pop only adds to a counter, which the next launch clears. Popping too much is harmful only if
   the kernel has read pages that another has yet to fill, or if it uses the buffer again. */
static sim_step overdraw(sim_kernel *kernel, uint32_t index, uint32_t pages) {
  const sim_cb *cb = &kernel->core->cbs[index];
  sim_cb_port *port = &kernel->ports.of[index];
  bool is_scratch = kernel->kind != TANTO_MATH && cb->producers >> kernel->kind & 1;
  bool is_harmful = port->is_reading && port->front.held == 0 && !is_scratch;
  int64_t excess = (int64_t)(int32_t)(cb->popped - cb->pushed) + pages - cb->config->pages;
  sim_severity severity = excess > MOST_EXCESS ? SIM_FAILURE
                          : is_harmful         ? SIM_FINDING
                                               : SIM_WARNING;
  port->front.moved |= pages > cb->config->pages - port->front.page;
  port->has_overdrawn = true;
  port->overdrawn_at = kernel->site;
  return sim_report(kernel, severity, TANTO_PIPE_PROTOCOL,
                    "popping %u %s%s from %s, which has %u: %s", pages, sim_cb_unit(cb),
                    sim_plural(pages), sim_cb_label(kernel, index).text, poppable(cb),
                    is_harmful ? "wait for them first" : "pop only what was waited for");
}

sim_step sim_cb_pop_front(sim_kernel *kernel, uint32_t index, uint32_t pages) {
  sim_cb *cb = &kernel->core->cbs[index];
  sim_cb_port *port = &kernel->ports.of[index];
  sim_cb_end *front = &port->front;
  bool overdraws = pages > poppable(cb);
  if (!overdraws) SIM_TRY(check_fits(kernel, index, front, pages, MOVES));
  if (front->held == 0) front->held_at = kernel->site;
  SIM_TRY(join_consumers(kernel, index, true));
  if (overdraws) SIM_TRY(overdraw(kernel, index, pages));
  port->is_reading = false;
  const sim_flight *write = sim_noc_writing(&kernel->noc, span_of(cb, front, pages));
  if (write)
    SIM_TRY(sim_find(kernel, TANTO_MISSING_BARRIER,
                     "%s is popped while the write from it at line %u is in flight: put %s "
                     "before the pop",
                     sim_cb_label(kernel, index).text, sim_locate(kernel, write->site).line,
                     sim_barrier_for(kernel, write->noc, write->manner, SIM_WRITES_SENT).text));
  SIM_OBSERVE(kernel, SIM_EVENT_POP, .cb = {index, pages});
  cb->popped += pages;
  advance(kernel, cb, front, pages);
  return SIM_OK;
}
