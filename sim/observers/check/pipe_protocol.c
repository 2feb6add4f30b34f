#include "sim/observers/check/pipe_protocol.h"

#include "sim/chip/fault.h"

static void check_kind(sim_kernel *kernel, uint32_t index, bool fills) {
  tanto_pipe_kind kind = kernel->core->cbs[index].config->kind;
  const char *rule = NULL;
  if (kernel->kind != TANTO_MATH && kind == TANTO_INTERMED)
    rule = "an intermed pipe, which only the math kernel may use";
  if (kernel->kind == TANTO_MATH && kind == TANTO_INPUT && fills)
    rule = "an input pipe, which the math kernel may not fill";
  if (kernel->kind == TANTO_MATH && kind == TANTO_OUTPUT && !fills)
    rule = "an output pipe, which the math kernel may not drain";
  if (rule)
    sim_warn(kernel, TANTO_PIPE_PROTOCOL, "%s is %s: give it another kind",
             sim_cb_label(kernel, index).text, rule);
}

static void check_held(sim_kernel *kernel, uint32_t index, uint32_t pages, bool pushes) {
  const sim_cb_port *port = &kernel->ports.of[index];
  uint32_t held = pushes ? port->back.held : port->front.held;
  const sim_cb *cb = &kernel->core->cbs[index];
  bool hands_over_shard = pushes && cb->config->persistent && cb->pushed == 0;
  if (pages <= held || hands_over_shard) return;
  sim_warn(kernel, TANTO_PIPE_PROTOCOL, "the kernel %s %u %s%s of %s, but %s %u",
           pushes ? "pushes" : "pops", pages, sim_cb_unit(cb), sim_plural(pages),
           sim_cb_label(kernel, index).text, pushes ? "has reserved" : "has waited for", held);
}

static bool end_holds(const sim_cb_config *config, const sim_cb_end *end, uint32_t address) {
  return (address - config->address - end->offset) / config->page_bytes < end->held;
}

/* Buffers may share memory: it is enough that one of them is held. */
static void check_own_end(sim_kernel *kernel, uint32_t address, bool writes) {
  int unheld = -1;
  for (uint32_t index = 0; index < kernel->chip->arch->cb_count; index++) {
    const sim_cb *cb = &kernel->core->cbs[index];
    const sim_cb_port *port = &kernel->ports.of[index];
    if (!cb->config || address < cb->config->address || address >= sim_cb_end_address(cb)) continue;
    if (end_holds(cb->config, &port->back, address)) return;
    if (!writes && end_holds(cb->config, &port->front, address)) return;
    /* A kernel may reach a tensor under a pipe as the tensor that it is. */
    if (!cb->config->persistent) unheld = (int)index;
  }
  if (unheld < 0) return;
  sim_label label = sim_cb_label(kernel, (uint32_t)unheld);
  if (writes)
    sim_warn(kernel, TANTO_PIPE_PROTOCOL,
             "the kernel writes to a part of %s that it has not reserved", label.text);
  else
    sim_warn(kernel, TANTO_PIPE_PROTOCOL,
             "the kernel reads a part of %s that it has not waited for", label.text);
}

void check_pipe_protocol(sim_kernel *kernel, const sim_event *event) {
  if (event->kind == SIM_EVENT_TRANSFER && !event->transfer.near.immediate)
    check_own_end(kernel, event->transfer.near.address, event->transfer.near.direction == SIM_READ);
  if (event->kind == SIM_EVENT_RESERVE || event->kind == SIM_EVENT_WAIT)
    check_kind(kernel, event->cb.index, event->kind == SIM_EVENT_RESERVE);
  if (event->kind == SIM_EVENT_PUSH || event->kind == SIM_EVENT_POP)
    check_held(kernel, event->cb.index, event->cb.pages, event->kind == SIM_EVENT_PUSH);
}
