/* The instructions that move values between registers and between lanes. The lanes form 4 rows of
   8. */
#include "sim/engine/machine/parts.h"

enum { ROW = 8 };

static void copy(sim_machine *m, uint32_t to, uint32_t from, uint32_t lanes, sim_doubt doubt) {
  *sim_result_for(m, to, lanes, m->doubts[from] | doubt) = m->registers[from];
}

void sim_swap(sim_machine *m, const sim_instruction *in) {
  static const uint32_t gets_least[16] = {0,          0xFFFFFFFF, 0x0000FFFF,
                                          0x00FF00FF, 0xFF0000FF, 0x000000FF,
                                          0x0000FF00, 0x00FF0000, 0xFF000000};
  uint32_t swapped = SIM_ALL_LANES;
  sim_doubt doubt = 0;
  if (in->mod) {
    swapped = ~m->loops->ranks_below(&m->registers[in->c], &m->registers[in->b]) ^
              gets_least[in->mod] ^ m->modes[SIM_REVERSES_ORDER];
    doubt = m->doubts[in->b] | m->doubts[in->c];
  }
  uint32_t indexed = m->enabled & m->modes[SIM_SWAPS_INDICES];
  /* A load macro can make c and d one register. It then gets c's result, as the fast exp needs. */
  const struct {
    uint32_t to, own, other;
  } sides[] = {{in->d, in->b, in->c}, {in->c, in->c, in->b}};
  for (size_t i = 0; i < SIM_COUNT(sides); i++) {
    uint32_t own = sides[i].own, other = sides[i].other;
    sim_doubt moved = sim_doubt_in(swapped);
    sim_lanes *out = sim_result_for(m, sides[i].to, m->enabled & ~(sides[i].to < 4 ? 0 : indexed),
                                    doubt | (m->doubts[other] & moved) | (m->doubts[own] & ~moved));
    m->loops->blend(out, swapped, &m->registers[other], &m->registers[own]);
    if (indexed) copy(m, 4 + own % 4, 4 + other % 4, indexed & swapped, doubt);
  }
}

void sim_transpose(sim_machine *m, uint32_t first) {
  for (size_t to = 0; to < 4; to++) {
    sim_doubt doubt = 0;
    for (size_t row = 0; row < 4; row++)
      doubt |= (m->doubts[first + row] >> ROW * to & sim_doubt_in(0xFF)) << ROW * row;
    sim_lanes *out = sim_result_for(m, first + to, m->enabled, doubt);
    for (size_t row = 0; row < 4; row++)
      memcpy(out->words + ROW * row, m->registers[first + row].words + ROW * to,
             ROW * sizeof *out->words);
  }
}

/* Moves each row on by a lane. Its first lane gets the last one of that row in `ends`. */
static void slide(sim_lanes *out, const sim_lanes *lanes, const sim_lanes *ends) {
  sim_lanes from = *lanes;
  SIM_EACH_LANE(lane)
    out->words[lane] = lane % ROW ? from.words[lane - 1] : ends->words[lane + ROW - 1];
}

void sim_shuffle(sim_machine *m, const sim_instruction *in) {
  enum { COPIES, CHAINS, ROTATES_AND_COPIES, ROTATES, SHIFTS };
  static const sim_lanes zeroes;
  sim_doubt firsts = sim_doubt_in(0x01010101), doubt = m->doubts[in->c];
  doubt = (doubt << 1 & ~firsts) | (in->mod == SHIFTS ? 0 : doubt >> (ROW - 1) & firsts);
  if (in->mod == ROTATES_AND_COPIES || in->mod == ROTATES) m->last_rotated = m->registers[in->c];
  if (in->mod >= ROTATES) {
    /* Through a hardware bug, a shift takes in what was last rotated. SFPI clears that first. */
    const sim_lanes *ends = in->mod == SHIFTS && !in->is_word ? &zeroes : &m->last_rotated;
    slide(sim_target_of(m, in, doubt), &m->registers[in->c], ends);
    return;
  }
  for (uint32_t reg = 0; reg < 3; reg++) copy(m, reg, reg + 1, m->enabled, 0);
  if (in->mod == CHAINS) doubt = m->doubts[0] >> ROW & sim_doubt_in(0x00FFFFFF);
  sim_lanes *last = sim_result_for(m, 3, m->enabled, doubt);
  *last = zeroes;
  if (in->mod == ROTATES_AND_COPIES) slide(last, &m->last_rotated, &m->last_rotated);
  if (in->mod == CHAINS)
    memcpy(last, m->registers[0].words + ROW, (SIM_LANES - ROW) * sizeof *last->words);
}
