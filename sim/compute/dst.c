#include "sim/compute/dst.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/chip/fault.h"
#include "sim/engine/ieee/convert.h"

static const sim_tile zeroes;

/* Metalium gives DST 5-bit exponents unless a buffer asks for 8, which float32 does not. */
static void choose_exponents(sim_kernel *kernel) {
  bool has_floats = false, has_short = false, has_long = false;
  for (uint32_t cb = 0; cb < SIM_MAX_CBS; cb++) {
    if (!kernel->core->cbs[cb].config) continue;
    tanto_data_format format = kernel->core->cbs[cb].config->format;
    has_floats |= !sim_is_integer(format);
    has_short |= format == TANTO_FLOAT16 || format == TANTO_INT8;
    has_long |= format == TANTO_BFLOAT16 || sim_is_block(format);
  }
  sim_dst *dst = &sim_compute_of(kernel)->dst;
  dst->holds_float16 = has_floats && !has_long;
  dst->mixes_exponents = has_short && has_long;
}

sim_step sim_compute_start(sim_kernel *kernel) {
  sim_core *core = kernel->core;
  if (!core->compute) core->compute = aligned_alloc(_Alignof(sim_compute), sizeof(sim_compute));
  if (!core->compute)
    return sim_fail(kernel, TANTO_OUT_OF_MEMORY, "no host memory for a core's DST");
  memset(core->compute, 0, offsetof(sim_compute, slots));
  choose_exponents(kernel);
  return SIM_OK;
}

static uint32_t line_of(const sim_kernel *kernel, sim_site site) {
  return sim_locate(kernel, site).line;
}

static sim_tile *tile_of(sim_compute *compute, uint32_t section, uint32_t index) {
  return &compute->slots[section % SIM_DST_BANKS * SIM_MAX_SLOTS + index];
}

static sim_slot slot_of(sim_compute *compute, uint32_t section, uint32_t index) {
  const sim_bank *bank = &compute->dst.banks[section % SIM_DST_BANKS];
  if (!(bank->written >> index & 1)) return (sim_slot){&zeroes, TANTO_FLOAT32, .empty = true};
  return (sim_slot){tile_of(compute, section, index), bank->formats[index],
                    .reduced = bank->reduced >> index & 1, .bits = bank->bits[index]};
}

/* The sections that the math thread has finished and the pack thread has not. */
static int32_t backlog(const sim_dst *dst) { return (int32_t)(dst->committed - dst->released); }

static bool is_free(const sim_dst *dst) {
  return !dst->acquired && !dst->waited && backlog(dst) == 0;
}

static sim_step report_missing_commit(sim_kernel *kernel, const sim_dst *dst) {
  return sim_find(kernel, TANTO_DST_PROTOCOL,
                  "the pack thread would wait for ever at line %u, since that section is never "
                  "committed: call tile_regs_commit() after its math",
                  line_of(kernel, dst->waited_at));
}

sim_step sim_dst_acquire(sim_kernel *kernel) {
  sim_dst *dst = &sim_compute_of(kernel)->dst;
  if (backlog(dst) < 0) SIM_TRY(report_missing_commit(kernel, dst));
  if (backlog(dst) >= SIM_DST_BANKS)
    SIM_TRY(sim_find(kernel, TANTO_DST_PROTOCOL,
                     "the math thread would wait here for DST, since two earlier sections are not "
                     "released: end each with tile_regs_wait() and tile_regs_release()"));
  SIM_OBSERVE(kernel, SIM_EVENT_DST, .dst = SIM_DST_ACQUIRE);
  /* Back to the first bank when possible, which is the one in the host's cache. */
  if (is_free(dst)) dst->committed = dst->released = 0;
  dst->acquired = true;
  dst->acquired_at = kernel->site;
  return SIM_OK;
}

sim_step sim_dst_commit(sim_kernel *kernel) {
  sim_dst *dst = &sim_compute_of(kernel)->dst;
  if (!dst->acquired)
    SIM_TRY(sim_find(kernel, TANTO_DST_PROTOCOL,
                     "DST is committed but was not acquired: call tile_regs_acquire() first, or "
                     "remove this call"));
  SIM_OBSERVE(kernel, SIM_EVENT_DST, .dst = SIM_DST_COMMIT);
  dst->acquired = false;
  dst->committed++;
  dst->early_buffers = 0;
  return SIM_OK;
}

sim_step sim_dst_wait(sim_kernel *kernel) {
  sim_dst *dst = &sim_compute_of(kernel)->dst;
  if (dst->waited && backlog(dst) + dst->acquired > 1)
    SIM_TRY(
        sim_find(kernel, TANTO_DST_PROTOCOL,
                 "the pack thread still holds the section that it waited for at line %u, and "
                 "would pack from it again: call tile_regs_release() after that section's packs",
                 line_of(kernel, dst->waited_at)));
  if (backlog(dst) < 0) SIM_TRY(report_missing_commit(kernel, dst));
  SIM_OBSERVE(kernel, SIM_EVENT_DST, .dst = SIM_DST_WAIT);
  dst->waited = true;
  dst->waited_at = kernel->site;
  return SIM_OK;
}

sim_step sim_dst_release(sim_kernel *kernel) {
  sim_dst *dst = &sim_compute_of(kernel)->dst;
  if (!dst->waited)
    SIM_TRY(sim_find(kernel, TANTO_DST_PROTOCOL,
                     "DST is released, and so cleared, without waiting for the math thread: call "
                     "tile_regs_wait() first, or remove this call"));
  SIM_OBSERVE(kernel, SIM_EVENT_DST, .dst = SIM_DST_RELEASE);
  sim_bank *bank = &dst->banks[dst->released++ % SIM_DST_BANKS];
  bank->written = bank->packed = bank->reduced = bank->unflushed = 0;
  dst->waited = false;
  return SIM_OK;
}

sim_step sim_compute_finish(sim_kernel *kernel) {
  const sim_dst *dst = &sim_compute_of(kernel)->dst;
  if (backlog(dst) < dst->waited) return report_missing_commit(kernel, dst);
  if (!is_free(dst) && sim_checks(kernel, SIM_PEDANTIC))
    sim_warn(kernel, TANTO_DST_PROTOCOL,
             "the kernel returns without releasing the DST that it acquired at line %u",
             line_of(kernel, dst->acquired_at));
  return SIM_OK;
}

sim_step sim_dst_check_size(sim_kernel *kernel, uint64_t end) {
  const sim_kernel_config *config = kernel->config;
  if (end <= sim_dst_capacity(config)) return SIM_OK;
  return sim_fail(kernel, TANTO_DST_OVERFLOW,
                  "slot %" PRIu64 " does not exist: a %d-bit DST in %s sync has %u slots, so work "
                  "on fewer tiles at a time%s",
                  end - 1, config->fp32_dst ? 32 : 16, config->full_sync ? "full" : "half",
                  sim_dst_capacity(config), config->full_sync ? "" : ", or set full_sync");
}

sim_step sim_dst_check_free(sim_kernel *kernel, uint64_t slots) {
  const sim_dst *dst = &sim_compute_of(kernel)->dst;
  SIM_TRY(sim_dst_check_size(kernel, slots));
  if (is_free(dst)) return SIM_OK;
  return sim_find(kernel, TANTO_DST_PROTOCOL,
                  "this call takes DST itself, but the kernel has held it since line %u: end that "
                  "section first",
                  line_of(kernel, dst->acquired_at));
}

sim_step sim_dst_check_width(sim_kernel *kernel, tanto_data_format format) {
  if (kernel->config->fp32_dst || !sim_is_integer(format) || sim_formats[format].bits < 32)
    return SIM_OK;
  return sim_find(kernel, TANTO_FORMAT_MISMATCH,
                  "%s is written as 32 bits into a 16-bit DST, which mixes the two widths: %s",
                  sim_format_names[format],
                  sim_compute_of(kernel)->in_tanto ? "use a math<T> whose T has 32 bits"
                                                   : "set the kernel's option fp32_dst");
}

static sim_step check_math_may(sim_kernel *kernel, uint32_t index) {
  const sim_dst *dst = &sim_compute_of(kernel)->dst;
  SIM_TRY(sim_dst_check_size(kernel, (uint64_t)index + 1));
  if (!dst->acquired)
    return sim_find(kernel, TANTO_DST_PROTOCOL,
                    "the math thread does not hold DST: do this between tile_regs_acquire() and "
                    "tile_regs_commit()");
  if (backlog(dst) < 0) return report_missing_commit(kernel, dst);
  return SIM_OK;
}

void sim_dst_flush_later(sim_kernel *kernel, uint32_t index) {
  sim_dst *dst = &sim_compute_of(kernel)->dst;
  dst->banks[dst->committed % SIM_DST_BANKS].unflushed |= 1U << index;
}

static void flush(sim_tile *tile) {
  for (size_t i = 0; i < SIM_TILE_SIZE; i++)
    tile->words[i] &= tile->words[i] & 0x7F800000U ? ~0U : 0;
}

sim_step sim_dst_source(sim_kernel *kernel, uint32_t index, sim_slot *slot) {
  sim_compute *compute = sim_compute_of(kernel);
  SIM_TRY(check_math_may(kernel, index));
  *slot = slot_of(compute, compute->dst.committed, index);
  if (compute->dst.banks[compute->dst.committed % SIM_DST_BANKS].unflushed >> index & 1 &&
      kernel->primitive->api != SIM_FOR_CONTRACT)
    flush(tile_of(compute, compute->dst.committed, index));
  /* Tanto promises zeroes. */
  if (slot->empty && !compute->in_tanto && sim_checks(kernel, SIM_PEDANTIC))
    sim_warn(kernel, TANTO_DST_PROTOCOL, "slot %u is read, but holds no data", index);
  return SIM_OK;
}

sim_step sim_dst_target(sim_kernel *kernel, uint32_t index, sim_target *target) {
  sim_compute *compute = sim_compute_of(kernel);
  SIM_TRY(check_math_may(kernel, index));
  const sim_bank *bank = &compute->dst.banks[compute->dst.committed % SIM_DST_BANKS];
  if (bank->packed >> index & 1)
    SIM_TRY(sim_find(kernel, TANTO_DST_PROTOCOL,
                     "slot %u is written after its pack at line %u. On the chip all of a section's "
                     "packs follow all of its math, so that pack would see this: use another slot, "
                     "or a new section",
                     index, line_of(kernel, bank->packed_at[index])));
  *target = (sim_target){tile_of(compute, compute->dst.committed, index), sim_dst_precision(kernel),
                         !(bank->written >> index & 1)};
  return SIM_OK;
}

sim_step sim_dst_accumulator(sim_kernel *kernel, uint32_t index, tanto_data_format format,
                             sim_target *target) {
  const sim_dst *dst = &sim_compute_of(kernel)->dst;
  SIM_TRY(sim_dst_target(kernel, index, target));
  bool integers = sim_is_integer(dst->banks[dst->committed % SIM_DST_BANKS].formats[index]);
  if (target->empty || integers == sim_is_integer(format)) return SIM_OK;
  return sim_fail(kernel, TANTO_FORMAT_MISMATCH,
                  "slot %u holds %s, and this adds %s onto it: typecast it, or use a fresh slot",
                  index, integers ? "integers" : "floats", integers ? "floats" : "integers");
}

void sim_dst_wrote(sim_kernel *kernel, uint32_t index, tanto_data_format format, sim_write how) {
  sim_compute *compute = sim_compute_of(kernel);
  sim_bank *bank = &compute->dst.banks[compute->dst.committed % SIM_DST_BANKS];
  bank->written |= 1U << index;
  bank->unflushed &= ~(1U << index);
  bank->formats[index] = (uint8_t)format;
  bank->bits[index] = 0;
  if (how == SIM_REPLACED) bank->reduced &= ~(1U << index);
  if (how == SIM_REDUCED) bank->reduced |= 1U << index;
  if (kernel->config->fp32_dst) return;
  sim_tile *tile = tile_of(compute, compute->dst.committed, index);
  if (sim_is_integer(format))
    for (size_t i = 0; i < SIM_TILE_SIZE; i++) tile->words[i] &= UINT16_MAX;
  else if (sim_dst_precision(kernel) == TANTO_FLOAT16) sim_round_as_float16_dst(tile->floats);
}

void sim_dst_note_width(sim_kernel *kernel, uint32_t index, tanto_data_format format) {
  sim_dst *dst = &sim_compute_of(kernel)->dst;
  dst->banks[dst->committed % SIM_DST_BANKS].bits[index] = (uint8_t)sim_formats[format].bits;
}

sim_step sim_dst_take(sim_kernel *kernel, uint32_t index, uint32_t cb, sim_slot *slot) {
  sim_compute *compute = sim_compute_of(kernel);
  sim_dst *dst = &compute->dst;
  SIM_TRY(sim_dst_check_size(kernel, (uint64_t)index + 1));
  if (!dst->waited)
    SIM_TRY(sim_find(kernel, TANTO_DST_PROTOCOL,
                     "the pack thread does not hold DST: pack between tile_regs_wait() and "
                     "tile_regs_release()"));
  if (dst->mixes_exponents && !compute->in_tanto)
    sim_warn(kernel, TANTO_FORMAT_MISMATCH,
             "Metalium builds no kernel whose buffers mix float16 or int8 with bfloat16 or a block "
             "format: keep to one of the two groups, with float32 in between");
  *slot = slot_of(compute, dst->released, index);
  sim_bank *bank = &dst->banks[dst->released % SIM_DST_BANKS];
  bank->packed |= 1U << index;
  bank->packed_at[index] = kernel->site;
  if (backlog(dst) == 0 && !(dst->early_buffers >> cb & 1)) {
    dst->early_buffers |= UINT64_C(1) << cb;
    dst->pushed_before[cb] = kernel->core->cbs[cb].pushed;
  }
  return SIM_OK;
}

sim_step sim_dst_check_feedback(sim_kernel *kernel, uint32_t cb, uint32_t pages) {
  const sim_dst *dst = &sim_compute_of(kernel)->dst;
  if (!(dst->early_buffers >> cb & 1)) return SIM_OK;
  const sim_cb *buffer = &kernel->core->cbs[cb];
  uint32_t before = dst->pushed_before[cb];
  if (buffer->pushed == before || (int32_t)(buffer->popped + pages - before) <= 0) return SIM_OK;
  return sim_find(kernel, TANTO_DST_PROTOCOL,
                  "this needs what the same section packed into %s. On the chip that pack waits "
                  "for the section's math, which waits for the pack: end the section first",
                  sim_cb_label(kernel, cb).text);
}

tanto_data_format sim_dst_copy(const sim_core *core, uint32_t index, sim_tile *copy) {
  const sim_dst *dst = &core->compute->dst;
  sim_slot slot = slot_of(core->compute, dst->acquired ? dst->committed : dst->released, index);
  *copy = *slot.tile;
  return slot.format;
}

sim_step sim_dst_peek(sim_kernel *kernel, uint32_t index, sim_tile *copy,
                      tanto_data_format *format) {
  SIM_TRY(sim_dst_check_size(kernel, (uint64_t)index + 1));
  *format = sim_dst_copy(kernel->core, index, copy);
  return SIM_OK;
}
