/* Loads and stores between DST and the registers. An address counts rows of 16 elements, and a
   vector is the even or the odd columns of four rows. */
#include "sim/engine/machine/cells.h"
#include "sim/engine/machine/parts.h"
#include "sim/engine/sign_magnitude.h"

#define HIGH_HALF 0xFFFF0000U

static uint32_t own_format(const sim_machine_dst *dst) {
  return dst->precision == TANTO_FLOAT32   ? SIM_AS_FP32
         : dst->precision == TANTO_FLOAT16 ? SIM_AS_FP16
                                           : SIM_AS_BF16;
}

static uint32_t format_of(const sim_machine *m, const sim_instruction *in) {
  return in->mod & SIM_FORMAT_BITS ? in->mod & SIM_FORMAT_BITS : own_format(&m->dst);
}

static bool is_whole_word(uint32_t format) {
  return format == SIM_AS_FP32 || format == SIM_AS_INT32 || format == SIM_AS_INT32_ALL;
}

static bool fits(const sim_machine_dst *dst, uint32_t format, bool writes) {
  bool is_wide = is_whole_word(format) || format == SIM_AS_INT32_SM ||
                 (writes && (format == SIM_AS_HI16 || format == SIM_AS_LO16));
  if (dst->is_plain || (format == SIM_AS_ZERO && !writes)) return true;
  return dst->precision == TANTO_FLOAT32 ? is_wide || dst->shows_high_halves : !is_wide;
}

sim_window *sim_open_slot(sim_machine *m, uint32_t slot, bool writes, uint32_t site) {
  uint32_t *open = writes ? &m->dst.writable : &m->dst.readable;
  if (!m->has_failed && (slot >= SIM_MACHINE_SLOTS || !(*open >> slot & 1)))
    m->has_failed = !m->host.open(m, slot, writes, site);
  if (m->has_failed) return NULL;
  *open |= 1U << slot;
  return &m->dst.windows[slot];
}

static sim_window *window_at(sim_machine *m, const sim_instruction *in, uint32_t address,
                             bool writes) {
  if (!fits(&m->dst, format_of(m, in), writes))
    sim_complain(m, SIM_WRONG_WIDTH, m->dst.precision == TANTO_FLOAT32 ? 16 : 32, in->site);
  return sim_open_slot(m, address / SIM_SLOT_ROWS, writes, in->site);
}

static uint32_t *rows_at(const sim_window *window, uint32_t address) {
  return window->words + (size_t)(address % SIM_SLOT_ROWS / 4 * 4) * SIM_FACE_SIDE;
}

/* Of the even columns, and then of the odd ones. */
static uint32_t *marks_at(sim_window *window, uint32_t address) {
  return window->marked + (size_t)(address % SIM_SLOT_ROWS / 4) * 2;
}

static uint32_t signed_as(uint32_t cell, uint32_t size) { return (cell & 0x8000) << 16 | size; }

static uint32_t loaded(uint32_t word, uint32_t cell, uint32_t format, uint32_t old,
                       bool has_infinity) {
  switch (format) {
  case SIM_AS_FP16:
    return has_infinity && (cell & 0x7FFF) == 0x7FFF ? signed_as(cell, 0x7F800000)
                                                     : sim_float16_in_cell(cell);
  case SIM_AS_BF16: return sim_bfloat16_in_cell(cell);
  case SIM_AS_INT32_SM: return sim_converting_load(word);
  case SIM_AS_INT8: return signed_as(cell, cell >> 5 & 0x7F);
  case SIM_AS_INT8_COMP: return sim_converting_load(signed_as(cell, cell >> 5 & 0x3FF));
  case SIM_AS_INT16: return signed_as(cell, cell & 0x7FFF);
  case SIM_AS_HI16: return cell << 16;
  case SIM_AS_LO16_ONLY: return (old & HIGH_HALF) | cell;
  case SIM_AS_HI16_ONLY: return (old & ~HIGH_HALF) | cell << 16;
  case SIM_AS_ZERO: return 0;
  default: return cell;
  }
}

static void load_indices(sim_machine *m, uint32_t to, uint32_t lanes, uint32_t address,
                         uint32_t odd) {
  sim_lanes *out = sim_result_for(m, to, lanes, 0);
  SIM_EACH_LANE(lane)
    out->words[lane] = address / 4 * 4 * SIM_FACE_SIDE + 2 * lane + (odd >> lane & 1);
}

void sim_load_lanes(sim_machine *m, const sim_instruction *in, uint32_t address) {
  sim_window *window = window_at(m, in, address, false);
  if (!window) return;
  uint32_t format = format_of(m, in), odd = address & 2 ? SIM_ALL_LANES : m->modes[SIM_LOADS_ODD];
  uint32_t lanes =
      (format == SIM_AS_INT32_ALL ? SIM_ALL_LANES : m->enabled) & ~m->modes[SIM_BLOCKS_LOADS];
  const uint32_t *marks = marks_at(window, address), *rows = rows_at(window, address);
  sim_doubt doubt = (sim_doubt)((marks[0] & ~odd) | (marks[1] & odd)) << 32;
  sim_lanes *out =
      in->is_word ? sim_result_for(m, in->d, lanes, doubt) : sim_target_of(m, in, doubt);
  m->loops->load(out, rows, odd == SIM_ALL_LANES);
  SIM_EACH_BIT(lane, odd == SIM_ALL_LANES ? 0 : odd) out->words[lane] = rows[2 * lane + 1];
  uint32_t infinities = m->modes[SIM_FP16_HAS_INFINITY];
  if (!is_whole_word(format) && (format != own_format(&m->dst) || infinities))
    SIM_EACH_LANE(lane) {
      uint32_t word = out->words[lane], old = m->registers[in->d].words[lane];
      out->words[lane] =
          loaded(word, sim_cell_of(word, m->dst.precision), format, old, infinities >> lane & 1);
    }
  lanes &= m->modes[SIM_SWAPS_INDICES] & m->modes[SIM_LOADS_INDICES];
  if (lanes && in->d < 4) load_indices(m, in->d + 4, lanes, address, odd);
}

static uint32_t cell_for(uint32_t x, uint32_t format) {
  uint32_t sign = x >> 16 & 0x8000, exponent = x >> 23 & 0xFF;
  switch (format) {
  case SIM_AS_FP16:
    return exponent <= 112 ? sign : exponent > 143 ? sign | 0x7FFF : sim_cell_of_float16(x);
  case SIM_AS_BF16: return exponent == 0 ? sign : sim_cell_of_bfloat16(x);
  case SIM_AS_INT8: return sign | (x & 0x3FF) << 5 | 16;
  case SIM_AS_INT8_COMP: return sign | (sim_converting_store(x) & 0x3FF) << 5 | 16;
  case SIM_AS_INT16: return sign | (x & 0x7FFF);
  case SIM_AS_HI16_ONLY: return x >> 16;
  case SIM_AS_ZERO: return 0;
  default: return x & UINT16_MAX;
  }
}

static uint32_t stored(uint32_t x, uint32_t format, uint32_t old, tanto_data_format precision) {
  if (format == SIM_AS_INT32_SM) return sim_converting_store(x);
  if (format == SIM_AS_HI16) return sim_bfloat16_in_cell(x >> 16) | (x & UINT16_MAX);
  if (format == SIM_AS_LO16) return sim_bfloat16_in_cell(x) | x >> 16;
  return sim_float_in_cell(cell_for(x, format), precision) |
         (precision == TANTO_FLOAT32 ? old & UINT16_MAX : 0);
}

void sim_store_lanes(sim_machine *m, const sim_instruction *in, uint32_t address) {
  sim_window *window = window_at(m, in, address, true);
  if (!window) return;
  uint32_t format = format_of(m, in), odd = address & 2 ? SIM_ALL_LANES : m->modes[SIM_STORES_ODD];
  uint32_t lanes =
      (format == SIM_AS_INT32_ALL ? SIM_ALL_LANES : m->enabled) & ~m->modes[SIM_BLOCKS_STORES];
  uint32_t *marks = marks_at(window, address), *rows = rows_at(window, address);
  sim_doubt doubt = (m->doubts[in->b] & sim_doubt_in(lanes)) | m->flags.doubt;
  if ((uint32_t)doubt)
    sim_complain(m, SIM_UNSET_LANES, __builtin_popcount((uint32_t)doubt), in->site);
  sim_lanes x = m->registers[in->b];
  if (format == own_format(&m->dst) && format != SIM_AS_FP16)
    m->loops->truncate(&x, &x, format == SIM_AS_BF16 ? HIGH_HALF : UINT32_MAX);
  else if (!is_whole_word(format))
    SIM_EACH_LANE(lane)
      x.words[lane] =
          stored(x.words[lane], format, rows[2 * lane + (odd >> lane & 1)], m->dst.precision);
  for (int side = 0; side < 2; side++) {
    uint32_t own = side ? odd : ~odd;
    if (own) m->loops->store(rows, side, lanes & own, &x);
    marks[side] = (marks[side] & ~(lanes & own)) | ((uint32_t)(doubt >> 32) & own);
  }
  window->stored_as = (uint8_t)format;
}
