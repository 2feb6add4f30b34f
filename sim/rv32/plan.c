#include "sim/rv32/plan.h"

#include <stdlib.h>

/* A longer loop gains little from a map of its own. */
enum { LONGEST_MAPPED_LOOP = 400, DEEPEST_WEIGHED = 12 };
/* So that the difference of two lags fits an instruction. */
enum { LONGEST_LAG = 500 * RV32_STEP };

static bool goes_back(const rv32_instruction *at) { return rv32_is_jump(at->op) && at->imm <= 0; }

const sim_primitive *rv32_float_routine_at(const rv32_plan *plan, sim_site site) {
  if (plan->code[site].op != RV32_ECALL || site == 0 || plan->spots[site].is_label ||
      !plan->spots[site - 1].is_wanted)
    return NULL;
  const rv32_instruction *before = &plan->code[site - 1];
  bool is_constant = before->op == RV32_LI || (before->op == RV32_ADDI && before->rs1 == 0);
  const sim_primitive *routine =
      is_constant && before->rd == RV32_T0 ? sim_primitive_at((uint32_t)before->imm) : NULL;
  return routine && routine->on_floats ? routine : NULL;
}

static void want_what_has_run(rv32_plan *plan, const atomic_uchar *notes) {
  sim_site next = plan->count;
  for (sim_site site = plan->count; site-- > 0;) {
    rv32_spot *spot = &plan->spots[site];
    spot->notes = atomic_load_explicit(&notes[site], memory_order_relaxed);
    spot->is_wanted = spot->notes & RV32_HAS_RUN && plan->code[site].op != RV32_ILLEGAL;
    spot->is_label = spot->is_wanted && spot->notes & RV32_IS_ENTRY;
    spot->next = next;
    if (spot->is_wanted) next = site;
  }
}

static bool closes_loop(const rv32_plan *plan, sim_site site) {
  const rv32_instruction *at = &plan->code[site];
  return plan->spots[site].is_wanted && goes_back(at) &&
         (at->op != RV32_JAL || at->rd == RV32_SINK) &&
         plan->spots[rv32_target_of(plan, site)].is_wanted;
}

/* Returns how many loops there are. */
static uint32_t find_labels(rv32_plan *plan) {
  uint32_t loops = 0;
  RV32_EACH_WANTED(site, plan, 0, plan->count) {
    if (!rv32_is_jump(plan->code[site].op) || rv32_only_skips(plan, site)) continue;
    rv32_spot *target = &plan->spots[rv32_target_of(plan, site)];
    target->is_label |= target->is_wanted;
    target->is_loop |= goes_back(&plan->code[site]);
    if (!closes_loop(plan, site)) continue;
    loops++;
    target->depth++;
    plan->spots[site + 1].depth--;
  }
  for (sim_site site = 1; site < plan->count; site++)
    plan->spots[site].depth += plan->spots[site - 1].depth;
  return loops;
}

/* A register in the hart's memory costs most where it is written, or is an address. */
static void weigh(const rv32_plan *plan, sim_site site, int64_t *weights) {
  const rv32_instruction *at = &plan->code[site];
  int64_t unit = INT64_C(1) << sim_min((uint32_t)plan->spots[site].depth, DEEPEST_WEIGHED);
  if (rv32_has_result(at->op)) weights[at->rd] += 3 * unit;
  if (rv32_has_source(at->op)) weights[at->rs1] += RV32_IS_ACCESS(at->op) ? 3 * unit : 2 * unit;
  if (rv32_has_two_sources(at->op)) weights[at->rs2] += RV32_IS_BRANCH(at->op) ? unit : 2 * unit;
  if (rv32_float_routine_at(plan, site)) weights[RV32_A0] += 5 * unit;
  if (!plan->spots[site].pointer) return;
  weights[plan->spots[site].pointer] += 2 * unit;
  weights[plan->spots[site].pointer - RV32_POINTER] -= 2 * unit; /* its addition is saved */
}

/* Changes a map as little as it can, so that it holds what these instructions use most. */
static rv32_map fit_map(const rv32_plan *plan, rv32_map map, sim_site first, sim_site end) {
  int64_t weights[2 * RV32_POINTER] = {0};
  RV32_EACH_WANTED(site, plan, first, end) weigh(plan, site, weights);
  weights[0] = weights[RV32_SINK] = 0;
  for (;;) {
    uint32_t lightest = 0, heaviest = 0;
    for (uint32_t place = 0; place < RV32_MAP_PLACES; place++)
      if (weights[map.holds[place]] < weights[map.holds[lightest]]) lightest = place;
    for (uint32_t reg = 1; reg < SIM_COUNT(weights); reg++)
      if (weights[reg] > weights[heaviest] && !memchr(map.holds, (int)reg, sizeof map.holds))
        heaviest = reg;
    if (weights[heaviest] <= weights[map.holds[lightest]] || heaviest == 0) return map;
    map.holds[lightest] = (uint8_t)heaviest;
  }
}

static bool calls_function(const rv32_plan *plan, sim_site first, sim_site end) {
  RV32_EACH_WANTED(site, plan, first, end) {
    const rv32_instruction *at = &plan->code[site];
    if (at->op == RV32_JALR || (at->op == RV32_JAL && at->rd != RV32_SINK)) return true;
  }
  return false;
}

/* From the last jump backwards to the first, so that a loop starts from the map around it. */
static void choose_maps(rv32_plan *plan) {
  plan->maps[plan->map_count++] = fit_map(plan, (rv32_map){0}, 0, plan->count);
  for (sim_site last = plan->count; last-- > 0;) {
    sim_site first = rv32_target_of(plan, last);
    if (!closes_loop(plan, last) || plan->spots[first].has_map ||
        last - first > LONGEST_MAPPED_LOOP || calls_function(plan, first, last))
      continue;
    plan->spots[first].has_map = true;
    uint32_t chosen = plan->spots[first].stand.map;
    rv32_map map = plan->maps[chosen];
    rv32_find_arrays(plan, &map, first, last + 1);
    map = fit_map(plan, map, first, last + 1);
    if (memcmp(&map, &plan->maps[chosen], sizeof map) != 0)
      plan->maps[chosen = plan->map_count++] = map;
    for (sim_site site = first; site <= last; site++) plan->spots[site].stand.map = chosen;
  }
}

/* The first branch to a label decides its lag, so that it can go there directly. */
static void choose_lags(rv32_plan *plan) {
  int32_t lag = 0;
  RV32_EACH_WANTED(site, plan, 0, plan->count) {
    const rv32_instruction *at = &plan->code[site];
    rv32_spot *spot = &plan->spots[site];
    if (spot->is_loop) spot->stand.lag = 0;
    else if (!spot->has_lag) spot->stand.lag = lag > LONGEST_LAG ? 0 : lag;
    bool skips = rv32_is_jump(at->op) && rv32_only_skips(plan, site);
    bool ends = at->op == RV32_JAL || at->op == RV32_JALR || goes_back(at) || spot->next > site + 1;
    lag = ends && !skips ? 0 : spot->stand.lag + rv32_count_of(plan, site);
    rv32_spot *target = RV32_IS_BRANCH(at->op) ? &plan->spots[rv32_target_of(plan, site)] : spot;
    if (target <= spot || target->has_lag || spot->stand.lag > LONGEST_LAG) continue;
    target->has_lag = true;
    target->stand.lag = spot->stand.lag + RV32_STEP;
  }
}

bool rv32_make_plan(rv32_plan *plan, const rv32_image *image, const atomic_uchar *notes) {
  *plan = (rv32_plan){image->instructions, image->instruction_count};
  plan->spots = calloc(plan->count + 1, sizeof *plan->spots);
  if (!plan->spots) return false;
  want_what_has_run(plan, notes);
  plan->maps = calloc(find_labels(plan) + 1, sizeof *plan->maps);
  if (!plan->maps) return false;
  choose_maps(plan);
  choose_lags(plan);
  return true;
}

void rv32_drop_plan(rv32_plan *plan) {
  free(plan->maps);
  free(plan->spots);
}
