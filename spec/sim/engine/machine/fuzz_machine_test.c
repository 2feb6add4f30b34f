/* Any words and any valid nodes, through the planner. The machine must survive them, every path
   must give the same bits, and a lookup must give what its plan gives. */
#include "sim/engine/machine/lookup.h"
#include "spec/support/trace.h"

static uint32_t some_word(void) {
  static const uint32_t steering[] = {NOP, REPLAY, SETRWC, INCRWC, SETC16, SFPCONFIG, SFPLOADMACRO};
  uint32_t op = draw(4) ? SFPLOAD + draw(38) : steering[draw(SIM_COUNT(steering))];
  return draw(50) ? op << 24 | (draw(1 << 24) & (draw(2) ? draw(0) : ~0U)) : draw(0);
}

static uint16_t some_operand(bool is_tame) {
  for (int attempt = 0; attempt < 20 && trace_count > 0 && draw(20); attempt++) {
    uint32_t n = trace_count - 1 - draw(draw(2) ? trace_count : sim_min(trace_count, 4));
    if (sim_has_value(&trace[n])) return (uint16_t)(SIM_FIRST_NODE + n);
  }
  const uint16_t others[] = {8, 9, 10, 11, 15, SIM_L_UNSET, SIM_L_KEPT + draw(SIM_KEPT_VALUES)};
  return others[draw(is_tame ? 5 : SIM_COUNT(others))];
}

/* A tame node leaves DST and the flags alone. */
static void add_some_node(bool is_tame) {
  sim_instruction node;
  do {
    node = (sim_instruction){draw(SIM_I_COUNT + 1), draw(2) ? draw(5) : draw(256),
                             .imm = draw(2) ? draw(32) : any_bits()};
  } while (
      !sim_is_valid_node(&node) ||
      (is_tame && (!sim_has_value(&node) || node.op == SIM_I_SFPLOAD || node.op == SIM_I_READ)));
  if (node.op == SIM_I_SFPLOAD || node.op == SIM_I_SFPSTORE) node.imm %= 520;
  node.a = some_operand(is_tame), node.b = some_operand(is_tame), node.c = some_operand(is_tame);
  add_node(node);
}

static sim_tile inputs[SIM_MACHINE_SLOTS], results[SIM_MACHINE_SLOTS];
static long too_crowded, looked_up, refused;

static void start_afresh(tanto_data_format precision) {
  heard.count = 0;
  start(precision);
  memset(machine.registers + SIM_L_KEPT, 0, (SIM_REGISTERS - SIM_L_KEPT) * sizeof(sim_lanes));
  memcpy(dst, inputs, sizeof dst);
}

static void run_anything(void) {
  const tanto_data_format precisions[] = {TANTO_FLOAT32, TANTO_BFLOAT16, TANTO_FLOAT16};
  tanto_data_format precision = precisions[draw(3)];
  for (uint32_t left = draw(400), words = draw(5); left > 0; left--)
    if (draw(4) < words) add_word(some_word());
    else add_some_node(false);
  sim_plan *plan = plan_of_trace(1 + draw(2));
  snapshot first;
  EACH_PATH(path) {
    if (plan->is_too_crowded) continue;
    start_afresh(precision);
    sim_plan_run(plan, &machine);
    sim_machine_idle(&machine);
    snapshot now = take_snapshot();
    if (path == 0) first = now, memcpy(results, dst, sizeof dst);
    CHECK(memcmp(&now, &first, sizeof now) == 0 && dst_equals(results));
  }
  too_crowded += plan->is_too_crowded;
  free(plan);
}

static void look_up_anything(void) {
  uint16_t x = load(SIM_AS_DST_FLOAT, 0);
  if (draw(8) == 0) load(SIM_AS_DST_FLOAT, draw(2) ? 1 : 32);
  EACH(i, 3) add_some_node(true);
  bool branches = draw(2);
  if (branches) begin_if(some_operand(true), 1 + draw(6));
  EACH(i, 3) add_some_node(true);
  x = NODE(ASSIGN, 0, x, (uint16_t)(SIM_FIRST_NODE + trace_count - 1));
  bool stores_within = branches && draw(2);
  if (branches && !stores_within) end_if();
  store(x, SIM_AS_DST_FLOAT, 0);
  if (stores_within) end_if();
  next_vector();
  sim_plan *plan = plan_of_trace(SIM_SLOT_VECTORS);
  static sim_shelf shelf;
  start_afresh(TANTO_BFLOAT16);
  /* A plan gets its lookup table only after it has run on as many tiles as the table has. */
  EACH(run, 64) CHECK(!sim_plan_look_up(plan, &machine, &shelf));
  if (sim_plan_look_up(plan, &machine, &shelf)) {
    uint64_t cycles = machine.cycles;
    memcpy(results, dst, sizeof dst);
    start_afresh(TANTO_BFLOAT16);
    sim_plan_run(plan, &machine);
    CHECK(dst_equals(results) && !heard.count);
    CHECK_EQUAL(machine.cycles, cycles);
    looked_up++;
  } else {
    CHECK(dst_equals(inputs));
    refused++;
  }
  sim_shelf_clear(&shelf);
  free(plan);
}

int main(void) {
  EACH(slot, SIM_MACHINE_SLOTS)
    SIM_EACH_ELEMENT(i) inputs[slot].words[i] = any_bits();
  long rounds = fuzz(2000, run_anything);
  CHECK(too_crowded < rounds / 10);
  EACH(slot, SIM_MACHINE_SLOTS)
    SIM_EACH_ELEMENT(i) inputs[slot].words[i] &= 0xFFFF0000;
  fuzz(300, look_up_anything);
  CHECK(looked_up > 100 && refused > 20);
  return 0;
}
