#include "sim/observers/debug/watches.h"

#include <math.h>
#include <stdio.h>

#include "sim/compute/dst.h"

static bool covers(uint32_t start, uint32_t bytes, sim_l1_place place) {
  return place.address - start < bytes;
}

static bool sends_to(const struct sim_transfer_event *transfer, sim_l1_place place) {
  const sim_far *far = &transfer->far;
  bool reaches = far->kind == SIM_AT_CORES ? sim_cores_has(far->targets, place.core)
                                           : far->kind == SIM_AT_CORE && far->core == place.core;
  return reaches && covers(far->address, transfer->near.bytes, place);
}

static bool packs_to(const sim_engine_event *step, sim_l1_place place) {
  if (step->op < SIM_OP_PACK) return false;
  uint32_t bytes, runs = sim_runs_of(step->out, step->op == SIM_OP_PACK ? 1 : step->tiles, &bytes);
  for (uint32_t i = 0; i < runs; i++)
    if (covers(step->out.address + i * step->out.pitch, bytes, place)) return true;
  return false;
}

static bool writes_to(const sim_kernel *kernel, const sim_event *event, sim_l1_place place) {
  bool is_own = kernel->core->index == place.core;
  const sim_transfer *near = &event->transfer.near;
  switch (event->kind) {
  case SIM_EVENT_TRANSFER:
    if (near->direction == SIM_READ) return is_own && covers(near->address, near->bytes, place);
    return sends_to(&event->transfer, place);
  case SIM_EVENT_INCREMENT: return sends_to(&event->transfer, place);
  case SIM_EVENT_STORE:
  case SIM_EVENT_COPY:
  case SIM_EVENT_SET: return is_own && covers(event->access.address, event->access.bytes, place);
  case SIM_EVENT_ENGINE: return is_own && packs_to(&event->engine, place);
  default: return false;
  }
}

static uint32_t word_around(const sim_chip *chip, sim_l1_place place) {
  return sim_word_load(chip->cores[place.core].l1 + (place.address & -sizeof(uint32_t)));
}

bool sim_watches_expect(sim_watches *w, const sim_points *points, const sim_kernel *kernel,
                        const sim_event *event) {
  struct sim_watched_dst *dst = &w->dsts[kernel->core->index];
  if (event->kind == SIM_EVENT_DST && event->dst == SIM_DST_ACQUIRE) dst->tainted = 0;
  bool computes = event->kind == SIM_EVENT_ENGINE && event->engine.op < SIM_OP_PACK &&
                  points->nan && sim_cores_has(&points->cores, kernel->core->index);
  dst->has_changed |= computes;
  for (size_t i = 0; w->writer != kernel && i < points->address_count; i++) {
    if (!writes_to(kernel, event, points->addresses[i])) continue;
    w->writer = kernel;
    w->place = points->addresses[i];
    w->old_word = word_around(kernel->chip, w->place);
    w->may_land_late = kernel->noc.late &&
                       (event->kind == SIM_EVENT_TRANSFER || event->kind == SIM_EVENT_INCREMENT);
  }
  return computes || w->writer == kernel;
}

bool sim_watches_saw_write(sim_watches *w, const sim_kernel *kernel, sim_label *seen) {
  if (w->writer != kernel) return false;
  w->writer = NULL;
  sim_xy at = sim_logical_xy(kernel->chip->arch, w->place.core);
  uint32_t word = word_around(kernel->chip, w->place);
  if (w->may_land_late && word == w->old_word)
    snprintf(seen->text, sizeof seen->text,
             "a write to 0x%x on core (%u,%u), which may land later: its word is still 0x%08x",
             w->place.address, at.x, at.y, word);
  else
    snprintf(seen->text, sizeof seen->text,
             "a write to 0x%x on core (%u,%u): its word was 0x%08x, and is 0x%08x",
             w->place.address, at.x, at.y, w->old_word, word);
  return true;
}

static bool describe_nan(const sim_core *core, uint32_t slot, sim_label *seen) {
  sim_tile tile;
  if (sim_is_integer(sim_dst_copy(core, slot, &tile))) return false;
  int count = 0;
  for (uint32_t i = 0; i < SIM_TILE_SIZE; i++) count += !isfinite(sim_float_of(tile.words[i]));
  for (uint32_t i = 0; count > 0 && i < SIM_TILE_SIZE; i++) {
    uint32_t row = i / SIM_TILE_SIDE, column = i % SIM_TILE_SIDE;
    float value = sim_float_of(tile.words[sim_shaped_offset(SIM_FULL_TILE, row, column)]);
    if (isfinite(value)) continue;
    snprintf(seen->text, sizeof seen->text,
             "%s in slot %u of DST, at row %u and column %u: %d of its elements %s not finite",
             isnan(value) ? "NaN"
             : value < 0  ? "-inf"
                          : "inf",
             slot, row, column, count, count == 1 ? "is" : "are");
    return true;
  }
  return false;
}

/* One call can write several slots. */
bool sim_watches_saw_nan(sim_watches *w, const sim_points *points, const sim_kernel *kernel,
                         sim_label *seen) {
  struct sim_watched_dst *dst = &w->dsts[kernel->core->index];
  if (kernel->kind != TANTO_MATH || !dst->has_changed) return false;
  uint32_t before = dst->tainted;
  *dst = (struct sim_watched_dst){0};
  for (uint32_t slot = sim_dst_capacity(kernel->config); slot-- > 0;)
    dst->tainted |= describe_nan(kernel->core, slot, before >> slot & 1 ? &(sim_label){0} : seen)
                    << slot;
  return points->nan && (dst->tainted & ~before) != 0;
}
