#include "sim/observers/check/undefined.h"

#include <stdlib.h>
#include <string.h>

#include "sim/chip/fault.h"
#include "sim/observers/check/written.h"

static size_t l1_bitmap_bytes(const sim_arch *arch) {
  return (size_t)sim_core_count(arch) * arch->l1_bytes / 8;
}

static void exchange(checker *c, const sim_buffer *buffer, bool loads) {
  uint32_t cores = sim_core_count(c->chip->arch), bytes = buffer->bank_bytes;
  bool will_clear = false;
  for (uint32_t core = 0; core < cores && !loads && !will_clear; core++)
    will_clear = !check_bits_all(check_l1_bits(c, core, buffer->address), bytes);
  check_bits kept;
  c->out_of_memory |= !check_written_bits(&c->chip->memory, buffer, will_clear, &kept);
  for (uint32_t core = 0; core < cores; core++, kept.at += bytes) {
    check_bits live = check_l1_bits(c, core, buffer->address);
    check_bits_copy(loads ? live : kept, loads ? kept : live, bytes);
  }
}

static void exchange_all(checker *c, bool loads) {
  sim_memory *memory = &c->chip->memory;
  pthread_mutex_lock(&memory->lock);
  SIM_EACH_EXTENT(extent, &memory->l1_space) exchange(c, extent->buffer, loads);
  pthread_mutex_unlock(&memory->lock);
}

/* Unowned L1 is not tracked between launches. Pipes may now lie over what the host wrote there. */
static void define_unowned(const checker *c) {
  const sim_unowned *unowned = &c->chip->memory.unowned;
  if (atomic_load(&unowned->l1_rule) == SIM_FORBIDDEN) return;
  uint32_t top = c->chip->launch->l1_top;
  for (uint32_t core = 0; core < sim_core_count(c->chip->arch); core++) {
    struct sim_host_wrote span = unowned->host_wrote[core];
    check_bits_fill(check_l1_bits(c, core, top), c->chip->arch->l1_bytes - top, true);
    check_bits_fill(check_l1_bits(c, core, span.start), span.end - span.start, true);
  }
}

void check_undefined_begin(checker *c) {
  c->l1_defined = check_got(c, sim_map(l1_bitmap_bytes(c->chip->arch)));
  if (!c->l1_defined) return;
  define_unowned(c);
  exchange_all(c, true);
}

void check_undefined_end(checker *c) {
  if (!c->l1_defined) return;
  exchange_all(c, false);
  sim_unmap(c->l1_defined, l1_bitmap_bytes(c->chip->arch));
}

static check_bits bits_of(checker *c, const check_bytes *bytes, bool will_clear) {
  if (!bytes->buffer) return check_l1_bits(c, bytes->core, bytes->start);
  check_bits bits;
  c->out_of_memory |= !check_written_bits(&c->chip->memory, bytes->buffer, will_clear, &bits);
  return check_bits_after(bits, bytes->start);
}

void check_undefined_move(checker *c, const check_actor *actor, check_bytes to,
                          const check_bytes *from) {
  check_bits source = from ? bits_of(c, from, false) : (check_bits){NULL};
  bool defined = check_bits_all(source, to.count);
  check_bits target = bits_of(c, &to, !defined);
  if (defined) {
    check_bits_fill(target, to.count, true);
    return;
  }
  check_bits_copy(target, source, to.count);
  if (!to.buffer || !target.bits) return;
  sim_place place = sim_locate(actor->kernel, actor->kernel->site);
  check_written_blame(to.buffer, to.start, to.start + to.count, place.file, place.line,
                      sim_kernel_name(actor->kernel));
}

/* The interpreter tracks the processor's own RAM, so that has no bits here. */
static check_bits own_bits(const checker *c, const check_actor *actor, uint32_t address) {
  return address < SIM_RAM_BASE ? check_l1_bits(c, actor->clock.core, address) : (check_bits){NULL};
}

static sim_step copy(const checker *c, const check_actor *actor, const sim_access_event *access) {
  sim_kernel *kernel = actor->kernel;
  check_bits from = own_bits(c, actor, access->from), to = own_bits(c, actor, access->address);
  check_bits_copy(to, from, access->bytes);
  const uint8_t *source = access->bytes > 0 ? sim_undefined_in_ram(kernel, access->from) : NULL;
  for (uint32_t i = 0; source && i < access->bytes; i++)
    if (source[i]) check_bits_fill(check_bits_after(to, i), 1, false);
  if (access->address < SIM_RAM_BASE || check_bits_all(from, access->bytes)) return SIM_OK;
  SIM_TRY(sim_follow_ram(kernel));
  uint8_t *target = sim_undefined_in_ram(kernel, access->address);
  for (uint32_t i = 0; i < access->bytes; i++) {
    target[i] = check_bit(from, i) ? 0 : UINT8_MAX;
    if (target[i]) sim_cause_in_ram(kernel, access->address + i)->kind = SIM_FROM_MEMORY;
  }
  return SIM_OK;
}

static void load(checker *c, check_actor *actor, const sim_access_event *access) {
  check_bits bits = own_bits(c, actor, access->address);
  if (check_bits_all(bits, access->bytes)) return;
  sim_kernel *kernel = actor->kernel;
  bool scalar = access->bytes <= sizeof(uint32_t);
  uint32_t undefined = scalar ? 0 : UINT32_MAX;
  for (uint32_t i = 0; scalar && i < access->bytes; i++)
    if (!check_bit(bits, i)) undefined |= (uint32_t)UINT8_MAX << 8 * i;
  kernel->undefined.carried |= undefined;
  if (sim_class_of(kernel)->is_machine_code || !scalar) return;
  actor->undefined_get.held = true;
  actor->undefined_get.site = kernel->site;
  actor->undefined_get.value = 0;
  memcpy(&actor->undefined_get.value, kernel->core->l1 + access->address, access->bytes);
}

static void store(checker *c, const check_actor *actor, const sim_access_event *access) {
  uint32_t undefined = actor->kernel->undefined.carried;
  check_bits bits = own_bits(c, actor, access->address);
  check_bits_fill(bits, access->bytes, true);
  for (uint32_t i = 0; undefined && i < access->bytes; i++, undefined >>= 8)
    if (undefined & UINT8_MAX) check_bits_fill(check_bits_after(bits, i), 1, false);
}

sim_step check_undefined_access(checker *c, check_actor *actor, const sim_event *event) {
  const sim_access_event *access = &event->access;
  if (event->kind == SIM_EVENT_LOAD) {
    load(c, actor, access);
  } else if (event->kind == SIM_EVENT_COPY) {
    return copy(c, actor, access);
  } else if (event->kind != SIM_EVENT_MET) {
    store(c, actor, access);
  } else if (!check_bits_all(own_bits(c, actor, access->address), access->bytes)) {
    return sim_find(actor->kernel, TANTO_UNINITIALIZED,
                    "this wait is decided by the word at 0x%x, which nothing has set",
                    access->address);
  }
  return SIM_OK;
}

sim_step check_undefined_settle(check_actor *actor, const sim_event *event) {
  sim_kernel *kernel = actor->kernel;
  if (sim_class_of(kernel)->is_machine_code) return SIM_OK;
  bool held = actor->undefined_get.held;
  bool copies =
      held && event->kind == SIM_EVENT_STORE && event->access.value == actor->undefined_get.value;
  actor->undefined_get.held = false;
  kernel->undefined.carried = copies ? UINT32_MAX : 0;
  if (!held || copies) return SIM_OK;
  return sim_report_at(kernel, actor->undefined_get.site, SIM_FINDING, TANTO_UNINITIALIZED,
                       "this reads a value from memory that nothing wrote: write that memory "
                       "first, or stop before the padding");
}
