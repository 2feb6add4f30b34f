/* Hoists bounds checks out of loops. An access qualifies if its address is a base register that is
   constant or moves in even steps, plus an offset, plus an index that is known to be in bounds. */
#include <stdlib.h>

#include "sim/rv32/plan.h"

enum { LARGEST_ARRAY = 1 << 19, FARTHEST_APART = 1 << 12 };

/* What a register holds in straight code: x[base] + offset + (index << shift). The index is below
   x[length], or without a length at most `most`. */
typedef struct value {
  uint8_t base, length, shift;
  uint32_t offset, most;
} value;

typedef struct loop {
  rv32_plan *plan;
  rv32_map *map;
  uint32_t writes[RV32_SINK + 1];
  sim_site writers[RV32_SINK + 1];
  value x[RV32_SINK + 1];
} loop;

static bool has_index(value v) { return v.length || v.most; }
static bool is_index(value v) { return v.base == 0 && v.offset == 0; }

static value sum_of(value a, value b, value unknown) {
  if ((a.base && b.base) || (has_index(a) && has_index(b))) return unknown;
  value sum = has_index(a) ? a : b;
  sum.base = a.base | b.base;
  sum.offset = a.offset + b.offset;
  return sum;
}

static value result_of(const loop *l, const rv32_instruction *at) {
  value a = l->x[at->rs1], unknown = {at->rd}, number = {.offset = (uint32_t)at->imm};
  uint8_t zeroes = (uint8_t)__builtin_ctz((uint32_t)at->imm | 1U << 31);
  switch (at->op) {
  case RV32_LI: return number;
  case RV32_ADDI: return sum_of(a, number, unknown);
  case RV32_ADD: return sum_of(a, l->x[at->rs2], unknown);
  case RV32_LBU: return (value){.most = UINT8_MAX};
  case RV32_LHU: return (value){.most = UINT16_MAX};
  case RV32_ANDI: return (value){.shift = zeroes, .most = (uint32_t)at->imm >> zeroes};
  case RV32_SRLI: return (value){.most = UINT32_MAX >> at->imm};
  case RV32_SLLI: a.shift += at->imm; return is_index(a) && a.shift < 16 ? a : unknown;
  default: return unknown;
  }
}

/* For a branch that control passes only if rs1 < rs2. Returns whether that was already known. */
static bool learn_bound(loop *l, const rv32_instruction *at) {
  value *index = &l->x[at->rs1], limit = l->x[at->rs2];
  if (at->rs1 == 0) return false;
  if (limit.base == 0 && !has_index(limit)) {
    *index = (value){.most = limit.offset - 1};
  } else if (l->writes[at->rs2] == 0) {
    if (is_index(*index) && index->length == at->rs2 && index->shift == 0) return true;
    *index = (value){.length = at->rs2};
  }
  return false;
}

/* The fewest instructions that run for each time that this one does. */
static uint32_t round_of(const rv32_plan *plan, sim_site site) {
  sim_site first = site, last = site;
  while (first > 0 && !plan->spots[first].is_label && plan->spots[first - 1].is_wanted) first--;
  while (plan->spots[last + 1].is_wanted && plan->code[last].op != RV32_JALR &&
         !rv32_is_jump(plan->code[last].op))
    last++;
  return last - first + 1;
}

/* False unless the array's base stays, or moves in steps that keep it aligned. A base in RAM must
   stay, since there is seldom room beyond an array there. */
static bool follow_base(const loop *l, rv32_array *array) {
  if (l->writes[array->base] == 0) return true;
  array->mover = l->writers[array->base];
  const rv32_instruction *step = &l->plan->code[array->mover];
  if (l->writes[array->base] > 1 || step->op != RV32_ADDI || step->rs1 != step->rd) return false;
  array->travel = step->imm * (int32_t)(RV32_MOST_FUEL / round_of(l->plan, array->mover) + 2);
  return array->in_l1 && step->imm % array->width == 0 && abs(array->travel) < LARGEST_ARRAY;
}

static bool is_beside(const rv32_array *a, const rv32_array *b) {
  return a->base == b->base && a->length == b->length && a->shift == b->shift &&
         a->in_l1 == b->in_l1 && (!a->travel || a->mover == b->mover) && !a->travel == !b->travel;
}

bool rv32_has_array(const rv32_map *map, const rv32_array *part) {
  for (const rv32_array *whole = map->arrays; whole < map->arrays + map->array_count; whole++) {
    uint64_t offset = part->start - whole->start;
    if (is_beside(whole, part) && offset + part->bytes <= whole->bytes &&
        whole->width >= part->width && offset % part->width == 0)
      return true;
  }
  return false;
}

/* False if the map has no room. */
static bool add_array(rv32_map *map, const rv32_array *array) {
  if (rv32_has_array(map, array)) return true;
  for (rv32_array *old = map->arrays; old < map->arrays + map->array_count; old++) {
    int64_t offset = (int32_t)(array->start - old->start), before = offset < 0 ? -offset : 0;
    if (!is_beside(old, array) || old->width < array->width || offset % old->width != 0 ||
        llabs(offset) > FARTHEST_APART)
      continue;
    old->start -= (uint32_t)before;
    old->bytes = (uint32_t)sim_max(old->bytes + before, array->bytes + offset + before);
    return true;
  }
  if (map->array_count == RV32_MAP_ARRAYS) return false;
  map->arrays[map->array_count++] = *array;
  return true;
}

static bool cover_access(loop *l, sim_site site) {
  const rv32_instruction *at = &l->plan->code[site];
  rv32_window window = rv32_window_of(l->plan->spots[site].notes);
  value address = l->x[at->rs1];
  uint32_t width = rv32_width_of(at->op);
  uint64_t bytes = address.length ? 0 : ((uint64_t)address.most << address.shift) + width;
  if (window == RV32_WINDOWS || bytes > LARGEST_ARRAY ||
      (has_index(address) && 1U << address.shift < width))
    return false;
  rv32_array array = {address.base,   address.length,        address.length ? address.shift : 0,
                      (uint8_t)width, rv32_is_in_l1(window), address.offset + (uint32_t)at->imm,
                      (uint32_t)bytes};
  if (array.base == 0 && (array.start < SIM_ZEROS_BASE || rv32_is_ram(array.start) == array.in_l1))
    return false;
  if (!follow_base(l, &array) || !add_array(l->map, &array)) return false;
  bool only_loads = !rv32_is_store(at->op) && at->rd == at->rs1;
  if (only_loads && has_index(address) && array.in_l1 && array.base && !l->writes[array.base])
    l->plan->spots[site].pointer = RV32_POINTER + array.base;
  return true;
}

/* Counts the loop's writes to each register. Returns whether one of its arrays ever failed a
   check. */
static bool survey(loop *l, sim_site first, sim_site end) {
  bool is_doubted = false;
  RV32_EACH_WANTED(site, l->plan, first, end) {
    const rv32_instruction *at = &l->plan->code[site];
    is_doubted |= l->plan->spots[site].notes & RV32_IS_DOUBTED;
    if (at->op == RV32_ECALL) l->writes[RV32_A0] = l->writes[RV32_A0 + 1] = 2;
    if (!rv32_has_result(at->op)) continue;
    l->writes[at->rd]++;
    l->writers[at->rd] = site;
  }
  return is_doubted;
}

void rv32_find_arrays(rv32_plan *plan, rv32_map *map, sim_site first, sim_site end) {
  loop l = {plan, map};
  bool is_doubted = survey(&l, first, end);
  RV32_EACH_WANTED(site, plan, first, end) {
    const rv32_instruction *at = &plan->code[site];
    rv32_spot *spot = &plan->spots[site];
    /* Arrays may be checked anew in both places, with a base that has moved on. */
    bool starts_run = spot->is_label || (rv32_is_jump(at[-1].op) && at[-1].imm <= 0);
    for (uint8_t reg = 0; starts_run && reg < RV32_SINK; reg++) l.x[reg] = (value){reg};
    bool skips = RV32_IS_BRANCH(at->op) && rv32_only_skips(plan, site);
    spot->is_checked = false;
    spot->pointer = 0;
    if (at->op == (skips ? RV32_BLTU : RV32_BGEU)) spot->is_checked = learn_bound(&l, at) && !skips;
    if (RV32_IS_ACCESS(at->op) && !is_doubted) spot->is_checked = cover_access(&l, site);
    if (rv32_has_result(at->op)) l.x[at->rd] = result_of(&l, at);
    for (uint8_t reg = RV32_A0; at->op == RV32_ECALL && reg <= RV32_A0 + 1; reg++)
      l.x[reg] = (value){reg};
  }
}
