#include "stall.h"

#include <stdio.h>
#include <string.h>

#include "catalogue.h"
#include "fault.h"

enum { GROUPS_SHOWN = 8 };

static const tanto_kernel_kind flow_order[] = {TANTO_READER, TANTO_MATH, TANTO_WRITER};

static bool is_blocked(const sim_kernel *kernel) {
  return kernel->state == SIM_LIVE && kernel->primitive;
}

static bool waits_on_cb(const sim_kernel *kernel) {
  return kernel->wait.kind == SIM_FOR_DATA || kernel->wait.kind == SIM_FOR_SPACE;
}

static const sim_arg *awaited_arg(const sim_kernel *kernel) {
  if (waits_on_cb(kernel)) return sim_find_arg(kernel, SIM_ARG_PIPE, kernel->wait.subject);
  uint32_t index = (kernel->wait.subject - SIM_SEMAPHORE_BASE) / SIM_SEMAPHORE_STRIDE;
  return sim_find_arg(kernel, SIM_ARG_SEMAPHORE, index);
}

void sim_describe_wait(sim_text *text, const sim_kernel *kernel) {
  const sim_wait *wait = &kernel->wait;
  const sim_arg *arg = awaited_arg(kernel);
  const char *name = sim_primitive_short_name(kernel->primitive);
  sim_label call;
  if (arg && arg->name) snprintf(call.text, sizeof call.text, "%.40s.%.40s()", arg->name, name);
  else if (waits_on_cb(kernel))
    snprintf(call.text, sizeof call.text, "%.40s(%u)", name, wait->subject);
  else snprintf(call.text, sizeof call.text, "%.40s(0x%x)", name, wait->subject);
  sim_text_add(text, "%-19s ", call.text);

  if (!waits_on_cb(kernel)) {
    sim_text_add(text, "needs %s%u, has %u", wait->kind == SIM_FOR_AT_LEAST ? "at least " : "",
                 wait->amount, sim_word_load(kernel->core->l1 + wait->subject));
    return;
  }
  const sim_cb *cb = &kernel->core->cbs[wait->subject];
  bool for_space = wait->kind == SIM_FOR_SPACE;
  sim_text_add(text, "needs %u %s%s%s, has %u", wait->amount, for_space ? "free " : "",
               sim_cb_unit(cb), sim_plural(wait->amount),
               for_space ? sim_cb_free(cb) : sim_cb_filled(cb));
}

/* Says what a kernel that has returned left undone on the buffer that `waiter` is stuck on. */
static void describe_supplier(sim_text *text, const sim_kernel *waiter, const sim_kernel *other) {
  uint32_t index = waiter->wait.subject;
  const sim_cb *cb = &waiter->core->cbs[index];
  bool fills = waiter->wait.kind == SIM_FOR_DATA;
  const sim_cb_end *end = fills ? &other->ports.of[index].back : &other->ports.of[index].front;
  if (other->state != SIM_DONE || !(end->used || sim_find_arg(other, SIM_ARG_PIPE, index))) return;

  sim_place exit = sim_locate(other, other->site);
  sim_text_add(text, "\n  the %s, which %s %s, returned at %s:%u ", sim_kind_names[other->kind],
               fills ? "fills" : "drains", sim_cb_label(waiter, index).text, exit.file, exit.line);
  const char *verb = fills ? "pushed" : "popped";
  uint32_t moved = fills ? cb->pushed : cb->popped;
  if (end->held > 0)
    sim_text_add(text, "with a frame %s at line %u and never %s", fills ? "reserved" : "waited for",
                 sim_locate(other, end->held_at).line, verb);
  else sim_text_add(text, "with %u %s%s %s", moved, sim_cb_unit(cb), sim_plural(moved), verb);
}

/* Returns how many of the core's kernels are under way. */
static uint32_t describe_core(sim_text *text, const sim_core *core) {
  uint32_t live = 0;
  sim_text_clear(text);
  for (int i = 0; i < SIM_KERNEL_KINDS; i++) {
    const sim_kernel *kernel = &core->kernels[flow_order[i]];
    if (kernel->state != SIM_LIVE) continue;
    live++;
    sim_place place = sim_locate(kernel, kernel->site);
    char where[SIM_PATH_BYTES];
    snprintf(where, sizeof where, "%s:%u", place.file, place.line);
    sim_text_add(text, "\n  %-7s %-14s ", sim_kind_names[kernel->kind], where);
    if (is_blocked(kernel)) sim_describe_wait(text, kernel);
    else sim_text_add(text, "running");
  }
  for (int i = 0; i < SIM_KERNEL_KINDS; i++) {
    const sim_kernel *waiter = &core->kernels[flow_order[i]];
    if (!is_blocked(waiter) || !waits_on_cb(waiter)) continue;
    for (int other = 0; other < SIM_KERNEL_KINDS; other++)
      describe_supplier(text, waiter, &core->kernels[other]);
  }
  return live;
}

/* Marks the later cores whose description is the same, and counts them. */
static uint32_t fold_alike(const sim_chip *chip, uint32_t first, const sim_text *description,
                           sim_cores *folded) {
  uint32_t alike = 0;
  sim_text other;
  for (uint32_t i = first + 1; i < sim_core_count(chip->arch); i++) {
    if (sim_cores_has(folded, i)) continue;
    describe_core(&other, &chip->cores[i]);
    if (strcmp(other.chars, description->chars) != 0) continue;
    sim_cores_add(folded, i);
    alike++;
  }
  return alike;
}

static const sim_kernel *first_live(const sim_core *core) {
  int i = 0;
  while (core->kernels[flow_order[i]].state != SIM_LIVE) i++;
  return &core->kernels[flow_order[i]];
}

tanto_status sim_report_stall(const sim_chip *chip, tanto_status code) {
  sim_error *error = chip->launch->error;
  sim_text *text = &error->message;
  sim_error_set(error, code, "%s", code == TANTO_CANCELLED ? "the launch was stopped" : "");
  sim_cores folded = {0};
  uint32_t groups = 0, unshown = 0;
  for (uint32_t i = 0; i < sim_core_count(chip->arch); i++) {
    sim_text description;
    uint32_t live = sim_cores_has(&folded, i) ? 0 : describe_core(&description, &chip->cores[i]);
    if (live == 0) continue;
    if (groups == 0) sim_blame(error, first_live(&chip->cores[i]));
    if (++groups > GROUPS_SHOWN) {
      unshown++;
      continue;
    }
    sim_xy core = sim_logical_xy(chip->arch, i);
    const char *waits = live == 1 ? "waits for ever" : "wait for ever";
    sim_text_add(text, "%s%u kernel%s on core (%u,%u) %s",
                 groups > 1 || code == TANTO_CANCELLED ? "\n" : "", live, sim_plural(live), core.x,
                 core.y, code == TANTO_DEADLOCK ? waits : "had not returned");
    uint32_t alike = fold_alike(chip, i, &description, &folded);
    if (alike > 0)
      sim_text_add(text, " (and the same on %u more core%s)", alike, sim_plural(alike));
    sim_text_add(text, "%s", description.chars);
  }
  if (unshown > 0) sim_text_add(text, "\nand %u more core%s", unshown, sim_plural(unshown));
  return code;
}
