#include "sim/observers/check/race.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "sim/observers/check/happens_before.h"

static const char *name_of_way(check_key key) {
  static const char *const names[] = {
      [CHECK_LOAD] = "load",
      [CHECK_READ_SOURCE] = "NoC read from it",
      [CHECK_WRITE_SOURCE] = "NoC write from it",
      [CHECK_STORE] = "store",
      [CHECK_READ_TARGET] = "NoC read into it",
      [CHECK_WRITE_TARGET] = "NoC write to it",
      [CHECK_INCREMENT] = "increment",
  };
  if (key.actor % CHECK_THREADS >= CHECK_UNPACKER) return check_writes(key) ? "pack" : "unpack";
  if (key.multicast) return check_writes(key) ? "multicast to it" : "multicast from it";
  return names[key.way];
}

void check_describe(const checker *c, const check_access *access, char *text, size_t room) {
  const sim_kernel *kernel = c->actors[access->key.actor].kernel;
  sim_xy core = sim_logical_xy(c->chip->arch, kernel->core->index);
  sim_place place = sim_locate(kernel, access->site);
  snprintf(text, room, "the other is by the %s on core (%u,%u), at %s:%u", sim_kernel_noun(kernel),
           core.x, core.y, place.file, place.line);
}

static bool holds(const sim_core *core, const sim_arg *arg, const check_bytes *bytes) {
  if (!arg->name || arg->type == SIM_ARG_NUMBER) return false;
  if (bytes->buffer) return arg->buffer == bytes->buffer;
  if (arg->type == SIM_ARG_SEMAPHORE) return bytes->start == sim_semaphore_address(arg->index);
  if (arg->type == SIM_ARG_PIPE) {
    const sim_cb *cb = &core->cbs[arg->index];
    return cb->config && bytes->start >= cb->config->address &&
           bytes->start < sim_cb_end_address(cb);
  }
  return arg->buffer && arg->buffer->placement != SIM_IN_DRAM &&
         bytes->start - arg->buffer->address < arg->buffer->bank_bytes;
}

/* The index of the circular buffer that has the bytes, the last if several do; or -1. */
static int pipe_at(const checker *c, const check_bytes *bytes) {
  for (uint32_t i = c->chip->arch->cb_count; i-- > 0;)
    if (holds(&c->chip->cores[bytes->core], &(sim_arg){SIM_ARG_PIPE, "", i}, bytes)) return (int)i;
  return -1;
}

static sim_label object_at(const checker *c, const sim_kernel *kernel, const check_bytes *bytes) {
  const sim_core *core = &c->chip->cores[bytes->core];
  sim_label label = {""};
  for (uint32_t i = 0; i < kernel->args->item_count; i++) {
    if (!holds(core, &kernel->args->items[i], bytes)) continue;
    snprintf(label.text, sizeof label.text, "'%.30s'", kernel->args->items[i].name);
    return label;
  }
  uint64_t semaphore = (bytes->start - SIM_SEMAPHORE_BASE) / SIM_SEMAPHORE_STRIDE;
  if (bytes->buffer) {
    if (!bytes->buffer->is_unowned)
      snprintf(label.text, sizeof label.text, "the buffer at 0x%x", bytes->buffer->address);
  } else if (semaphore < SIM_MAX_SEMAPHORES) {
    snprintf(label.text, sizeof label.text, "semaphore %" PRIu64, semaphore);
  } else {
    int pipe = pipe_at(c, bytes);
    if (pipe >= 0) snprintf(label.text, sizeof label.text, "buffer %d", pipe);
  }
  return label;
}

sim_label check_name_of(const checker *c, const sim_kernel *kernel, check_bytes bytes) {
  sim_label object = object_at(c, kernel, &bytes), label;
  sim_xy core = sim_logical_xy(c->chip->arch, bytes.core);
  if (bytes.buffer && (bytes.buffer->is_unowned || sim_buffer_is_sharded(bytes.buffer))) {
    uint32_t index = (uint32_t)(bytes.start / bytes.buffer->bank_bytes);
    snprintf(label.text, sizeof label.text, "%.32s%s0x%x of DRAM bank %u", object.text,
             object.text[0] ? ", " : "",
             bytes.buffer->address + (uint32_t)(bytes.start % bytes.buffer->bank_bytes),
             bytes.buffer->is_unowned ? index : bytes.buffer->shard.cores[index]);
  } else if (bytes.buffer)
    snprintf(label.text, sizeof label.text, "%.32s, byte %" PRIu64 " in DRAM", object.text,
             bytes.start);
  else
    snprintf(label.text, sizeof label.text, "%.32s%sL1 0x%x of core (%u,%u)", object.text,
             object.text[0] ? ", " : "", (uint32_t)bytes.start, core.x, core.y);
  return label;
}

static sim_label barrier_of(const checker *c, check_key key) {
  return sim_barrier_for(c->actors[key.actor].kernel, key.noc, key.manner, check_stage_of(key));
}

/* The kernel whose access is `now` knows that the transfer `old` has started. */
static void advise_barrier(sim_text *text, const checker *c, check_key old) {
  bool lands = old.way == CHECK_WRITE_TARGET;
  sim_text_add(text, "the %s, so ",
               lands                           ? "write may not have landed"
               : old.way == CHECK_WRITE_SOURCE ? "write may not have left"
                                               : "read may be in flight");
  const sim_kernel *kernel = c->actors[old.actor].kernel;
  if (lands && old.manner.posted) sim_text_add(text, "do not post it");
  else if (old.way == CHECK_WRITE_SOURCE && !old.manner.posted && kernel->noc.in_metal)
    /* A flush alone would leave the write in flight at the kernel's end. */
    sim_text_add(text, "put %s after that write, or %s if a barrier comes later",
                 sim_barrier_for(kernel, old.noc, old.manner, SIM_WRITES_LANDED).text,
                 barrier_of(c, old).text);
  else
    sim_text_add(text, "put %s after that %s", barrier_of(c, old).text,
                 lands || old.way == CHECK_WRITE_SOURCE ? "write" : "read");
  if (lands && !old.multicast && old.route != CHECK_TO_DRAM && kernel->noc.in_metal)
    sim_text_add(text, ", or let what depends on it follow it on NoC %u and virtual channel %u",
                 (unsigned)old.noc, old.manner.detour ^ (unsigned)SIM_USUAL_CHANNEL);
}

static void advise(sim_text *text, const checker *c, const check_access *now,
                   const check_access *old, const check_bytes *bytes) {
  bool on_one_core = now->key.actor / CHECK_THREADS == old->key.actor / CHECK_THREADS;
  sim_text_clear(text);
  if (now->key.way == CHECK_INCREMENT || old->key.way == CHECK_INCREMENT)
    sim_text_add(text, "reset a semaphore only after waiting for all its increments, and before "
                       "letting the next ones start");
  else if (check_known(&c->actors[now->key.actor].clock, old->key.actor) >= old->time)
    advise_barrier(text, c, old->key);
  else if (on_one_core && !bytes->buffer && pipe_at(c, bytes) >= 0)
    sim_text_add(text,
                 "reserve a pipe's frame before writing it, and wait for it before reading it");
  else
    sim_text_add(
        text, "let one %s signal a semaphore that the other waits for, or give each its own bytes",
        on_one_core ? "kernel" : "core");
}

__attribute__((cold, noinline)) static sim_step report(const checker *c, const check_access *now,
                                                       const check_access *old, check_bytes bytes) {
  sim_kernel *kernel = c->actors[now->key.actor].kernel;
  char other[SIM_PATH_BYTES];
  check_describe(c, old, other, sizeof other);
  const char *name = name_of_way(old->key);
  sim_text advice;
  advise(&advice, c, now, old, &bytes);
  return sim_find(kernel, TANTO_RACE,
                  "at %s, this %s and %s %s can happen in either order: %s\n  %s",
                  check_name_of(c, kernel, bytes).text, name_of_way(now->key),
                  name[0] == 'i' || name[0] == 'u' ? "an" : "a", name, advice.chars, other);
}

static bool can_race(check_key now, check_key old, bool changes_nothing) {
  if (!check_writes(now) && !check_writes(old)) return false;
  if (now.way == CHECK_INCREMENT && old.way == CHECK_INCREMENT) return false;
  if (changes_nothing && old.way != CHECK_INCREMENT) return false;
  if (now.actor != old.actor) return true;
  if (old.way == CHECK_LOAD || old.way == CHECK_STORE) return false;
  bool follows = now.way == CHECK_READ_SOURCE
                     ? old.way == CHECK_WRITE_TARGET
                     : now.way >= CHECK_WRITE_TARGET && old.way >= CHECK_WRITE_TARGET;
  return !(follows && now.noc == old.noc && check_channel_of(now) == check_channel_of(old));
}

void check_note_read(checker *c, check_actor *actor, check_bytes from, uint32_t to) {
  if (!actor->reads) actor->reads = check_got(c, malloc(CHECK_READS * sizeof *actor->reads));
  if (actor->reads) actor->reads[actor->read_count++ % CHECK_READS] = (struct check_read){from, to};
}

/* Whether the actor's newest read brings the same bytes as its last read into that memory. */
__attribute__((cold)) static bool repeats_read(const check_actor *actor) {
  uint64_t newest = actor->read_count - 1;
  const struct check_read *now = &actor->reads[newest % CHECK_READS];
  for (uint64_t back = 1; back <= newest && back < CHECK_READS; back++) {
    const struct check_read *old = &actor->reads[(newest - back) % CHECK_READS];
    if (old->to >= now->to + now->from.count || now->to >= old->to + old->from.count) continue;
    return old->to == now->to && old->from.count == now->from.count &&
           old->from.buffer == now->from.buffer && old->from.start == now->from.start &&
           (now->from.buffer || old->from.core == now->from.core);
  }
  return false;
}

static const check_range *find_open(const checker *c, const check_lane *lane, uint32_t start,
                                    uint32_t end, const check_clock *clock) {
  uint32_t over_until = 0;
  for (uint32_t i = check_lane_find(lane, start); i < lane->count; i++) {
    const check_range *range = &lane->ranges[i];
    if (range->start >= end) break;
    if (range->time <= over_until) continue;
    if (!check_is_over(c, lane->key, range->time, clock)) return range;
    over_until = range->time;
  }
  return NULL;
}

static check_shadow *shadow_of(checker *c, const check_bytes *bytes) {
  if (!bytes->buffer) {
    check_shadow *l1 = &c->cores[bytes->core].l1;
    return l1->chunks || check_shadow_init(l1, c->chip->arch->l1_bytes) ? l1 : NULL;
  }
  for (check_dram *dram = c->drams; dram; dram = dram->next)
    if (dram->buffer == bytes->buffer) return &dram->shadow;
  check_dram *dram = malloc(sizeof *dram);
  if (!dram) return NULL;
  *dram = (check_dram){bytes->buffer, .next = c->drams};
  c->drams = dram;
  return check_shadow_init(&dram->shadow, bytes->buffer->backing_bytes) ? &dram->shadow : NULL;
}

sim_step check_touch(checker *c, const check_access *access, check_bytes bytes,
                     bool changes_nothing) {
  const check_shadow *shadow = c->out_of_memory ? NULL : check_got(c, shadow_of(c, &bytes));
  if (!shadow) return SIM_OK;
  const check_clock *clock = &c->actors[access->key.actor].clock;
  bool reported = false;
  for (uint64_t at = bytes.start, stop = at + bytes.count; at < stop;) {
    uint64_t base = at - at % CHECK_CHUNK_BYTES;
    check_chunk *chunk = &shadow->chunks[base / CHECK_CHUNK_BYTES];
    uint32_t start = (uint32_t)(at - base), end = (uint32_t)sim_min(stop - base, CHECK_CHUNK_BYTES);
    for (uint32_t i = 0; i < chunk->count && !reported; i++) {
      const check_lane *lane = &chunk->lanes[i];
      if (!can_race(access->key, lane->key, changes_nothing)) continue;
      const check_range *open = find_open(c, lane, start, end, clock);
      if (!open) continue;
      if (access->key.way == CHECK_READ_TARGET && lane->key.way == CHECK_READ_TARGET &&
          access->key.actor == lane->key.actor && repeats_read(&c->actors[lane->key.actor]))
        continue;
      bytes.start = base + sim_max(start, open->start);
      SIM_TRY(report(c, access, &(check_access){lane->key, open->time, open->site}, bytes));
      reported = true;
    }
    c->out_of_memory |= !check_chunk_record(chunk, access, start, end);
    at = base + end;
  }
  return SIM_OK;
}
