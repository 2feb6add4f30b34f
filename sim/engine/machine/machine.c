/* The machine's front end: the replay buffer, and what happens in one cycle. */
#include "sim/engine/machine/parts.h"

static void fill(sim_machine *m, uint32_t reg, uint32_t bits) {
  SIM_EACH_LANE(lane) m->registers[reg].words[lane] = bits;
  m->doubts[reg] = 0;
}

void sim_machine_reset(sim_machine *m, sim_machine_host host) {
  memset(m, 0, offsetof(sim_machine, doubts));
  memset(m->registers, 0, SIM_L_KEPT * sizeof *m->registers);
  m->loops = SIM_FOR_CURRENT_PATH(machine);
  m->host = host;
  for (uint32_t reg = 0; reg < SIM_REGISTERS; reg++) m->doubts[reg] = SIM_ALL_LANES;
  fill(m, 8, 0x3F56594B);
  fill(m, SIM_L_ZERO, 0);
  fill(m, SIM_L_ONE, sim_bits_of(1));
  fill(m, SIM_L_MINUS_ONE, sim_bits_of(-1));
  SIM_EACH_LANE(lane) m->registers[SIM_L_LANE].words[lane] = 2 * lane;
  m->doubts[SIM_L_LANE] = 0;
  m->flags.set = m->flags.used = m->enabled = SIM_ALL_LANES;
  /* The FPU's inits set the lower steps, in ways that are not simulated. */
  m->addressing.unset_steps = 0x7F;
  sim_machine_seed(m, 0);
  m->is_seeded = false;
}

static void unset(sim_machine *m, uint32_t first, uint32_t last) {
  for (uint32_t reg = first; reg <= last; reg++) m->doubts[reg] = SIM_ALL_LANES;
}

void sim_machine_forget(sim_machine *m, sim_stores stores) {
  if (stores >> SIM_IN_CONSTANTS & 1) unset(m, 12, 14);
  if (stores >> SIM_IN_TABLE & 1) unset(m, 0, 1);
  if (stores >> SIM_IN_REGISTER & 1) unset(m, 2, 7);
  if (stores >> SIM_IN_MACROS & 1) m->macros.loaded = 0;
  if (stores >> SIM_IN_REPLAY & 1) m->replay.recorded = 0;
  if (!(stores >> SIM_IN_LANE_MODE & 1)) return;
  memset(m->modes, 0, sizeof m->modes);
  m->masked_rows = m->addressing.steps[SIM_STEPS - 1] = 0;
  sim_update_enabled(m);
}

void sim_machine_enter(sim_machine *m, uint32_t slot) {
  m->addressing.offset = slot * SIM_SLOT_ROWS;
  m->addressing.has_offset = m->addressing.uses_upper_steps = true;
}

void sim_machine_leave(sim_machine *m) {
  m->addressing.counter = m->addressing.saved_counter = 0;
  m->addressing.has_offset = m->addressing.uses_upper_steps = false;
  uint32_t off = ~m->flags.set & m->flags.used;
  if (m->depth > 0) sim_complain(m, SIM_OPEN_FLAG_STACK, m->depth, m->stack[0].site);
  else if (off) sim_complain(m, SIM_LANES_LEFT_OFF, __builtin_popcount(off), m->flags.site);
}

/* A target from 12 to 15 makes a word the template for a load macro. */
static bool takes_backdoor(const sim_machine *m, const sim_instruction *in) {
  return in->d >= 12 && in->op != SIM_I_SFPCONFIG && in->op != SIM_I_SFPLOADMACRO &&
         !m->modes[SIM_NO_BACKDOOR];
}

static void check_latency(sim_machine *m, const sim_instruction *in) {
  if (!m->late) return;
  uint32_t read = 1U << in->a | 1U << in->b | 1U << in->c;
  if (in->op == SIM_I_SFPLUT || in->op == SIM_I_SFPLUTFP32)
    read |= (1U << sim_table_registers(in)) - 1;
  uint32_t early = in->op == SIM_I_SFPTRANSP ? m->late : m->late & read;
  if (early) sim_complain(m, SIM_EARLY_READ, __builtin_ctz(early), in->site);
}

static void issue(sim_machine *m, const sim_instruction *in) {
  sim_sub_unit unit = sim_unit_of(in);
  bool is_vector = unit != SIM_ON_OTHER;
  m->cycles += 1 + (m->is_swapping && is_vector && in->op != SIM_I_SFPNOP);
  m->is_swapping = false;
  /* A load macro's instruction takes its unit, and the chip drops this one. */
  bool runs = !m->macros.waiting || !(sim_run_due(m, is_vector) >> unit & 1);
  if (takes_backdoor(m, in)) {
    m->macros.config[in->d - 12] = in->word;
    m->macros.loaded |= 1U << (in->d - 12);
    m->filled |= 1U << SIM_IN_MACROS;
    runs = false;
  } else if (runs) {
    check_latency(m, in);
    sim_execute(m, in);
    m->is_swapping = in->op == SIM_I_SFPSWAP;
  }
  bool is_late = runs && unit == SIM_ON_MAD && !(in->mod & SIM_INDIRECT_D);
  m->late = is_late ? 1U << in->d & 0xFF : 0;
  sim_end_cycle(m);
}

static void obey_replay(sim_machine *m, const sim_instruction *in) {
  sim_replay *replay = &m->replay;
  uint32_t first = in->word >> 14, count = (in->word / 16 + 63) % 64 + 1;
  if (in->word & 1) {
    replay->next = first, replay->left = count, replay->also_runs = in->word & 2;
    m->filled |= 1U << SIM_IN_REPLAY;
    m->cycles++;
    return;
  }
  for (uint32_t i = first; i < first + count && !m->has_failed; i++) {
    uint32_t place = i % SIM_REPLAY_WORDS;
    if (replay->recorded >> place & 1) issue(m, &replay->words[place]);
    else sim_complain(m, SIM_EMPTY_REPLAY, place, in->site);
  }
}

static void record(sim_machine *m, const sim_instruction *in) {
  sim_replay *replay = &m->replay;
  uint32_t place = replay->next++ % SIM_REPLAY_WORDS;
  replay->words[place] = *in;
  replay->recorded |= 1U << place;
  replay->left--;
  if (replay->also_runs) issue(m, in);
  else m->cycles++;
}

static void run_node(sim_machine *m, const sim_instruction *node) {
  m->cycles += node->cycles;
  m->late = 0;
  if (m->macros.waiting) {
    sim_run_due(m, true);
    sim_end_cycle(m);
  }
  sim_execute(m, node);
  if (m->result_count) sim_end_cycle(m);
  else sim_update_enabled(m);
}

/* Most nodes are a loop over defined operands, and no more. Returns the first that is not. */
static const sim_instruction *run_plain_nodes(sim_machine *m, const sim_instruction *node,
                                              const sim_instruction *end) {
  const uint64_t reads_more = UINT64_C(1) << SIM_I_SFPLUT | UINT64_C(1) << SIM_I_SFPLUTFP32 |
                              UINT64_C(1) << SIM_I_SFPCAST | UINT64_C(1) << SIM_I_SFP_STOCH_RND;
  const sim_doubt enabled = sim_doubt_in(m->enabled);
  sim_lanes *registers = m->registers;
  for (; node < end && !node->is_word; node++) {
    sim_lane_loop *loop = m->loops->of[node->op];
    if (!loop || reads_more >> node->op & 1 ||
        (m->doubts[node->a] | m->doubts[node->b] | m->doubts[node->c]) & enabled)
      break;
    loop(&registers[node->d], &registers[node->a], &registers[node->b], &registers[node->c],
         node->mod, node->imm);
    m->doubts[node->d] = (uint32_t)~enabled;
    m->cycles += node->cycles;
  }
  return node;
}

void sim_machine_run(sim_machine *m, const sim_instruction *code, uint32_t count) {
  for (const sim_instruction *in = code, *end = code + count; !m->has_failed; in++) {
    if (!(m->replay.left | m->macros.waiting | m->late)) in = run_plain_nodes(m, in, end);
    if (in == end) break;
    if (m->replay.left && in->is_word) record(m, in);
    else if (m->replay.left) sim_complain(m, SIM_NODE_IN_REPLAY, m->replay.left, in->site);
    else if (!in->is_word) run_node(m, in);
    else if (in->op == SIM_I_REPLAY) obey_replay(m, in);
    else issue(m, in);
  }
}

void sim_machine_idle(sim_machine *m) {
  m->late = 0;
  m->is_swapping = false;
  for (int cycle = 0; cycle < SIM_MACRO_DELAYS && m->macros.waiting && !m->has_failed; cycle++) {
    sim_run_due(m, false);
    sim_end_cycle(m);
    m->cycles++;
  }
}
