/* SFPLOADMACRO: a load, and up to four more instructions that run in later cycles. */
#include "sim/engine/machine/parts.h"

enum { SEQUENCES = SIM_MACROS, MISC = 2 * SIM_MACROS };

/* A sequence has a byte for each unit: its instruction, then a delay, then these two bits. */
enum { NOTHING, UNDEFINED, NO_OPERATION, PLAIN_STORE, FIRST_TEMPLATE };
enum { TO_OWN_REGISTER = 0x40, AS_OPERAND_B = 0x80 };

static bool read_config(sim_machine *m, uint32_t index, uint32_t site, uint32_t *value) {
  *value = m->macros.config[index];
  return m->macros.loaded >> index & 1 || sim_complain(m, SIM_UNLOADED_MACRO, index, site);
}

static bool find_instruction(sim_machine *m, const sim_instruction *load, sim_sub_unit unit,
                             uint32_t choice, sim_instruction *in) {
  *in = (sim_instruction){choice == PLAIN_STORE ? SIM_I_SFPSTORE : SIM_I_SFPNOP, 0, true,
                          .site = load->site};
  uint32_t word;
  if (choice >= FIRST_TEMPLATE) {
    if (!read_config(m, choice - FIRST_TEMPLATE, load->site, &word)) return false;
    *in = sim_decode_fully(word, load->site);
  }
  if (sim_unit_of(in) != unit) in->op = SIM_I_SFPNOP;
  if (choice != UNDEFINED && (unit != SIM_ON_STORE || in->op == SIM_I_SFPSTORE)) return true;
  sim_complain(m, SIM_UNDEFINED_MODE, load->word, load->site);
  return false;
}

static void connect(sim_instruction *in, uint32_t bits, uint16_t loaded) {
  if (in->op == SIM_I_SFPSTORE) {
    in->b = bits & TO_OWN_REGISTER ? SIM_L_MACRO : bits & AS_OPERAND_B ? in->d : loaded;
    return;
  }
  *(bits & AS_OPERAND_B ? &in->b : &in->c) = loaded;
  in->d = bits & TO_OWN_REGISTER ? SIM_L_MACRO : loaded;
}

void sim_schedule_macro(sim_machine *m, const sim_instruction *macro, uint32_t address) {
  sim_macros *macros = &m->macros;
  uint32_t index = macro->d / 4, misc = macros->config[MISC], sequence;
  sim_instruction load = *macro, in;
  load.d = (uint16_t)(macro->d % 4 + macro->imm % 2 * 4);
  sim_load_lanes(m, &load, address);
  if (!read_config(m, SEQUENCES + index, macro->site, &sequence)) return;
  for (sim_sub_unit unit = 0; unit <= SIM_ON_STORE; unit++, sequence >>= 8) {
    if (sequence % 8 == NOTHING || !find_instruction(m, macro, unit, sequence % 8, &in)) continue;
    connect(&in, sequence, load.d);
    if (unit == SIM_ON_STORE) {
      in.mod = (misc >> (4 + index) & 1 ? macro->mod : misc) & SIM_FORMAT_BITS;
      in.imm = address;
    }
    sim_drop_unread(&in);
    uint32_t place = (macros->now + sequence / 8) % SIM_MACRO_DELAYS;
    uint32_t bit = 1U << (SIM_MACRO_DELAYS * unit + place);
    macros->due[unit][place] = in;
    macros->waiting |= bit;
    macros->counts_instructions =
        (macros->counts_instructions & ~bit) | (misc >> (8 + unit) & 1 ? bit : 0);
  }
}

unsigned sim_run_due(sim_machine *m, bool is_vector_cycle) {
  sim_macros *macros = &m->macros;
  uint32_t place = macros->now % SIM_MACRO_DELAYS;
  unsigned taken = 0;
  for (sim_sub_unit unit = 0; unit <= SIM_ON_STORE; unit++) {
    uint32_t bit = 1U << (SIM_MACRO_DELAYS * unit + place);
    if (!(macros->waiting & bit)) continue;
    macros->waiting &= ~bit;
    taken |= 1U << unit;
    const sim_instruction *in = &macros->due[unit][place];
    if (unit == SIM_ON_STORE) sim_store_lanes(m, in, in->imm);
    else sim_execute(m, in);
  }
  macros->now += is_vector_cycle || !(macros->waiting & macros->counts_instructions);
  return taken;
}
