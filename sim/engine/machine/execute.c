/* Executes one instruction on the registers. */
#include "sim/engine/machine/parts.h"

void sim_end_cycle(sim_machine *m) {
  for (const sim_result *result = m->results; result < m->results + m->result_count; result++) {
    sim_lanes *reg = &m->registers[result->to];
    sim_doubt lanes = sim_doubt_in(result->lanes), *doubt = &m->doubts[result->to];
    m->loops->blend(reg, result->lanes, &result->value, reg);
    *doubt = (*doubt & ~lanes) | (result->doubt & lanes) | m->flags.doubt;
  }
  m->result_count = 0;
  sim_update_enabled(m);
}

static void check_constant(sim_machine *m, uint32_t reg, uint32_t site) {
  if (reg < 12 || reg > 14 || !((uint32_t)m->doubts[reg] & m->enabled)) return;
  sim_complain(m, SIM_UNLOADED_CONSTANT, reg, site);
  m->doubts[reg] = 0;
}

/* A defined operand can decide a lane alone, as 0 does for "and". */
static sim_doubt doubt_unless(const sim_machine *m, const sim_instruction *in, uint32_t signs) {
  sim_doubt b = m->doubts[in->b], c = m->doubts[in->c];
  return (b & c) | (b & ~sim_doubt_in(m->loops->find(&m->registers[in->c], signs))) |
         (c & ~sim_doubt_in(m->loops->find(&m->registers[in->b], signs)));
}

static sim_doubt choose_doubt(const sim_machine *m, uint32_t lanes, uint32_t there,
                              uint32_t elsewhere) {
  return (m->doubts[there] & sim_doubt_in(lanes)) | (m->doubts[elsewhere] & sim_doubt_in(~lanes));
}

static sim_doubt doubt_of(const sim_machine *m, const sim_instruction *in) {
  sim_doubt any = m->doubts[in->a] | m->doubts[in->b] | m->doubts[in->c];
  if (!(any & sim_doubt_in(m->enabled))) return 0;
  switch (in->op) {
  case SIM_I_SFPLOADI: return 0; /* a register is loaded in two halves */
  case SIM_I_SFPAND:
  case SIM_I_BOTH: return doubt_unless(m, in, SIM_ZERO);
  case SIM_I_EITHER: return doubt_unless(m, in, SIM_NEGATIVE);
  case SIM_I_SELECT:
    return m->doubts[in->a] |
           choose_doubt(m, m->loops->find(&m->registers[in->a], SIM_ZERO), in->c, in->b);
  default: return any;
  }
}

/* Each lane may name a register of its own in the low bits of register 7. */
static uint32_t lanes_naming(const sim_machine *m, uint32_t reg) {
  uint32_t lanes = 0;
  SIM_EACH_LANE(lane) lanes |= (uint32_t)(m->registers[7].words[lane] % 16 == reg) << lane;
  return lanes;
}

static sim_doubt gather(const sim_machine *m, sim_lanes *out) {
  sim_doubt doubt = m->doubts[7];
  SIM_EACH_LANE(lane) {
    uint32_t reg = m->registers[7].words[lane] % 16;
    out->words[lane] = m->registers[reg].words[lane];
    doubt |= m->doubts[reg] & sim_doubt_in(1U << lane);
  }
  return doubt;
}

static sim_doubt doubt_of_table(const sim_machine *m, const sim_instruction *in, uint32_t first) {
  sim_doubt doubt = 0;
  for (uint32_t i = 0; i < sim_table_registers(in); i++) doubt |= m->doubts[first + i];
  return doubt;
}

static void multiply_add(sim_machine *m, const sim_instruction *in) {
  const sim_lanes *a = &m->registers[in->a], *b = &m->registers[in->b], *c = &m->registers[in->c];
  sim_doubt doubt = m->doubts[in->a] | m->doubts[in->b] | m->doubts[in->c];
  sim_lanes gathered, value;
  if (in->op == SIM_I_SFPLUT || in->op == SIM_I_SFPLUTFP32) {
    uint32_t first = in->is_word ? 0 : SIM_L_SPARE;
    a = &m->registers[first];
    doubt = doubt_of_table(m, in, first);
  } else if (in->mod & SIM_INDIRECT_A && in->op >= SIM_I_SFPMAD) {
    doubt |= gather(m, &gathered);
    a = &gathered;
  }
  bool scatters = in->is_word && in->mod & SIM_INDIRECT_D && in->d != SIM_L_MACRO;
  m->loops->of[in->op](scatters ? &value : sim_target_of(m, in, doubt), a, b, c, in->mod, in->imm);
  for (uint32_t reg = 0; scatters && reg < SIM_GENERAL_REGISTERS; reg++)
    *sim_result_for(m, reg, m->enabled & lanes_naming(m, reg), doubt | m->doubts[7]) = value;
}

/* SFPIADD, SFPEXEXP and SFPLZ can also test their result, and invert the flags. */
static void set_flags_too(sim_machine *m, const sim_instruction *in, const sim_lanes *result,
                          sim_doubt doubt) {
  bool tests = in->op == SIM_I_SFPIADD ? !(in->mod & 4) : in->mod & 2, inverts = in->mod & 8;
  if (!tests && !inverts) return;
  uint32_t lanes = tests ? m->loops->find(result, SIM_NEGATIVE) : m->flags.set;
  if (tests && in->op == SIM_I_SFPLZ)
    SIM_EACH_LANE(lane) lanes |= (uint32_t)(result->words[lane] != 32) << lane;
  sim_set_flags(m, inverts ? ~lanes : lanes, tests ? doubt : 0, in->site);
}

static void compute(sim_machine *m, const sim_instruction *in, sim_sfpu_opcode op, uint32_t mod) {
  const sim_lanes *a = &m->registers[in->a];
  sim_lanes random;
  /* Rounding to nearest moves the generator on too, which shows only once it has a seed. */
  if (sim_draws(in) || (op == SIM_I_SFP_STOCH_RND && m->is_seeded)) {
    sim_draw(m, &random);
    a = &random;
  }
  sim_doubt doubt = doubt_of(m, in);
  sim_lanes *out = sim_target_of(m, in, doubt);
  m->loops->of[op](out, a, &m->registers[in->b], &m->registers[in->c], mod, in->imm);
  if (in->is_word && in->d < SIM_GENERAL_REGISTERS &&
      (op == SIM_I_SFPIADD || op == SIM_I_SFPEXEXP || op == SIM_I_SFPLZ))
    set_flags_too(m, in, out, doubt);
}

static void move(sim_machine *m, const sim_instruction *in) {
  enum { IN_ALL_LANES = 2 };
  if (in->mod & SIM_FROM_SPECIAL) sim_read_special(m, in->imm, sim_target_of(m, in, 0));
  else if (in->mod != IN_ALL_LANES) compute(m, in, SIM_I_SFPMOV, in->mod);
  else *sim_result_for(m, in->d, SIM_ALL_LANES, m->doubts[in->c]) = m->registers[in->c];
}

static void assign(sim_machine *m, const sim_instruction *in) {
  m->loops->blend(&m->registers[in->d], m->enabled, &m->registers[in->c], &m->registers[in->b]);
  m->doubts[in->d] = choose_doubt(m, m->enabled, in->c, in->b) | m->flags.doubt;
}

static void find_position(sim_machine *m, const sim_instruction *in) {
  uint32_t row = sim_address_of(&m->addressing, in) % SIM_SLOT_ROWS, face = row / SIM_FACE_SIDE;
  sim_lanes *out = sim_target_of(m, in, 0);
  SIM_EACH_LANE(lane)
    out->words[lane] = in->mod ? face % 2 * SIM_FACE_SIDE + lane % 8 * 2 + row / 2 % 2
                               : face / 2 * SIM_FACE_SIDE + (row & 12) + lane / 8;
}

static void transfer(sim_machine *m, const sim_instruction *in) {
  if (!m->addressing.has_offset && !sim_complain(m, SIM_NO_OFFSET, 0, in->site)) return;
  uint32_t address = sim_address_of(&m->addressing, in);
  if (in->op == SIM_I_SFPSTORE) sim_store_lanes(m, in, address);
  else if (in->op == SIM_I_SFPLOADMACRO) sim_schedule_macro(m, in, address);
  /* A load to a constant's register only steps the address. */
  else if (!in->is_word || in->d < SIM_GENERAL_REGISTERS) sim_load_lanes(m, in, address);
  if (!sim_step_address(&m->addressing, in))
    sim_complain(m, SIM_UNSET_STEP, in->mod >> SIM_STEP_SHIFT, in->site);
}

static bool is_defined(const sim_instruction *in) {
  if (in->op == SIM_I_SFPSHFT2) return in->mod <= 6;
  return in->op != SIM_I_SFPLOADI || 0x517 >> in->mod & 1;
}

void sim_execute(sim_machine *m, const sim_instruction *in) {
  if ((uint32_t)(m->doubts[in->a] | m->doubts[in->b] | m->doubts[in->c]) & m->enabled) {
    check_constant(m, in->a, in->site);
    check_constant(m, in->b, in->site);
    check_constant(m, in->c, in->site);
  }
  if (in->is_word && !is_defined(in)) {
    sim_complain(m, SIM_UNDEFINED_MODE, in->word, in->site);
    return;
  }
  switch (in->op) {
  case SIM_I_SFPLOAD:
  case SIM_I_SFPSTORE:
  case SIM_I_SFPLOADMACRO: transfer(m, in); break;
  case SIM_I_SFPMAD:
  case SIM_I_SFPADD:
  case SIM_I_SFPMUL:
  case SIM_I_SFPMULI:
  case SIM_I_SFPADDI:
  case SIM_I_SFPLUT:
  case SIM_I_SFPLUTFP32: multiply_add(m, in); break;
  case SIM_I_SFPSETCC:
  case SIM_I_SFPENCC:
  case SIM_I_SFPCOMPC:
  case SIM_I_SFPPUSHC:
  case SIM_I_SFPPOPC: sim_execute_on_flags(m, in); break;
  case SIM_I_SFPMOV: move(m, in); break;
  case SIM_I_SFPCONFIG: sim_configure_machine(m, in); break;
  case SIM_I_SFPSWAP: sim_swap(m, in); break;
  case SIM_I_SFPSHFT2:
    if (in->mod < 5) sim_shuffle(m, in);
    else compute(m, in, SIM_I_SFPSHFT, in->mod == 6);
    break;
  case SIM_I_SFPTRANSP:
    sim_transpose(m, in->is_word ? 0 : SIM_L_SPARE);
    if (in->is_word) sim_transpose(m, 4);
    break;
  case SIM_I_READ:
  case SIM_I_WRITE:
    m->registers[in->d] = m->registers[in->c];
    m->doubts[in->d] = m->doubts[in->c];
    break;
  case SIM_I_ASSIGN: assign(m, in); break;
  case SIM_I_POSITION: find_position(m, in); break;
  case SIM_I_SFPNOP: break;
  default:
    if (m->loops->of[in->op]) compute(m, in, in->op, in->mod);
    else if (!sim_steer(&m->addressing, in)) sim_complain(m, SIM_UNKNOWN_WORD, in->word, in->site);
  }
}
