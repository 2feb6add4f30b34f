/* The lanes' flags, and their stack. */
#include "sim/engine/machine/parts.h"

void sim_set_flags(sim_machine *m, uint32_t lanes, sim_doubt doubt, uint32_t site) {
  m->flags.set = (m->flags.set & ~m->enabled) | (lanes & m->enabled);
  m->flags.doubt |= doubt & sim_doubt_in(m->enabled);
  m->flags.site = site;
}

static uint32_t all_if(bool condition) { return condition ? SIM_ALL_LANES : 0; }

static void narrow(sim_machine *m, const sim_instruction *in) {
  static const uint8_t signs[] = {SIM_NEGATIVE, SIM_NEGATIVE | SIM_POSITIVE,
                                  SIM_ZERO | SIM_POSITIVE, SIM_ZERO};
  uint32_t lanes = in->mod & 8 ? 0
                   : in->mod & SIM_BY_IMM
                       ? all_if(in->imm & 1)
                       : m->loops->find(&m->registers[in->c], signs[in->mod / 2 % 4]);
  sim_set_flags(m, lanes & m->flags.used, m->doubts[in->c], in->site);
}

static void enable(sim_flags *flags, const sim_instruction *in) {
  if (in->mod & 2) flags->used = all_if(in->imm & 1);
  else if (in->mod & 1) flags->used = ~flags->used;
  *flags = (sim_flags){all_if(!(in->mod & 8) || in->imm & 2), flags->used, .site = in->site};
}

static void complement(sim_machine *m, uint32_t site) {
  sim_flags top = m->depth ? m->stack[m->depth - 1] : (sim_flags){SIM_ALL_LANES, SIM_ALL_LANES};
  m->flags.set = top.set & top.used & m->flags.used & ~m->flags.set;
  m->flags.site = site;
}

/* A compiler removes some of SFPI's pushes, so only words are held to the chip's depth. */
static void push(sim_machine *m, const sim_instruction *in) {
  uint32_t room = in->is_word ? SIM_CHIP_FLAG_DEPTH : SIM_MAX_FLAG_DEPTH;
  if (m->depth >= room) {
    sim_complain(m, SIM_FULL_FLAG_STACK, room, in->site);
    return;
  }
  m->stack[m->depth] = m->flags;
  m->stack[m->depth++].site = in->site;
}

/* Bit 2 * flag + top of a mod's truth table is its result. */
static uint32_t combine(uint32_t mod, uint32_t flags, uint32_t top) {
  static const uint8_t truth[16] = {0,   0xA, 0x5, 0x8, 0xE, 0x4, 0xD, 0x2,
                                    0xB, 0x1, 0x7, 0x6, 0x9, 0x3, 0xF, 0x0};
  uint32_t lanes = 0;
  for (uint32_t row = 0; row < 4; row++)
    if (truth[mod] >> row & 1) lanes |= (row & 2 ? flags : ~flags) & (row & 1 ? top : ~top);
  return lanes;
}

static void pop(sim_machine *m, const sim_instruction *in) {
  enum { INVERTS = 13 };
  if (in->mod == 0) {
    if (m->depth > 0) m->flags = m->stack[--m->depth];
    else sim_complain(m, SIM_EMPTY_FLAG_STACK, 0, in->site);
    return;
  }
  sim_flags top = m->depth ? m->stack[m->depth - 1] : (sim_flags){0};
  /* This reproduces a hardware bug. */
  if (m->depth == SIM_CHIP_FLAG_DEPTH) m->stack[0] = top;
  if (in->mod != INVERTS) m->flags.used = in->mod < INVERTS ? top.used : SIM_ALL_LANES;
  m->flags.set = combine(in->mod, m->flags.set, top.set);
  m->flags.doubt = in->mod > INVERTS ? 0 : m->flags.doubt | top.doubt;
  m->flags.site = in->site;
}

void sim_execute_on_flags(sim_machine *m, const sim_instruction *in) {
  switch (in->op) {
  case SIM_I_SFPSETCC: narrow(m, in); break;
  case SIM_I_SFPENCC: enable(&m->flags, in); break;
  case SIM_I_SFPCOMPC: complement(m, in->site); break;
  case SIM_I_SFPPUSHC: push(m, in); break;
  default: pop(m, in);
  }
}
