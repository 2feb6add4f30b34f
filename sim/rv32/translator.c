#include "sim/rv32/translator.h"

#include <stdlib.h>

#include "sim/rv32/native.h"

enum { LOOP_ALIGNMENT = 32 };

static const x86_register places[RV32_MAP_PLACES] = {X86_RBP, X86_RSI, X86_RDI, X86_RDX, X86_R8,
                                                     X86_R9,  X86_R10, X86_R11, X86_R12, X86_R13};
/* The callee-saved registers. Pushing this many leaves the stack aligned within a routine. */
static const x86_register preserved[] = {X86_RBX, X86_RBP, X86_R12, X86_R13, X86_R14, X86_R15};

static x86_operand in_hart(uint32_t reg) {
  return x86_at(RV32_HART_POINTER, offsetof(rv32_hart, x) + sizeof(uint32_t) * reg);
}

static x86_operand home_in(const rv32_map *map, uint32_t reg) {
  const uint8_t *place = reg == 0 ? NULL : memchr(map->holds, (int)reg, RV32_MAP_PLACES);
  return place ? x86_in(places[place - map->holds]) : in_hart(reg);
}

x86_operand rv32_home(const rv32_translator *t, uint32_t reg) {
  return home_in(&t->plan.maps[t->stand.map], reg);
}

x86_register rv32_fetch(rv32_translator *t, uint32_t reg, x86_register scratch) {
  x86_operand home = rv32_home(t, reg);
  if (!home.is_memory) return home.base;
  x86_move(t->code, x86_in(scratch), home);
  return scratch;
}

x86_register rv32_work_for(const rv32_translator *t, uint32_t reg) {
  x86_operand home = rv32_home(t, reg);
  return home.is_memory ? X86_RAX : home.base;
}

void rv32_assign(rv32_translator *t, uint32_t reg, x86_register value) {
  x86_move(t->code, rv32_home(t, reg), x86_in(value));
}

static void change_map(x86_code *code, const rv32_map *from, const rv32_map *to) {
  for (int i = 0; i < RV32_MAP_PLACES; i++)
    if (from->holds[i] && from->holds[i] < RV32_POINTER && from->holds[i] != to->holds[i])
      x86_move(code, in_hart(from->holds[i]), x86_in(places[i]));
  for (int i = 0; i < RV32_MAP_PLACES; i++)
    if (to->holds[i] && to->holds[i] < RV32_POINTER && from->holds[i] != to->holds[i])
      x86_move(code, x86_in(places[i]), in_hart(to->holds[i]));
  for (int i = 0; i < RV32_MAP_PLACES; i++) {
    if (to->holds[i] < RV32_POINTER || from->holds[i] == to->holds[i]) continue;
    x86_move(code, x86_in(places[i]), home_in(to, to->holds[i] - RV32_POINTER));
    x86_two(code, X86_WIDE | X86_ADD, places[i], x86_in(RV32_L1_POINTER));
  }
}

void rv32_change_stand(rv32_translator *t, rv32_stand to) {
  change_map(t->code, &t->plan.maps[t->stand.map], &t->plan.maps[to.map]);
  if (t->stand.lag != to.lag)
    x86_with(t->code, X86_WIDE | X86_ADD, x86_in(RV32_OVERRUN), t->stand.lag - to.lag);
  t->stand = to;
}

static void add_detour(rv32_translator *t, x86_condition condition, sim_site site, bool leaves) {
  uint32_t end = (uint32_t)x86_jump(t->code, condition);
  if (t->detour_count == t->detour_room) {
    void *larger = reallocarray(t->detours, 2 * t->detour_room + 64, sizeof *t->detours);
    t->code->is_cut_short |= !larger;
    if (!larger) return;
    t->detours = larger;
    t->detour_room = 2 * t->detour_room + 64;
  }
  t->detours[t->detour_count++] = (struct rv32_detour){end, site, t->stand, leaves};
}

void rv32_leave_if(rv32_translator *t, x86_condition condition) {
  add_detour(t, condition, t->site, true);
}

void rv32_go_if(rv32_translator *t, x86_condition condition, sim_site label) {
  add_detour(t, condition, label, false);
}

const rv32_instruction *rv32_ahead(const rv32_translator *t, uint32_t distance) {
  for (const rv32_spot *spot = &t->plan.spots[t->site + 1]; distance > 0; spot++) {
    if (!spot->is_wanted || spot->is_label) break;
    if (--distance == 0) return &t->plan.code[spot - t->plan.spots];
  }
  return NULL;
}

/* Writes the entry and the exit of translated code, and returns the exit's offset. The exit takes
   the site in eax. */
static size_t write_entrance(rv32_translator *t) {
  x86_code *code = t->code;
  x86_put(code, X86_ENDBR64, 4);
  for (size_t i = 0; i < SIM_COUNT(preserved); i++) x86_push(code, preserved[i]);
  x86_two(code, X86_WIDE | X86_MOV, RV32_HART_POINTER, x86_in(X86_RDI));
  x86_two(code, X86_WIDE | X86_MOV, X86_RAX, x86_in(X86_RSI));
  x86_two(code, X86_WIDE | X86_MOV, RV32_L1_POINTER, RV32_FIELD(native.l1));
  x86_two(code, X86_WIDE | X86_MOV, RV32_OVERRUN, RV32_FIELD(native.overrun));
  change_map(code, &(rv32_map){0}, &t->plan.maps[0]);
  x86_one(code, X86_JUMP_TO, x86_in(X86_RAX));

  size_t way_out = code->size;
  x86_two(code, X86_WIDE | X86_STORE, RV32_OVERRUN, RV32_FIELD(native.overrun));
  for (size_t i = SIM_COUNT(preserved); i-- > 0;) x86_pop(code, preserved[i]);
  x86_put(code, X86_RET, 1);
  return way_out;
}

/* Writes a map's routines for leaving and for an ecall. Both take the site in eax. An ecall stores
   every register, since a primitive may read any of them to find a line. */
static void write_routines(rv32_translator *t, uint32_t map, size_t way_out) {
  x86_code *code = t->code;
  t->routines[map].leave = (uint32_t)code->size;
  change_map(code, &t->plan.maps[map], &(rv32_map){0});
  x86_aim(code, x86_jump(code, X86_ALWAYS), way_out);

  t->routines[map].call = (uint32_t)code->size;
  change_map(code, &t->plan.maps[map], &(rv32_map){0});
  x86_two(code, X86_WIDE | X86_MOV, X86_RDI, RV32_FIELD(native.kernel));
  x86_two(code, X86_MOV, X86_RSI, x86_in(X86_RAX));
  x86_set_pointer(code, X86_RAX, (uintptr_t)rv32_call_from_native);
  x86_one(code, X86_CALL_TO, x86_in(X86_RAX));
  change_map(code, &(rv32_map){0}, &t->plan.maps[map]);
  x86_put(code, X86_RET, 1);
}

static void write_instruction(rv32_translator *t, sim_site site) {
#define RULE(name, form) rv32_translate_##form,
  static rv32_rule *const rules[] = {RV32_OPS(RULE)};
  rv32_spot *spot = &t->plan.spots[site];
  if (spot->has_map) x86_align(t->code, LOOP_ALIGNMENT);
  spot->offset = (uint32_t)t->code->size;
  t->site = site;
  t->at = &t->plan.code[site];
  t->stand = spot->stand;
  t->onward = site + 1;
  t->stops = false;
  if (!rv32_translate_indexing(t)) rules[t->at->op](t);
}

static void come_to(rv32_translator *t, sim_site site) {
  const rv32_map *from = &t->plan.maps[t->stand.map];
  rv32_change_stand(t, t->plan.spots[site].stand);
  const rv32_map *to = &t->plan.maps[t->stand.map];
  for (uint32_t i = 0; i < to->array_count; i++) {
    if (rv32_has_array(from, &to->arrays[i])) continue;
    rv32_check_array(t, &to->arrays[i]);
    add_detour(t, X86_ABOVE, site | RV32_IN_DOUBT, true);
  }
}

/* Returns the next instruction to write. */
static sim_site write_way_on(rv32_translator *t) {
  bool jumps = rv32_is_jump(t->at->op);
  sim_site last = jumps ? t->site : t->onward - 1, next = t->plan.spots[last].next;
  if (t->stops) return next;
  for (sim_site site = t->site; site <= last; site++) t->stand.lag += rv32_count_of(&t->plan, site);
  const rv32_spot *onward = &t->plan.spots[t->onward];
  if (onward->is_wanted) come_to(t, t->onward);
  if (!onward->is_wanted || t->onward != next)
    add_detour(t, X86_ALWAYS, t->onward, !onward->is_wanted);
  return next;
}

/* Returns the offset to jump to, so as to reach a label from the current map and lag. */
static size_t write_way_to(rv32_translator *t, sim_site site) {
  const rv32_spot *label = &t->plan.spots[site];
  if (t->stand.map == label->stand.map && t->stand.lag == label->stand.lag) return label->offset;
  size_t start = t->code->size;
  come_to(t, site);
  x86_aim(t->code, x86_jump(t->code, X86_ALWAYS), label->offset);
  return start;
}

static size_t write_way_out(rv32_translator *t, sim_site site) {
  size_t start = t->code->size;
  x86_with(t->code, X86_SET, x86_in(X86_RAX), (int32_t)site);
  rv32_change_stand(t, (rv32_stand){t->stand.map, 0});
  x86_aim(t->code, x86_jump(t->code, X86_ALWAYS), t->routines[t->stand.map].leave);
  return start;
}

static void write_all(rv32_translator *t) {
  const rv32_plan *plan = &t->plan;
  for (size_t i = 0; i < rv32_entrance_of(plan->count); i += 8) x86_put(t->code, 0, 8);
  size_t way_out = write_entrance(t);
  for (uint32_t map = 0; map < plan->map_count; map++) write_routines(t, map, way_out);
  sim_site site = plan->spots[0].is_wanted ? 0 : plan->spots[0].next;
  for (; site < plan->count; site = write_way_on(t)) write_instruction(t, site);

  RV32_EACH_WANTED(label, plan, 0, plan->count) {
    t->stand = (rv32_stand){0};
    uint32_t entry = plan->spots[label].is_label ? (uint32_t)write_way_to(t, label) : 0;
    if (!t->code->is_cut_short) memcpy(t->code->bytes + sizeof entry * label, &entry, sizeof entry);
  }
  for (size_t i = 0; i < t->detour_count; i++) { /* which may grow */
    struct rv32_detour detour = t->detours[i];
    t->stand = detour.from;
    x86_aim(t->code, detour.end, (detour.leaves ? write_way_out : write_way_to)(t, detour.site));
  }
}

bool rv32_translate(const rv32_image *image, const atomic_uchar *notes, x86_code *code) {
  rv32_translator t = {code, image};
  if (rv32_make_plan(&t.plan, image, notes))
    t.routines = malloc(t.plan.map_count * sizeof *t.routines);
  bool has_memory = t.routines;
  if (has_memory) write_all(&t);
  free(t.detours);
  free(t.routines);
  rv32_drop_plan(&t.plan);
  return has_memory && !code->is_cut_short;
}
