#include "sim/engine/machine/instruction.h"

enum { NONE, C = 1, B = 2, A = 4, BC = B | C, ABC = A | BC };

#define WORD(name, opcode, layout, unit, reads) \
  [SIM_I_##name] = {SIM_LAYOUT_##layout, SIM_ON_##unit, reads},
#define NOTION(name, reads) [SIM_I_##name] = {SIM_LAYOUT_BARE, SIM_ON_SIMPLE, reads},
static const struct {
  uint8_t layout, unit, reads;
} about[SIM_I_COUNT] = {[SIM_I_UNKNOWN] = {.unit = SIM_ON_OTHER},
                        SIM_SFPU_WORDS(WORD) SIM_SFPU_NOTIONS(NOTION)};

#define BY_OPCODE(name, opcode, ...) [opcode] = SIM_I_##name,
static const uint8_t ops[256] = {SIM_SFPU_WORDS(BY_OPCODE)};

sim_sub_unit sim_unit_of(const sim_instruction *instruction) { return about[instruction->op].unit; }

static uint16_t register_at(uint32_t word, int bit) { return word >> bit & 15; }

sim_instruction sim_decode_fully(uint32_t word, uint32_t site) {
  sim_instruction in = {ops[word >> 24], word & 15, true, .word = word, .site = site};
  in.c = register_at(word, 8);
  in.b = in.d = register_at(word, 4);
  switch (about[in.op].layout) {
  case SIM_LAYOUT_MOVE:
  case SIM_LAYOUT_LOADI:
    in.b = in.c = in.d = register_at(word, 20);
    in.mod = word >> 16 & 15;
    in.imm = word & UINT16_MAX;
    if (about[in.op].layout == SIM_LAYOUT_LOADI) break;
    in.mod |= (word >> 14 & 3) << SIM_STEP_SHIFT;
    in.imm = word & 0x3FF;
    break;
  case SIM_LAYOUT_IMM16:
    in.c = in.op == SIM_I_SFPCONFIG ? 0 : in.d;
    in.imm = (word >> 8 & UINT16_MAX) << (in.op == SIM_I_SFPCONFIG ? 0 : 16);
    break;
  case SIM_LAYOUT_IMM12:
    in.imm = (uint32_t)((int32_t)(word << 8) >> 20);
    if (in.op == SIM_I_SFPSHFT2) in.b = register_at(word, 12);
    break;
  case SIM_LAYOUT_ROUND:
    in.mod |= word >> 21 & 1 ? SIM_STOCHASTIC : 0;
    in.imm = word >> 16 & 31;
    in.b = register_at(word, 12);
    break;
  case SIM_LAYOUT_THREE:
    in.a = register_at(word, 16);
    in.b = register_at(word, 12);
    break;
  case SIM_LAYOUT_CAST:
  case SIM_LAYOUT_TABLE: break;
  default: in.b = in.c = in.d = 0;
  }
  if (in.op == SIM_I_SFPMOV) in.imm = in.c;
  return in;
}

static unsigned operands_read(const sim_instruction *in) {
  unsigned all = about[in->op].reads;
  switch (in->op) {
  case SIM_I_SFPIADD:
  case SIM_I_SFPSETEXP:
  case SIM_I_SFPSETMAN:
  case SIM_I_SFPSETSGN: return in->mod & SIM_BY_IMM ? C : all;
  case SIM_I_SFPSHFT: return in->mod & SIM_BY_IMM ? B : all;
  case SIM_I_SFPSHFT2: return in->mod < 2 ? NONE : in->mod < 5 ? C : in->mod == 5 ? all : B;
  case SIM_I_SFPLOADI: return in->mod & 8 ? all : NONE;
  case SIM_I_SFPSETCC: return in->mod & 9 ? NONE : all;
  case SIM_I_SFPMOV: return in->mod & SIM_FROM_SPECIAL ? NONE : all;
  case SIM_I_SFPCONFIG: return in->mod & SIM_BY_IMM && in->d > 3 ? NONE : all;
  case SIM_I_SFP_STOCH_RND: return (in->mod & (SIM_SHIFTS_BY_IMM | 6)) == 4 ? all : C;
  case SIM_I_SFPADD:
  case SIM_I_SFPMUL: return !in->is_word || in->mod & SIM_INDIRECT_A ? BC : all;
  case SIM_I_SFPMAD: return in->mod & SIM_INDIRECT_A ? BC : all;
  default: return all;
  }
}

void sim_drop_unread(sim_instruction *instruction) {
  unsigned read = operands_read(instruction);
  if (!(read & A)) instruction->a = SIM_L_ZERO;
  if (!(read & B)) instruction->b = SIM_L_ZERO;
  if (!(read & C)) instruction->c = SIM_L_ZERO;
}

sim_instruction sim_decode(uint32_t word, uint32_t site) {
  sim_instruction instruction = sim_decode_fully(word, site);
  sim_drop_unread(&instruction);
  return instruction;
}

bool sim_is_valid_node(const sim_instruction *node) {
  switch (node->op) {
  case SIM_I_SFPLOADI:
  case SIM_I_SFPMULI:
  case SIM_I_SFPADDI:
  case SIM_I_SFPSWAP:
  case SIM_I_SFPLOADMACRO:
  case SIM_I_SFPENCC:
  case SIM_I_SFPNOP: return false;
  case SIM_I_SFPMAD:
  case SIM_I_SFPADD:
  case SIM_I_SFPMUL:
  case SIM_I_SFPPOPC: return node->mod == 0;
  case SIM_I_SFPMOV: return node->mod == SIM_NEGATES;
  case SIM_I_SFPSHFT2: return node->mod == 3 || node->mod == 4;
  case SIM_I_SFPCONFIG: return node->mod == 0 && node->imm >= 11 && node->imm <= 14;
  case SIM_I_READ: return node->imm < SIM_L_UNSET;
  case SIM_I_WRITE:
    return node->imm < SIM_GENERAL_REGISTERS || node->imm - SIM_L_SPARE < SIM_GENERAL_REGISTERS;
  default: return node->op < SIM_I_COUNT && sim_unit_of(node) != SIM_ON_OTHER;
  }
}

bool sim_has_value(const sim_instruction *node) {
  switch (node->op) {
  case SIM_I_SFPSTORE:
  case SIM_I_SFPSETCC:
  case SIM_I_SFPPUSHC:
  case SIM_I_SFPPOPC:
  case SIM_I_SFPCOMPC:
  case SIM_I_SFPTRANSP:
  case SIM_I_SFPCONFIG:
  case SIM_I_WRITE: return false;
  default: return !node->is_word;
  }
}

bool sim_draws(const sim_instruction *instruction) {
  if (instruction->op == SIM_I_SFPCAST) return instruction->mod & 1;
  return instruction->op == SIM_I_SFP_STOCH_RND && instruction->mod & SIM_STOCHASTIC;
}
