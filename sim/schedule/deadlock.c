#include "sim/schedule/deadlock.h"

#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

#include "sim/chip/fault.h"
#include "sim/chip/l1.h"

enum { GROUPS_SHOWN = 8 };

static const tanto_kernel_kind flow_order[] = {TANTO_READER, TANTO_MATH, TANTO_WRITER};

static bool waits_on_cb(const sim_kernel *kernel) {
  return kernel->wait.kind == SIM_FOR_DATA || kernel->wait.kind == SIM_FOR_SPACE;
}

bool sim_is_waiting(const sim_kernel *kernel) {
  sim_wait wait = kernel->wait;
  if (kernel->state != SIM_LIVE || !kernel->primitive) return false;
  if (wait.kind == SIM_FOR_MAIL)
    return sim_mail_in(&kernel->core->mail, wait.subject) == wait.amount;
  if (waits_on_cb(kernel)) {
    const sim_cb *cb = &kernel->core->cbs[wait.subject];
    return cb->config &&
           (wait.kind == SIM_FOR_DATA ? sim_cb_filled(cb) : sim_cb_free(cb)) < wait.amount;
  }
  uint32_t value = sim_word_load(kernel->core->l1 + wait.subject);
  return wait.kind == SIM_FOR_VALUE ? value != wait.amount : value < wait.amount;
}

/* Whether the kernel asked for this pipe or semaphore, and so was surely meant to use it. */
static bool asked_for(const sim_kernel *kernel, sim_arg_type type, uint32_t index) {
  return !kernel->args->unasked && sim_find_arg(kernel, type, index);
}

static uint32_t awaited_semaphore(const sim_kernel *kernel) {
  return (kernel->wait.subject - SIM_SEMAPHORE_BASE) / SIM_SEMAPHORE_STRIDE;
}

static const sim_arg *awaited_arg(const sim_kernel *kernel) {
  if (waits_on_cb(kernel)) return sim_find_arg(kernel, SIM_ARG_PIPE, kernel->wait.subject);
  return sim_find_arg(kernel, SIM_ARG_SEMAPHORE, awaited_semaphore(kernel));
}

static sim_label waiting_call(const sim_kernel *kernel) {
  const sim_wait *wait = &kernel->wait;
  const sim_arg *arg = wait->kind == SIM_FOR_MAIL ? NULL : awaited_arg(kernel);
  const char *name = kernel->primitive->name;
  sim_label call;
  if (arg && arg->name) snprintf(call.text, sizeof call.text, "%.40s.%.40s()", arg->name, name);
  else if (wait->kind == SIM_FOR_MAIL) snprintf(call.text, sizeof call.text, "%.40s", name);
  else if (waits_on_cb(kernel))
    snprintf(call.text, sizeof call.text, "%.40s(%u)", name, wait->subject);
  else snprintf(call.text, sizeof call.text, "%.40s(0x%x)", name, wait->subject);
  return call;
}

static void describe_need(sim_text *text, const sim_kernel *kernel) {
  const sim_wait *wait = &kernel->wait;
  if (wait->kind == SIM_FOR_MAIL) {
    sim_text_add(text, "needs %s from %s to %s", wait->amount ? "room in the mailbox" : "a word",
                 sim_processor_names[wait->subject / SIM_PROCESSORS],
                 sim_processor_names[wait->subject % SIM_PROCESSORS]);
    return;
  }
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

void sim_describe_wait(sim_text *text, const sim_kernel *kernel) {
  sim_text_add(text, "%s ", waiting_call(kernel).text);
  describe_need(text, kernel);
}

static void describe_state(sim_text *text, const sim_kernel *kernel) {
  sim_place place = sim_locate(kernel, kernel->site);
  const char *verb = kernel->state == SIM_DONE ? "returned"
                     : sim_is_waiting(kernel)  ? "waits"
                                               : "is";
  sim_text_add(text, "%s at %s:%u", verb, place.file, place.line);
}

/* Describes what `other` has left undone on the buffer that `waiter` waits for. A kernel that is
   still running already has a line in the report, and gets another only if it holds a frame.
   Returns whether `other` could end the wait at all. */
static bool describe_supplier(sim_text *text, const sim_kernel *waiter, const sim_kernel *other) {
  if (other->state < SIM_LIVE) return other->state == SIM_NEW;
  uint32_t index = waiter->wait.subject;
  const sim_cb *cb = &waiter->core->cbs[index];
  bool fills = waiter->wait.kind == SIM_FOR_DATA;
  const sim_cb_port *port = &other->ports.of[index];
  const sim_cb_end *end = fills ? &port->back : &port->front;
  bool unused = other != waiter && !port->back.used && !port->front.used;
  if (!end->used && !(unused && asked_for(other, SIM_ARG_PIPE, index)))
    return unused && other->state == SIM_LIVE;
  if (other->state == SIM_LIVE && end->held == 0) return true;

  sim_text_add(text, "\n  the %s, which %s %s, ", sim_kernel_noun(other),
               fills ? "fills" : "drains", sim_cb_label(waiter, index).text);
  describe_state(text, other);
  const char *verb = fills ? "pushed" : "popped";
  uint32_t moved = fills ? cb->pushed : cb->popped;
  /* A kernel that waits for something else may only have been held up on its way. */
  bool is_held_up = other != waiter && other->state == SIM_LIVE;
  if (end->held > 0)
    sim_text_add(text, " with a frame %s at line %u and %s %s", fills ? "reserved" : "waited for",
                 sim_locate(other, end->held_at).line, is_held_up ? "not yet" : "never", verb);
  else sim_text_add(text, " with %u %s%s %s", moved, sim_cb_unit(cb), sim_plural(moved), verb);
  if (end->held == 0 && fills && cb->popped > 0)
    sim_text_add(text, ", and %u already popped", cb->popped);
  return true;
}

static void describe_suppliers(sim_text *text, const sim_kernel *waiter) {
  bool any = false;
  for (int kind = 0; kind < SIM_KERNEL_KINDS; kind++)
    any |= describe_supplier(text, waiter, &waiter->core->kernels[kind]);
  if (!any)
    sim_text_add(text, "\n  no kernel on this core has %s %s",
                 waiter->wait.kind == SIM_FOR_DATA ? "pushed to" : "popped from",
                 sim_cb_label(waiter, waiter->wait.subject).text);
  const sim_cb *cb = &waiter->core->cbs[waiter->wait.subject];
  if (waiter->wait.kind == SIM_FOR_SPACE && cb->config->has_default_size)
    sim_text_add(text, "\n  %s holds %u %ss by default: if it needs more, give it `frames`",
                 sim_cb_label(waiter, waiter->wait.subject).text, cb->config->pages,
                 sim_cb_unit(cb));
}

/* The text names no core, so that cores which wait for different neighbours still share a
   report. */
static void describe_signallers(sim_text *text, const sim_kernel *waiter) {
  uint32_t index = awaited_semaphore(waiter), count = 0;
  if (index >= SIM_MAX_SEMAPHORES) return;
  const sim_kernel *first = NULL, *holder = NULL;
  for (uint32_t i = 0; i < sim_core_count(waiter->chip->arch) * SIM_KERNEL_KINDS; i++) {
    const sim_kernel *other =
        &waiter->chip->cores[i / SIM_KERNEL_KINDS].kernels[i % SIM_KERNEL_KINDS];
    if (other->state < SIM_LIVE) continue;
    if (other->noc.signalled >> index & 1 &&
        sim_cores_has(&other->noc.signals[index].targets, waiter->core->index) && count++ == 0)
      first = other;
    if (!holder && other->state == SIM_DONE && asked_for(other, SIM_ARG_SEMAPHORE, index))
      holder = other;
  }
  sim_text_add(text, "\n  the %s's semaphore was signalled by ", sim_kernel_noun(waiter));
  if (first) {
    sim_place place = sim_locate(first, first->noc.signals[index].site);
    sim_text_add(text, "%u kernel%s: a %s did at %s:%u, and ", count, sim_plural(count),
                 sim_kernel_noun(first), place.file, place.line);
    describe_state(text, first);
  } else {
    sim_text_add(text, "no kernel");
    if (holder) sim_text_add(text, ": a %s that has it ", sim_kernel_noun(holder));
    if (holder) describe_state(text, holder);
  }
  if (waiter->wait.kind == SIM_FOR_VALUE &&
      sim_word_load(waiter->core->l1 + waiter->wait.subject) > waiter->wait.amount)
    sim_text_add(text,
                 "\n  it is past %u: if the semaphore counts up, wait for at least that value",
                 waiter->wait.amount);
}

static const char *name_on_core(const sim_core *core, sim_arg_type type, uint32_t index) {
  for (int kind = 0; kind < SIM_KERNEL_KINDS; kind++) {
    const sim_kernel *kernel = &core->kernels[kind];
    const sim_arg *arg = kernel->state == SIM_ABSENT ? NULL : sim_find_arg(kernel, type, index);
    if (arg && arg->name) return arg->name;
  }
  return NULL;
}

static void describe_contents(sim_text *text, const sim_chip *chip, const sim_core *core) {
  const char *separator = "\n  holding: ";
  for (uint32_t i = 0; i < chip->arch->cb_count; i++) {
    const sim_cb *cb = &core->cbs[i];
    if (!cb->config) continue;
    const char *name = name_on_core(core, SIM_ARG_PIPE, i);
    sim_text_add(text, "%s%u of %u %s%s in ", separator, sim_cb_filled(cb), cb->config->pages,
                 sim_cb_unit(cb), sim_plural(cb->config->pages));
    if (name) sim_text_add(text, "'%s'", name);
    else sim_text_add(text, "buffer %u", i);
    separator = ", ";
  }
  for (uint32_t i = 0; i < SIM_MAX_SEMAPHORES; i++) {
    if (!sim_has_semaphore(chip->launch, core->index, i)) continue;
    const char *name = name_on_core(core, SIM_ARG_SEMAPHORE, i);
    if (name) sim_text_add(text, "%s'%s'", separator, name);
    else sim_text_add(text, "%ssemaphore %u", separator, i);
    sim_text_add(text, " = %u", sim_word_load(core->l1 + sim_semaphore_address(i)));
    separator = ", ";
  }
}

/* The columns that a terminal gives the text. A byte that is not UTF-8 takes one. */
static int width_of(const char *text) {
  int width = 0;
  for (ssize_t bytes = 0; *text; text += bytes > 0 ? bytes : 1) {
    int32_t point;
    bytes = utf8proc_iterate((const uint8_t *)text, -1, &point);
    width += bytes > 0 ? utf8proc_charwidth(point) : 1;
  }
  return width;
}

/* Adds a table with a row for each kernel that is under way, and returns the number of rows. */
static uint32_t describe_live_kernels(sim_text *text, const sim_core *core) {
  enum { NAME, PLACE, CALL, COLUMNS };
  struct row {
    const sim_kernel *kernel;
    char cells[COLUMNS][SIM_PATH_BYTES];
  } rows[SIM_KERNEL_KINDS], *end = rows;
  int widths[COLUMNS] = {0};
  for (int i = 0; i < SIM_KERNEL_KINDS; i++) {
    const sim_kernel *kernel = &core->kernels[flow_order[i]];
    if (kernel->state != SIM_LIVE) continue;
    struct row *row = end++;
    sim_place place = sim_locate(kernel, kernel->site);
    row->kernel = kernel;
    snprintf(row->cells[NAME], SIM_PATH_BYTES, "%s", sim_kernel_name(kernel));
    snprintf(row->cells[PLACE], SIM_PATH_BYTES, "%s:%u", place.file, place.line);
    snprintf(row->cells[CALL], SIM_PATH_BYTES, "%s",
             sim_is_waiting(kernel) ? waiting_call(kernel).text : "running");
    for (int column = 0; column < COLUMNS; column++)
      widths[column] = (int)sim_max(widths[column], width_of(row->cells[column]));
  }
  for (const struct row *row = rows; row < end; row++) {
    int padding = 0;
    sim_text_add(text, "\n");
    for (int column = 0; column < COLUMNS; column++) {
      sim_text_add(text, "%*s  %s", padding, "", row->cells[column]);
      padding = widths[column] - width_of(row->cells[column]);
    }
    if (!sim_is_waiting(row->kernel)) continue;
    sim_text_add(text, "%*s  ", padding, "");
    describe_need(text, row->kernel);
  }
  return (uint32_t)(end - rows);
}

/* Returns how many of the core's kernels are under way. */
static uint32_t describe_core(sim_text *text, const sim_core *core) {
  sim_text_clear(text);
  uint32_t live = describe_live_kernels(text, core);
  for (int i = 0; i < SIM_KERNEL_KINDS; i++) {
    const sim_kernel *waiter = &core->kernels[flow_order[i]];
    if (!sim_is_waiting(waiter)) continue;
    if (waits_on_cb(waiter)) describe_suppliers(text, waiter);
    else if (sim_is_for_word(waiter->wait)) describe_signallers(text, waiter);
  }
  if (live > 0) describe_contents(text, core->kernels[0].chip, core);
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

/* The kernel to blame: the user's first live kernel, else a kernel of the user's that has returned,
   else a stock kernel. */
static const sim_kernel *most_to_blame(const sim_core *core) {
  const sim_kernel *chosen = core->kernels;
  for (int i = 0, best = 0; i < SIM_KERNEL_KINDS; i++) {
    const sim_kernel *kernel = &core->kernels[flow_order[i]];
    if (kernel->state < SIM_LIVE) continue;
    int rank = 2 * !kernel->config->is_stock + (kernel->state == SIM_LIVE);
    if (rank > best) chosen = kernel, best = rank;
  }
  return chosen;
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
    if (groups == 0) sim_blame(error, most_to_blame(&chip->cores[i]));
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
