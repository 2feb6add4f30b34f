#include "sim/compute/dst.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/chip/fault.h"
#include "sim/compute/borrowing.h"
#include "sim/engine/ieee/convert.h"
#include "sim/engine/ieee/engine.h"

static const sim_tile zeroes;

/* Metalium gives DST 5-bit exponents unless a buffer asks for 8, which float32 does not. */
static void choose_exponents(sim_kernel *kernel) {
  bool has_floats = false, has_short = false, has_long = false, is_all_float32 = true;
  for (uint64_t set = kernel->core->cb_set; set; set &= set - 1) {
    tanto_data_format format = kernel->core->cbs[__builtin_ctzll(set)].config->format;
    is_all_float32 &= format == TANTO_FLOAT32;
    has_floats |= !sim_is_integer(format);
    has_short |= format == TANTO_FLOAT16 || format == TANTO_INT8;
    has_long |= format == TANTO_BFLOAT16 || sim_is_block(format);
  }
  sim_dst *dst = &sim_compute_of(kernel)->dst;
  dst->holds_float16 = has_floats && !has_long;
  dst->unpacks_float16 = dst->holds_float16 && !(is_all_float32 && kernel->config->fp32_dst);
  dst->mixes_exponents = has_short && has_long;
}

/* The buffers that routine.h may use. Each page is a whole tile of floats, and no check applies. */
static sim_cb_set find_routine_buffers(const sim_kernel *kernel) {
  if (sim_checks(kernel, SIM_PEDANTIC) || sim_engine_of(kernel)->is_silicon) return 0;
  sim_cb_set buffers = 0;
  for (uint64_t set = kernel->core->cb_set; set; set &= set - 1) {
    int index = __builtin_ctzll(set);
    const sim_cb_config *config = kernel->core->cbs[index].config;
    if (!sim_is_integer(config->format) && sim_is_full_tile(config->tile) &&
        config->page_bytes == sim_tile_bytes(config->format))
      buffers |= (sim_cb_set)1 << index;
  }
  return buffers & ~kernel->config->unpack_to_dest;
}

sim_step sim_compute_start(sim_kernel *kernel) {
  sim_core *core = kernel->core;
  if (!core->compute) core->compute = aligned_alloc(_Alignof(sim_compute), sizeof(sim_compute));
  if (!core->compute)
    return sim_fail(kernel, TANTO_OUT_OF_MEMORY, "no host memory for a core's DST");
  memset(core->compute, 0, offsetof(sim_compute, slots));
  core->compute->engine =
      kernel->config->ieee ? &sim_ieee_engine : kernel->chip->launch->settings.engine;
  choose_exponents(kernel);
  core->compute->routine_buffers = find_routine_buffers(kernel);
  return SIM_OK;
}

static uint32_t line_of(const sim_kernel *kernel, sim_site site) {
  return sim_locate(kernel, site).line;
}

/* Where one slot of a section lies. */
typedef struct place {
  sim_bank *bank;
  sim_tile *tile;
  uint32_t index, bit;
} place;

static place place_in(sim_compute *compute, uint32_t section, uint32_t index) {
  return (place){sim_bank_of(compute, section), sim_slot_of(compute, section, index), index,
                 1U << index};
}

/* Past a half's last slot lies the other half, and past DST's end its start. */
SIM_INLINE place place_of(const sim_kernel *kernel, uint32_t section, uint32_t index) {
  sim_compute *compute = sim_compute_of(kernel);
  if (!compute->dst.has_overflowed) return place_in(compute, section, index);
  uint32_t capacity = sim_dst_capacity(kernel->config);
  return place_in(compute, section + (kernel->config->full_sync ? 0 : index / capacity),
                  index % capacity);
}

SIM_INLINE place for_math(const sim_kernel *kernel, uint32_t index) {
  return place_of(kernel, sim_compute_of(kernel)->dst.committed, index);
}

SIM_INLINE sim_slot slot_at(place at) {
  if (!(at.bank->written & at.bit)) return (sim_slot){&zeroes, TANTO_FLOAT32, .empty = true};
  return (sim_slot){at.tile, at.bank->formats[at.index], .reduced = at.bank->reduced & at.bit,
                    .bits = at.bank->bits[at.index]};
}

__attribute__((noinline)) static sim_typing retype(const sim_kernel *kernel, place at,
                                                   sim_typing to) {
  sim_typing from = {at.bank->formats[at.index], at.bank->bits[at.index]};
  if (at.bank->written & at.bit) sim_convert_cells(at.tile, from, to, sim_dst_precision(kernel));
  at.bank->formats[at.index] = to.format;
  at.bank->bits[at.index] = to.bits;
  return from;
}

SIM_INLINE void take_for(const sim_kernel *kernel, place at, tanto_data_format format) {
  if (at.bank->untyped & at.bit) retype(kernel, at, sim_typing_of(format));
}

sim_typing sim_dst_retype(sim_kernel *kernel, uint32_t index, sim_typing to) {
  return retype(kernel, for_math(kernel, index), to);
}

#define DOES_NOT_HOLD "the math thread does not hold DST"
#define HOLD_IT "do this between tile_regs_acquire() and tile_regs_commit()"

/* Reports a stray write as an error, because its result is used after all. */
static sim_step use_stray(sim_kernel *kernel, sim_bank *bank, uint32_t index) {
  bank->strays = 0;
  return sim_report_at(kernel, bank->stray_at[index], SIM_FINDING, TANTO_DST_PROTOCOL,
                       DOES_NOT_HOLD ": " HOLD_IT);
}

static void drop_strays(sim_kernel *kernel, sim_bank *bank, uint32_t slots) {
  for (slots &= bank->strays; slots; slots &= slots - 1) {
    bank->strays &= ~(slots & (0 - slots));
    sim_report_at(kernel, bank->stray_at[__builtin_ctz(slots)], SIM_WARNING, TANTO_DST_PROTOCOL,
                  DOES_NOT_HOLD ", and nothing uses this result: " HOLD_IT ", or remove the call");
  }
}

static void forget_strays(sim_kernel *kernel) {
  sim_bank *banks = sim_compute_of(kernel)->dst.banks;
  for (sim_bank *bank = banks; bank < banks + SIM_DST_BANKS; bank++) {
    bank->written &= ~bank->strays;
    bank->marked &= ~bank->strays;
    drop_strays(kernel, bank, UINT32_MAX);
  }
}

sim_step sim_dst_restart(sim_kernel *kernel) {
  forget_strays(kernel);
  return sim_borrowing_end(kernel);
}

/* Whether the next section's slots are none of an earlier one's. */
static bool has_room(const sim_kernel *kernel) {
  int32_t sections = sim_backlog(&sim_compute_of(kernel)->dst);
  return sections >= 0 && sections < (kernel->config->full_sync ? 1 : SIM_DST_BANKS);
}

static sim_step report_missing_commit(sim_kernel *kernel, const sim_dst *dst) {
  return sim_find(kernel, TANTO_DST_PROTOCOL,
                  "the pack thread would wait for ever at line %u, since that section is never "
                  "committed: call tile_regs_commit() after its math",
                  line_of(kernel, dst->waited_at));
}

sim_step sim_dst_acquire(sim_kernel *kernel) {
  sim_dst *dst = &sim_compute_of(kernel)->dst;
  if (sim_backlog(dst) < 0) SIM_TRY(report_missing_commit(kernel, dst));
  if (sim_backlog(dst) >= SIM_DST_BANKS)
    SIM_TRY(sim_find(kernel, TANTO_DST_PROTOCOL,
                     "the math thread would wait here for DST, since two earlier sections are not "
                     "released: end each with tile_regs_wait() and tile_regs_release()"));
  SIM_OBSERVE(kernel, SIM_EVENT_DST, .dst = SIM_DST_ACQUIRE);
  /* Back to the first bank when possible, which is the one in the host's cache. */
  if (sim_dst_is_free(dst) && !(dst->banks[0].written | dst->banks[1].written | dst->has_borrowed))
    dst->committed = dst->released = 0;
  dst->acquired = true;
  dst->acquired_at = kernel->site;
  return SIM_OK;
}

sim_step sim_dst_commit(sim_kernel *kernel) {
  sim_dst *dst = &sim_compute_of(kernel)->dst;
  sim_bank *bank = sim_bank_of(sim_compute_of(kernel), dst->committed);
  if (!dst->acquired && bank->strays)
    SIM_TRY(use_stray(kernel, bank, (uint32_t)__builtin_ctz(bank->strays)));
  else if (!dst->acquired)
    SIM_TRY(sim_report(kernel, sim_backlog(dst) == 0 ? SIM_WARNING : SIM_FINDING,
                       TANTO_DST_PROTOCOL,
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
  if (dst->waited && sim_backlog(dst) + dst->acquired > 1)
    SIM_TRY(
        sim_find(kernel, TANTO_DST_PROTOCOL,
                 "the pack thread still holds the section that it waited for at line %u, and "
                 "would pack from it again: call tile_regs_release() after that section's packs",
                 line_of(kernel, dst->waited_at)));
  if (sim_backlog(dst) < 0) SIM_TRY(report_missing_commit(kernel, dst));
  SIM_OBSERVE(kernel, SIM_EVENT_DST, .dst = SIM_DST_WAIT);
  dst->waited = true;
  dst->waited_at = kernel->site;
  return SIM_OK;
}

sim_step sim_dst_release(sim_kernel *kernel) {
  sim_dst *dst = &sim_compute_of(kernel)->dst;
  sim_bank *bank = sim_bank_of(sim_compute_of(kernel), dst->released);
  bool is_empty_section = sim_backlog(dst) == 1 && !dst->acquired && !bank->written;
  if (!dst->waited)
    SIM_TRY(sim_report(kernel, is_empty_section ? SIM_WARNING : SIM_FINDING, TANTO_DST_PROTOCOL,
                       "DST is released, and so cleared, without waiting for the math thread: call "
                       "tile_regs_wait() first, or remove this call"));
  SIM_OBSERVE(kernel, SIM_EVENT_DST, .dst = SIM_DST_RELEASE);
  drop_strays(kernel, bank, UINT32_MAX);
  dst->released++;
  bank->written = bank->packed = bank->reduced = bank->unflushed = bank->marked = bank->lent = 0;
  bank->untyped = 0;
  sim_note_release(kernel, dst);
  dst->waited = false;
  return SIM_OK;
}

sim_step sim_compute_finish(sim_kernel *kernel) {
  const sim_dst *dst = &sim_compute_of(kernel)->dst;
  forget_strays(kernel);
  if (sim_backlog(dst) < dst->waited) return report_missing_commit(kernel, dst);
  if (!sim_dst_is_free(dst) && sim_checks(kernel, SIM_PEDANTIC))
    sim_warn(kernel, TANTO_DST_PROTOCOL,
             "the kernel returns without releasing the DST that it acquired at line %u",
             line_of(kernel, dst->acquired_at));
  return SIM_OK;
}

__attribute__((cold, noinline)) static sim_step overflow(sim_kernel *kernel, sim_severity severity,
                                                         uint64_t end) {
  const sim_kernel_config *config = kernel->config;
  sim_compute_of(kernel)->dst.has_overflowed = true;
  return sim_report(kernel, end > SIM_MAX_SLOTS ? SIM_FAILURE : severity, TANTO_DST_OVERFLOW,
                    "slot %" PRIu64
                    " does not exist: a %d-bit DST in %s sync has %u slots, so work "
                    "on fewer tiles at a time%s",
                    end - 1, config->fp32_dst ? 32 : 16, config->full_sync ? "full" : "half",
                    sim_dst_capacity(config), config->full_sync ? "" : ", or set full_sync");
}

sim_step sim_dst_check_size(sim_kernel *kernel, uint64_t end) {
  return end <= sim_dst_capacity(kernel->config) ? SIM_OK : overflow(kernel, SIM_FINDING, end);
}

__attribute__((cold, noinline)) static sim_step borrow(sim_kernel *kernel, uint64_t end) {
  if (!sim_may_borrow(kernel, end)) return overflow(kernel, SIM_FINDING, end);
  sim_compute_of(kernel)->dst.has_borrowed = true;
  return overflow(kernel, SIM_WARNING, end);
}

sim_step sim_dst_check_reach(sim_kernel *kernel, uint64_t end) {
  return end <= sim_dst_capacity(kernel->config) ? SIM_OK : borrow(kernel, end);
}

sim_step sim_dst_check_free(sim_kernel *kernel, uint64_t slots) {
  sim_dst *dst = &sim_compute_of(kernel)->dst;
  SIM_TRY(sim_dst_check_size(kernel, slots));
  if (dst->has_borrowed) SIM_TRY(sim_borrowing_end(kernel));
  sim_note_release(kernel, dst);
  if (sim_dst_is_free(dst)) return SIM_OK;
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

SIM_INLINE sim_step check_math_may(sim_kernel *kernel, uint32_t index) {
  const sim_dst *dst = &sim_compute_of(kernel)->dst;
  SIM_TRY(sim_dst_check_reach(kernel, (uint64_t)index + 1));
  if (dst->has_borrowed) SIM_TRY(sim_borrowing_math(kernel, for_math(kernel, index).bank, index));
  if (!dst->acquired && !has_room(kernel))
    return sim_find(kernel, TANTO_DST_PROTOCOL, DOES_NOT_HOLD ": " HOLD_IT);
  if (sim_backlog(dst) < 0) return report_missing_commit(kernel, dst);
  return SIM_OK;
}

/* Math that does not hold DST may use its own results, but not those of the committed section. */
__attribute__((cold)) static sim_step check_stray_content(sim_kernel *kernel, place at) {
  const sim_dst *dst = &sim_compute_of(kernel)->dst;
  if (dst->acquired)
    return at.bank->strays & at.bit ? use_stray(kernel, at.bank, at.index) : SIM_OK;
  uint32_t committed = sim_backlog(dst) > 0 ? dst->banks[dst->released % SIM_DST_BANKS].written : 0;
  if (!(committed & ~at.bank->written & at.bit)) return SIM_OK;
  return sim_find(kernel, TANTO_DST_PROTOCOL, DOES_NOT_HOLD ": " HOLD_IT);
}

SIM_INLINE sim_step check_content(sim_kernel *kernel, place at, uint32_t index) {
  if (at.bank->lent) SIM_TRY(sim_borrowing_use(kernel, at.bank, index));
  bool is_usual = sim_compute_of(kernel)->dst.acquired && !at.bank->strays;
  return is_usual ? SIM_OK : check_stray_content(kernel, at);
}

void sim_dst_flush_later(sim_kernel *kernel, uint32_t index) {
  place at = for_math(kernel, index);
  at.bank->unflushed |= at.bit;
}

static void flush(sim_tile *tile) {
  for (size_t i = 0; i < SIM_TILE_SIZE; i++)
    tile->words[i] &= tile->words[i] & 0x7F800000U ? ~0U : 0;
}

sim_step sim_dst_source(sim_kernel *kernel, uint32_t index, sim_slot *slot) {
  sim_compute *compute = sim_compute_of(kernel);
  SIM_TRY(check_math_may(kernel, index));
  place at = for_math(kernel, index);
  SIM_TRY(check_content(kernel, at, index));
  *slot = slot_at(at);
  if (at.bank->unflushed & at.bit &&
      !(kernel->primitive && kernel->primitive->api == SIM_FOR_CONTRACT))
    flush(at.tile);
  /* Tanto promises zeroes. */
  if (slot->empty && !compute->in_tanto && sim_checks(kernel, SIM_PEDANTIC))
    sim_warn(kernel, TANTO_DST_PROTOCOL, "slot %u is read, but holds no data", index);
  return SIM_OK;
}

sim_step sim_dst_source_as(sim_kernel *kernel, uint32_t index, tanto_data_format format,
                           sim_slot *slot) {
  SIM_TRY(sim_dst_source(kernel, index, slot));
  if (!kernel->core->vector_unit) return SIM_OK;
  take_for(kernel, for_math(kernel, index), format);
  *slot = slot_at(for_math(kernel, index));
  return SIM_OK;
}

sim_step sim_dst_target(sim_kernel *kernel, uint32_t index, sim_target *target) {
  SIM_TRY(check_math_may(kernel, index));
  place at = for_math(kernel, index);
  if (at.bank->packed & at.bit)
    SIM_TRY(sim_find(kernel, TANTO_DST_PROTOCOL,
                     "slot %u is written after its pack at line %u. On the chip all of a section's "
                     "packs follow all of its math, so that pack would see this: use another slot, "
                     "or a new section",
                     index, line_of(kernel, at.bank->packed_at[at.index])));
  *target = (sim_target){at.tile, sim_dst_precision(kernel), !(at.bank->written & at.bit)};
  return SIM_OK;
}

sim_step sim_dst_accumulator(sim_kernel *kernel, uint32_t index, tanto_data_format format,
                             sim_target *target) {
  SIM_TRY(sim_dst_target(kernel, index, target));
  place at = for_math(kernel, index);
  SIM_TRY(check_content(kernel, at, index));
  take_for(kernel, at, format);
  bool integers = sim_is_integer(at.bank->formats[at.index]);
  if (target->empty || integers == sim_is_integer(format)) return SIM_OK;
  return sim_fail(kernel, TANTO_FORMAT_MISMATCH,
                  "slot %u holds %s, and this adds %s onto it: typecast it, or use a fresh slot",
                  index, integers ? "integers" : "floats", integers ? "floats" : "integers");
}

void sim_dst_wrote(sim_kernel *kernel, uint32_t index, tanto_data_format format, sim_write how) {
  place at = for_math(kernel, index);
  sim_bank *bank = at.bank;
  if (sim_compute_of(kernel)->dst.acquired) {
    drop_strays(kernel, bank, at.bit);
  } else if (has_room(kernel)) {
    if (!(bank->strays & at.bit)) bank->stray_at[at.index] = kernel->site;
    bank->strays |= at.bit;
  }
  sim_compute_of(kernel)->dst.last_slot = index;
  sim_bank_wrote(bank, at.index, format, how);
  bank->untyped &= ~at.bit;
  if (how == SIM_REPLACED && index == at.index) bank->lent &= ~at.bit;
  if (kernel->config->fp32_dst) return;
  if (sim_is_integer(format))
    for (size_t i = 0; i < SIM_TILE_SIZE; i++) at.tile->words[i] &= UINT16_MAX;
  else if (sim_dst_precision(kernel) == TANTO_FLOAT16) sim_round_as_float16_dst(at.tile->floats);
}

void sim_dst_note_width(sim_kernel *kernel, uint32_t index, tanto_data_format format) {
  place at = for_math(kernel, index);
  at.bank->bits[at.index] = (uint8_t)sim_formats[format].bits;
}

void sim_dst_wrote_cells(sim_kernel *kernel, uint32_t index, tanto_data_format format,
                         sim_write how) {
  place at = for_math(kernel, index);
  sim_convert_cells(at.tile, sim_typing_of(TANTO_FLOAT32), sim_typing_of(format),
                    sim_dst_precision(kernel));
  sim_dst_wrote(kernel, index, sim_held_format(format), how);
  sim_dst_note_width(kernel, index, format);
  at.bank->untyped |= at.bit;
  at.bank->has_short_cells = !kernel->config->fp32_dst;
}

static sim_marks *marks_at(const sim_kernel *kernel, place at) {
  return &sim_compute_of(kernel)->marks[at.tile - sim_compute_of(kernel)->slots];
}

static sim_marks marks_of(const sim_kernel *kernel, place at) {
  return at.bank->marked & at.bit ? *marks_at(kernel, at) : (sim_marks){0};
}

sim_marks sim_dst_marks(const sim_kernel *kernel, uint32_t index) {
  return marks_of(kernel, for_math(kernel, index));
}

sim_marks sim_dst_marks_to_pack(const sim_kernel *kernel, uint32_t index) {
  return marks_of(kernel, place_of(kernel, sim_compute_of(kernel)->dst.released, index));
}

void sim_dst_mark(sim_kernel *kernel, uint32_t index, const sim_marks *marks) {
  place at = for_math(kernel, index);
  *marks_at(kernel, at) = *marks;
  at.bank->marked = (at.bank->marked & ~at.bit) | (sim_marked_columns(marks) ? at.bit : 0);
}

sim_step sim_dst_take(sim_kernel *kernel, uint32_t index, uint32_t cb, sim_slot *slot) {
  sim_compute *compute = sim_compute_of(kernel);
  sim_dst *dst = &compute->dst;
  SIM_TRY(sim_dst_check_reach(kernel, (uint64_t)index + 1));
  place at = place_of(kernel, dst->released, index);
  if (dst->has_borrowed) SIM_TRY(sim_borrowing_pack(kernel, at.bank, index));
  /* If the slot is empty, its math may have come after the commit, and gone to the next section. */
  sim_bank *meant = at.bank->written & at.bit ? at.bank : for_math(kernel, index).bank;
  if (meant->strays & at.bit) SIM_TRY(use_stray(kernel, meant, at.index));
  if (!dst->waited)
    SIM_TRY(sim_find(kernel, TANTO_DST_PROTOCOL,
                     "the pack thread does not hold DST: pack between tile_regs_wait() and "
                     "tile_regs_release()"));
  if (dst->mixes_exponents && !compute->in_tanto)
    sim_warn(kernel, TANTO_FORMAT_MISMATCH,
             "Metalium builds no kernel whose buffers mix float16 or int8 with bfloat16 or a block "
             "format: keep to one of the two groups, with float32 in between");
  take_for(kernel, at, kernel->core->cbs[cb].config->format);
  *slot = slot_at(at);
  /* The next section's math does not wait for a pack from its half. */
  if (index == at.index || dst->has_borrowed) at.bank->packed |= at.bit;
  sim_note_pack(kernel, dst, &kernel->core->cbs[cb]);
  at.bank->packed_at[at.index] = kernel->site;
  if (sim_backlog(dst) == 0 && !(dst->early_buffers >> cb & 1)) {
    dst->early_buffers |= UINT64_C(1) << cb;
    sim_compute_of(kernel)->pushed_before[cb] = kernel->core->cbs[cb].pushed;
  }
  return SIM_OK;
}

sim_step sim_dst_check_feedback(sim_kernel *kernel, uint32_t cb, uint32_t pages) {
  sim_dst *dst = &sim_compute_of(kernel)->dst;
  const sim_cb *buffer = &kernel->core->cbs[cb];
  sim_note_unpack(dst, buffer, pages);
  if (!(dst->early_buffers >> cb & 1)) return SIM_OK;
  uint32_t before = sim_compute_of(kernel)->pushed_before[cb];
  if (buffer->pushed == before || (int32_t)(buffer->popped + pages - before) <= 0) return SIM_OK;
  return sim_find(kernel, TANTO_DST_PROTOCOL,
                  "this needs what the same section packed into %s. On the chip that pack waits "
                  "for the section's math, which waits for the pack: end the section first",
                  sim_cb_label(kernel, cb).text);
}

static uint32_t open_section(const sim_dst *dst) {
  return dst->acquired ? dst->committed : dst->released;
}

static tanto_data_format copy_out(place at, sim_tile *copy) {
  sim_slot slot = slot_at(at);
  *copy = *slot.tile;
  if (at.bank->untyped & at.bit && at.bank->has_short_cells && slot.bits == 8)
    sim_keep_only_bytes(copy);
  return slot.format;
}

tanto_data_format sim_dst_copy(const sim_core *core, uint32_t index, sim_tile *copy) {
  return copy_out(place_in(core->compute, open_section(&core->compute->dst), index), copy);
}

sim_step sim_dst_peek(sim_kernel *kernel, uint32_t index, sim_tile *copy,
                      tanto_data_format *format) {
  SIM_TRY(sim_dst_check_size(kernel, (uint64_t)index + 1));
  *format = copy_out(place_of(kernel, open_section(&sim_compute_of(kernel)->dst), index), copy);
  return SIM_OK;
}

sim_step sim_dst_peek_as(sim_kernel *kernel, uint32_t index, tanto_data_format format,
                         sim_tile *copy) {
  SIM_TRY(sim_dst_check_size(kernel, (uint64_t)index + 1));
  sim_slot slot = slot_at(place_of(kernel, open_section(&sim_compute_of(kernel)->dst), index));
  *copy = *slot.tile;
  sim_convert_cells(copy, (sim_typing){slot.format, slot.bits}, sim_typing_of(format),
                    sim_dst_precision(kernel));
  return SIM_OK;
}
