#include "sim/chip/junk.h"

#include <stdlib.h>

#include "sim/chip/fault.h"
#include "sim/chip/l1.h"

/* The junk that remains from the spills of one line. */
typedef struct sim_junk {
  struct sim_junk *next;
  const sim_kernel *kernel;
  sim_site site;
  sim_spill spill;
  /* For a write. `lap_end` is its buffer's count of pushes when the write pointer next wraps.
     `signal` and `signal_count` are the push that proves the write has landed. `informed` is the
     set of kernels that have seen that push, and so can safely overwrite the junk. */
  uint32_t lap_end, signal_count, informed;
  const sim_cb *signal;
  /* For an unpack: the set of slots that hold the junk, and how many good elements precede it. */
  uint32_t slots, sound_elements;
  sim_error error;
} sim_junk;

#define EACH_JUNK(junk, core) for (sim_junk *junk = (core)->junk; junk; junk = junk->next)

static sim_span span_at(uint32_t address, uint32_t bytes) {
  return (sim_span){address, address + bytes};
}

static bool is_empty(sim_span span) { return span.start >= span.end; }

static sim_span join(sim_span a, sim_span b) {
  if (is_empty(a)) return b;
  return (sim_span){(uint32_t)sim_min(a.start, b.start), (uint32_t)sim_max(a.end, b.end)};
}

static bool is_from_here(const sim_junk *junk, const sim_kernel *kernel) {
  return junk->kernel == kernel && junk->site == kernel->site;
}

/* On a card, a write into a buffer that is in use could land at any moment of that use. */
static bool is_in_use(const sim_core *core, uint32_t index) {
  bool used = core->cbs[index].pushed > 0;
  for (int kind = 0; kind < SIM_KERNEL_KINDS; kind++)
    used |= core->kernels[kind].ports.of[index].has_pointer;
  return used;
}

/* Whether the spill reaches only buffers that end with the launch, and unowned memory that the
   device's rule tolerates. */
static bool is_expendable(const sim_kernel *kernel, sim_spill spill) {
  sim_span span = spill.span;
  const sim_core *core = kernel->core;
  uint32_t at = span.start;
  for (bool moved = true; moved;) {
    moved = false;
    for (uint32_t index = 0; index < SIM_MAX_CBS; index++) {
      const sim_cb *cb = &core->cbs[index];
      if (!cb->config) continue;
      sim_span pages = {cb->config->address, sim_cb_end_address(cb)};
      if (sim_spans_meet(pages, span) &&
          (cb->config->persistent || (spill.kind == SIM_WRITTEN_PAST && is_in_use(core, index))))
        return false;
      uint32_t end = (uint32_t)sim_round_up(pages.end, kernel->chip->arch->dram_align);
      if (at < pages.start || at >= end) continue;
      at = end;
      moved = true;
    }
  }
  return at >= span.end || (spill.kind != SIM_FROM_NOWHERE && at >= kernel->chip->launch->l1_top &&
                            sim_l1_rule(kernel, at, span.end) == SIM_TOLERATED);
}

static const sim_junk *junk_in(const sim_core *core, sim_span span) {
  EACH_JUNK(junk, core) {
    if (sim_spans_meet(junk->spill.span, span)) return junk;
  }
  return NULL;
}

static sim_step use(sim_kernel *kernel, const sim_junk *junk) {
  return junk ? sim_raise(kernel, &junk->error, "uses those bytes") : SIM_OK;
}

static sim_step see_read(sim_kernel *kernel, sim_span span) {
  return use(kernel, junk_in(kernel->core, span));
}

/* Removes written bytes from the junk, if they lie at either end of it. */
static void trim(sim_span *left, sim_span written) {
  if (written.start <= left->start) left->start = (uint32_t)sim_max(left->start, written.end);
  else if (written.end >= left->end) left->end = (uint32_t)sim_min(left->end, written.start);
}

static sim_step see_write(sim_kernel *kernel, sim_span span) {
  EACH_JUNK(junk, kernel->core) {
    sim_span *left = &junk->spill.span;
    bool is_foreign = junk->spill.kind == SIM_WRITTEN_PAST;
    if (is_from_here(junk, kernel)) {
      /* A loop's later rounds start past the buffer, so they are not reported as overruns. */
      if (!is_foreign || span.end <= left->end) continue;
      left->end = span.end;
      junk->signal = NULL;
      junk->informed = 0;
      if (!is_expendable(kernel, junk->spill))
        return sim_raise(kernel, &junk->error,
                         "continues that overrun into memory that is not spare");
    } else if (!is_foreign || junk->informed >> kernel->kind & 1) {
      trim(left, span);
    }
  }
  return SIM_OK;
}

static bool is_unowned_dram(sim_memory *memory, sim_far far) {
  return far.kind == SIM_AT_DRAM && sim_memory_find_dram(memory, far.buffer->address) != far.buffer;
}

/* An overrun of the source may carry on as an overrun of the target. */
static sim_step see_dump(sim_kernel *kernel, sim_span span) {
  EACH_JUNK(junk, kernel->core) {
    if (!sim_spans_meet(junk->spill.span, span)) continue;
    if (junk->spill.kind != SIM_WRITTEN_PAST) return use(kernel, junk);
    kernel->chip->dumped = junk;
  }
  return SIM_OK;
}

static sim_step see_transfer(sim_kernel *kernel, sim_transfer near, sim_far far) {
  sim_chip *chip = kernel->chip;
  sim_span span = span_at(near.address, near.immediate ? 0 : near.bytes);
  bool is_unowned = is_unowned_dram(&chip->memory, far);
  if (near.direction == SIM_WRITE)
    return is_unowned && atomic_load(&chip->memory.unowned.dram_rule) == SIM_TOLERATED
               ? see_dump(kernel, span)
               : see_read(kernel, span);
  if (is_unowned) SIM_TRY(use(kernel, chip->dumped));
  if (far.kind == SIM_AT_CORE)
    SIM_TRY(use(kernel, junk_in(&chip->cores[far.core], span_at(far.address, near.bytes))));
  return see_write(kernel, span);
}

static sim_step see_push(sim_kernel *kernel, uint32_t index, uint32_t pages) {
  const sim_cb *cb = &kernel->core->cbs[index];
  EACH_JUNK(junk, kernel->core) {
    if (junk->spill.kind != SIM_WRITTEN_PAST) continue;
    if (index == junk->spill.cb && (int32_t)(cb->pushed + pages - junk->lap_end) > 0)
      return sim_raise(kernel, &junk->error, "pushes the pages that those bytes may be meant for");
    if (kernel != junk->kernel || junk->signal || sim_noc_reading(&kernel->noc, junk->spill.span))
      continue;
    junk->signal = cb;
    junk->signal_count = cb->pushed;
    junk->informed = 1U << kernel->kind;
  }
  return SIM_OK;
}

static void see_wait(const sim_kernel *kernel, const sim_cb *cb, uint32_t pages) {
  EACH_JUNK(junk, kernel->core) {
    if (cb == junk->signal && (int32_t)(cb->popped + pages - junk->signal_count) > 0)
      junk->informed |= 1U << kernel->kind;
  }
}

/* The bytes that an operand covers. Rows and blocks of tiles count as having no end. */
static sim_span extent_of(const sim_engine_event *step, sim_operand operand) {
  bool is_spread = operand.bytes > 0 && (operand.pitch || step->op > SIM_OP_PACK);
  return is_spread ? (sim_span){operand.address, UINT32_MAX}
                   : span_at(operand.address, operand.bytes);
}

/* Whether the step moves a whole tile, and keeps its elements in their order. */
static bool is_plain(const sim_engine_event *step, sim_operand operand) {
  return !step->turns && !step->unpacked && !step->accumulates && step->part == SIM_WHOLE &&
         !operand.pitch && !sim_is_block(operand.format) && sim_is_full_tile(operand.shape);
}

/* Whether everything after the first `elements` of a pack lies past the end of its buffer. */
static bool spills_from(const sim_kernel *kernel, sim_operand out, uint32_t elements) {
  uint32_t start = out.address + elements * sim_element_bytes(out.format);
  EACH_JUNK(junk, kernel->core) {
    if (is_from_here(junk, kernel) && junk->spill.kind == SIM_WRITTEN_PAST)
      return start >= sim_cb_end_address(&kernel->core->cbs[junk->spill.cb]);
  }
  return false;
}

/* Whether the step leaves the junk harmless. Junk may pass through DST only by a plain copy and a
   pack. A copy also cuts the junk from `source`, the span of its first operand. */
static bool passes(const sim_kernel *kernel, sim_junk *junk, const sim_engine_event *step,
                   sim_span *source) {
  sim_span tail = junk->spill.span;
  if (step->op == SIM_OP_PACK)
    return !(junk->slots >> step->slot & 1) ||
           (is_plain(step, step->out) && spills_from(kernel, step->out, junk->sound_elements));
  if (step->op != SIM_OP_COPY) return false;
  if (is_empty(tail)) return true;
  if (!is_plain(step, step->a) || tail.start <= source->start) return false;
  source->end = tail.start;
  uint32_t elements = (tail.start - source->start) / sim_element_bytes(step->a.format);
  junk->sound_elements = junk->slots ? (uint32_t)sim_min(junk->sound_elements, elements) : elements;
  junk->slots |= 1U << step->slot;
  junk->spill.span = (sim_span){0};
  return true;
}

/* Whatever is packed past the end of a buffer is lost, so it must be junk and not part of a
   result. */
static sim_step check_loss(sim_kernel *kernel, const sim_engine_event *step) {
  EACH_JUNK(junk, kernel->core) {
    if (step->op == SIM_OP_PACK && junk->slots >> step->slot & 1) return SIM_OK;
  }
  EACH_JUNK(junk, kernel->core) {
    if (is_from_here(junk, kernel) && junk->spill.kind == SIM_WRITTEN_PAST &&
        sim_spans_meet(junk->spill.span, span_at(step->out.address, step->out.bytes)))
      return sim_raise(kernel, &junk->error, "loses that part of its result");
  }
  return SIM_OK;
}

static sim_step see_engine(sim_kernel *kernel, const sim_engine_event *step) {
  sim_span a = extent_of(step, step->a), out = extent_of(step, step->out);
  EACH_JUNK(junk, kernel->core) {
    if (junk->spill.kind == SIM_UNPACKED_PAST && !passes(kernel, junk, step, &a))
      return use(kernel, junk);
  }
  SIM_TRY(check_loss(kernel, step));
  SIM_TRY(see_read(kernel, a));
  SIM_TRY(see_read(kernel, extent_of(step, step->b)));
  if (step->accumulates) SIM_TRY(see_read(kernel, out));
  return out.end == UINT32_MAX ? SIM_OK : see_write(kernel, out);
}

static sim_step dispatch(sim_kernel *kernel, const sim_event *event) {
  const sim_access_event *access = &event->access;
  switch (event->kind) {
  case SIM_EVENT_TRANSFER: return see_transfer(kernel, event->transfer.near, event->transfer.far);
  case SIM_EVENT_PUSH: return see_push(kernel, event->cb.index, event->cb.pages);
  case SIM_EVENT_WAIT:
    see_wait(kernel, &kernel->core->cbs[event->cb.index], event->cb.pages);
    return SIM_OK;
  case SIM_EVENT_ENGINE: return see_engine(kernel, &event->engine);
  case SIM_EVENT_LOAD:
  case SIM_EVENT_MET: return see_read(kernel, span_at(access->address, access->bytes));
  case SIM_EVENT_COPY:
    SIM_TRY(see_read(kernel, span_at(access->from, access->bytes)));
    return see_write(kernel, span_at(access->address, access->bytes));
  case SIM_EVENT_STORE:
  case SIM_EVENT_SET: return see_write(kernel, span_at(access->address, access->bytes));
  default: return SIM_OK;
  }
}

static sim_step see(void *lock, sim_kernel *kernel, const sim_event *event) {
  if (!kernel->core->junk && event->kind != SIM_EVENT_TRANSFER) return SIM_OK;
  pthread_mutex_lock(lock);
  sim_step step = dispatch(kernel, event);
  pthread_mutex_unlock(lock);
  return step;
}

static bool is_excusable(const sim_kernel *kernel, sim_spill spill, tanto_status code) {
  if (spill.kind == SIM_NO_SPILL || !sim_class_of(kernel)->is_machine_code ||
      sim_checks(kernel, SIM_STRICT) || sim_allows(&kernel->chip->launch->settings, code) ||
      spill.span.end > kernel->chip->arch->l1_bytes)
    return false;
  if (spill.kind != SIM_FROM_NOWHERE && kernel->core->cbs[spill.cb].config->persistent)
    return false;
  return is_expendable(kernel, spill);
}

static bool are_apart(sim_span a, sim_span b) {
  return !is_empty(a) && (a.end < b.start || b.end < a.start);
}

/* Adds the spill to the junk of the kernel's current line. Returns NULL if out of memory. */
static sim_junk *junk_for(sim_kernel *kernel, sim_spill spill) {
  enum { MOST_PIECES = 16 }; /* of one line, since every later event visits each */
  sim_core *core = kernel->core;
  uint32_t pieces = 0;
  EACH_JUNK(junk, core) {
    if (!is_from_here(junk, kernel) || junk->spill.kind != spill.kind || junk->spill.cb != spill.cb)
      continue;
    if (spill.kind == SIM_FROM_NOWHERE && are_apart(junk->spill.span, spill.span) &&
        ++pieces < MOST_PIECES)
      continue;
    junk->spill.span = join(junk->spill.span, spill.span);
    junk->signal = NULL;
    junk->informed = 0;
    return junk;
  }
  sim_junk *junk = malloc(sizeof *junk);
  if (!junk) return NULL;
  *junk = (sim_junk){core->junk, kernel, kernel->site, spill};
  const sim_cb *cb = &core->cbs[spill.cb];
  if (spill.kind == SIM_WRITTEN_PAST)
    junk->lap_end = cb->pushed + cb->config->pages - kernel->ports.of[spill.cb].back.page;
  if (!kernel->chip->has_junk) sim_listen(&kernel->chip->listeners, see, &kernel->chip->junk_lock);
  kernel->chip->has_junk = true;
  return core->junk = junk;
}

sim_step sim_report_spill(sim_kernel *kernel, sim_spill spill, tanto_status code,
                          const char *format, ...) {
  va_list args;
  va_start(args, format);
  pthread_mutex_lock(&kernel->chip->junk_lock);
  sim_junk *junk = is_excusable(kernel, spill, code) ? junk_for(kernel, spill) : NULL;
  sim_step step = sim_put_off(kernel, junk ? &junk->error : NULL, code, format, args);
  pthread_mutex_unlock(&kernel->chip->junk_lock);
  va_end(args);
  return step;
}

tanto_status sim_junk_host_reads(const sim_chip *chip, bool in_dram, sim_page place, uint32_t bytes,
                                 sim_error *error) {
  const sim_junk *junk =
      in_dram ? chip->dumped : junk_in(&chip->cores[place.bank], span_at(place.address, bytes));
  if (!junk) return TANTO_OK;
  *error = junk->error;
  sim_text_add(&error->message, "\n  the host reads those bytes");
  return error->code;
}

void sim_junk_host_writes(sim_chip *chip, bool in_dram, sim_page place, uint32_t bytes) {
  if (in_dram) return;
  EACH_JUNK(junk, &chip->cores[place.bank]) trim(&junk->spill.span, span_at(place.address, bytes));
}

void sim_junk_clear(sim_chip *chip) {
  if (!chip->has_junk) return;
  for (sim_core *core = chip->cores; core < chip->cores + sim_core_count(chip->arch); core++) {
    for (sim_junk *junk; (junk = core->junk); free(junk)) core->junk = junk->next;
  }
  chip->dumped = NULL;
  chip->has_junk = false;
}
