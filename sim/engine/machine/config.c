/* The state that SFPCONFIG sets and SFPMOV can read: constants, macros and the lanes' modes. The
   random number generator is here too. */
#include "sim/engine/machine/parts.h"

enum { COLUMNS = 8, MISC = 2 * SIM_MACROS, GENERATOR = 9, LANE_MODE = 15 };

static uint32_t next_number(uint32_t x) {
  return (uint32_t)!__builtin_parity(x & 0x80200003) << 31 | x >> 1;
}

void sim_machine_seed(sim_machine *m, uint32_t seed) {
  for (int i = 0; i < SIM_LANES; i++) seed = next_number(seed);
  SIM_EACH_LANE(lane)
    m->generator.words[SIM_LANES - 1 - lane] = seed = next_number(next_number(seed));
  m->is_seeded = true;
}

void sim_draw(sim_machine *m, sim_lanes *out) {
  *out = m->generator;
  SIM_EACH_LANE(lane)
    if (m->enabled >> lane & 1) m->generator.words[lane] = next_number(out->words[lane]);
}

static uint32_t mode_of(const sim_machine *m, uint32_t lane) {
  uint32_t mode = 0;
  for (int bit = 0; bit < SIM_MODE_BITS; bit++) mode |= (m->modes[bit] >> lane & 1) << bit;
  return mode;
}

void sim_read_special(sim_machine *m, uint32_t which, sim_lanes *out) {
  SIM_EACH_LANE(lane)
    out->words[lane] = which <= MISC        ? m->macros.config[which]
                       : which == LANE_MODE ? mode_of(m, lane)
                                            : 0;
  if (which == GENERATOR) sim_draw(m, out);
}

static uint32_t down_columns(uint32_t columns) { return columns * 0x01010101; }

/* The flags of the first row of lanes decide for all four rows. */
static uint32_t columns_written(const sim_machine *m, const sim_instruction *in) {
  uint32_t columns = (m->flags.set | ~m->flags.used) & 0xFF;
  for (uint32_t i = 0; in->mod & 8 && i < COLUMNS; i++) columns &= ~((~in->imm >> 2 * i & 1) << i);
  return columns;
}

static uint32_t value_for(const sim_machine *m, const sim_instruction *in, uint32_t column) {
  return in->mod & SIM_BY_IMM && in->d >= SIM_MACROS ? in->imm : m->registers[in->c].words[column];
}

static uint32_t joined(uint32_t old, uint32_t value, uint32_t mod) {
  const uint32_t ways[] = {value, old | value, old & value, old ^ value};
  return ways[mod / 2 % 4];
}

static void set_constant(sim_machine *m, const sim_instruction *in, uint32_t columns) {
  static const float usual[] = {-1, 0x1p-16F, -0.67487759F, -0.34484843F};
  SIM_EACH_LANE(lane)
    if (columns >> lane % COLUMNS & 1)
      m->registers[in->d].words[lane] =
          in->mod & SIM_BY_IMM ? sim_bits_of(usual[in->d - 11]) : value_for(m, in, lane % COLUMNS);
  sim_doubt lanes = sim_doubt_in(down_columns(columns));
  sim_doubt given = (m->doubts[in->c] & sim_doubt_in(0xFF)) * down_columns(1);
  m->doubts[in->d] = (m->doubts[in->d] & ~lanes) | (given & lanes);
  m->filled |= 1U << SIM_IN_CONSTANTS;
}

static void set_modes(sim_machine *m, const sim_instruction *in, uint32_t columns) {
  m->masked_rows = 0;
  for (uint32_t column = 0; column < COLUMNS; column++) {
    uint32_t old = mode_of(m, column), mode = old, lanes = down_columns(1U << column);
    if (columns >> column & 1) mode = joined(old, value_for(m, in, column), in->mod);
    if (in->mod & SIM_BY_IMM) mode |= old & ~(uint32_t)UINT16_MAX;
    for (int bit = 0; mode != old && bit < SIM_MODE_BITS; bit++)
      m->modes[bit] = (m->modes[bit] & ~lanes) | (mode >> bit & 1 ? lanes : 0);
  }
  for (int row = 0; row < 4; row++)
    m->masked_rows |= m->modes[SIM_FIRST_ROW_MASK + row] & 0xFFU << COLUMNS * row;
  m->filled |= 1U << SIM_IN_LANE_MODE;
}

static void set_macro(sim_machine *m, const sim_instruction *in, uint32_t columns) {
  uint32_t value = value_for(m, in, 0), *config = &m->macros.config[in->d];
  bool is_even = columns == 0xFF;
  for (uint32_t column = 0; column < COLUMNS; column++)
    is_even &= value_for(m, in, column) == value;
  if (!is_even) sim_complain(m, SIM_UNEVEN_MACROS, in->d, in->site);
  *config = in->d == MISC ? joined(*config, value, in->mod) & 0xFFF : value;
  m->macros.loaded |= 1U << in->d;
  m->filled |= 1U << SIM_IN_MACROS;
}

void sim_configure_machine(sim_machine *m, const sim_instruction *in) {
  uint32_t columns = columns_written(m, in);
  if (!columns) return;
  if (in->d <= MISC) set_macro(m, in, columns);
  else if (in->d == LANE_MODE) set_modes(m, in, columns);
  else if (in->d >= SIM_L_MINUS_ONE && in->d < LANE_MODE) set_constant(m, in, columns);
}
