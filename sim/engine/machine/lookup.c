#include "sim/engine/machine/lookup.h"

#include <stdlib.h>
#include <xxhash.h>

#include "sim/engine/machine/parts.h"

/* Making a lookup takes as long as TILES runs of its plan. */
enum { VALUES = 1 << 16, TILES = VALUES / SIM_TILE_SIZE, CHIP_REGISTERS = 16 };

typedef struct sim_lookup {
  sim_shelved shelved;
  uint32_t read,
      inputs[CHIP_REGISTERS]; /* the set of registers that it depends on, and their values */
  sim_addressing before, after;
  bool rounds;
  uint32_t load_site, store_site; /* of the first of each */
  uint64_t cycles;
  uint16_t results[VALUES + 1];
} sim_lookup;

/* A value as a formula. Equal formulas have equal hashes. `vectors` is the set of the slot's
   vectors that the value depends on. */
typedef struct formula {
  uint64_t hash;
  uint32_t vectors;
} formula;

static formula formula_of(uint64_t op, formula a, formula b, formula c) {
  const uint64_t parts[] = {op, a.hash, b.hash, c.hash};
  return (formula){XXH3_64bits(parts, sizeof parts), a.vectors | b.vectors | c.vectors};
}

typedef struct study {
  sim_lookup *lookup;
  formula registers[SIM_REGISTERS], slot[SIM_SLOT_VECTORS], flags, stack[SIM_MAX_FLAG_DEPTH];
  uint32_t depth;
  bool has_loaded, has_stored;
} study;

static formula operand(study *s, uint32_t reg) {
  if (reg < CHIP_REGISTERS) s->lookup->read |= 1U << reg;
  return s->registers[reg];
}

static bool study_transfer(study *s, const sim_instruction *in) {
  sim_addressing *addressing = &s->lookup->after;
  uint32_t vector = (sim_address_of(addressing, in) - addressing->offset) / 2,
           format = in->mod & SIM_FORMAT_BITS;
  if (vector >= SIM_SLOT_VECTORS || (format && format != SIM_AS_BF16)) return false;
  if (in->op == SIM_I_SFPLOAD) {
    if (!s->has_loaded) s->lookup->load_site = in->site;
    s->has_loaded = true;
    s->registers[in->d] = s->slot[vector];
  } else {
    if (!s->has_stored) s->lookup->store_site = in->site;
    s->has_stored = true;
    s->slot[vector] = formula_of(in->op, s->flags, operand(s, in->b), s->slot[vector]);
  }
  /* A lookup reads its slot, which code that starts with a store may find empty. */
  return s->has_loaded && sim_step_address(addressing, in);
}

/* Returns false for an instruction that a lookup cannot stand for. */
static bool study_one(study *s, const sim_machine *m, const sim_instruction *in) {
  if (in->is_word) return in->op != SIM_I_SETC16 && sim_steer(&s->lookup->after, in);
  formula a = operand(s, in->a), b = operand(s, in->b), c = operand(s, in->c);
  uint64_t op = (uint64_t)in->imm << 16 | in->mod << 8 | in->op;
  switch (in->op) {
  case SIM_I_SFPLOAD:
  case SIM_I_SFPSTORE: return study_transfer(s, in);
  case SIM_I_SFPSETCC: s->flags = formula_of(op, s->flags, b, c); return true;
  case SIM_I_SFPPUSHC: s->stack[s->depth++] = s->flags; return s->depth < SIM_MAX_FLAG_DEPTH;
  case SIM_I_SFPPOPC:
  case SIM_I_SFPCOMPC:
    if (s->depth == 0) return false;
    a = s->stack[s->depth - 1];
    s->depth -= in->op == SIM_I_SFPPOPC;
    s->flags = in->op == SIM_I_SFPPOPC ? a : formula_of(op, s->flags, a, c);
    return true;
  case SIM_I_READ:
  case SIM_I_WRITE:
    /* Only the spare registers, and a plan's own, may end up changed. */
    if (in->d < SIM_L_MACRO ? c.hash != s->registers[in->d].hash : sim_is_kept(in->d)) return false;
    s->registers[in->d] = c;
    return true;
  case SIM_I_ASSIGN: a = s->flags; break;
  case SIM_I_SFPLUT:
  case SIM_I_SFPLUTFP32:
    for (uint32_t i = 0; i < sim_table_registers(in); i++)
      a = formula_of(op, a, s->registers[SIM_L_SPARE + i], c);
    break;
  default:
    if (!m->loops->of[in->op] || sim_draws(in)) return false;
  }
  s->lookup->rounds |= in->op == SIM_I_SFP_STOCH_RND;
  s->registers[in->d] = formula_of(op, a, b, c);
  return true;
}

/* Whether every vector of the slot ends as the same formula of itself. */
static bool is_elementwise(const sim_plan *plan, const sim_machine *m, sim_lookup *lookup) {
  study s = {lookup};
  /* What an earlier plan has left behind counts as coming from everywhere. */
  for (uint32_t reg = 0; reg < SIM_REGISTERS; reg++)
    s.registers[reg] =
        (formula){reg + 2, reg < CHIP_REGISTERS || reg == SIM_L_UNSET ? 0 : UINT32_MAX};
  for (uint32_t i = 0; i < SIM_SLOT_VECTORS; i++) s.slot[i] = (formula){1, 1U << i};
  for (uint32_t i = 0; i < plan->repeats * plan->count; i++)
    if (!study_one(&s, m, &plan->code[i % plan->count])) return false;
  for (uint32_t i = 0; i < SIM_SLOT_VECTORS; i++)
    if (s.slot[i].hash != s.slot[0].hash || s.slot[i].vectors != 1U << i) return false;
  return s.slot[0].hash != 1 && s.depth == 0 && s.flags.hash == 0;
}

static bool is_at_rest(const sim_machine *m) {
  uint32_t modes = 0;
  for (int bit = 0; bit < SIM_MODE_BITS; bit++) modes |= m->modes[bit];
  return m->dst.precision == TANTO_BFLOAT16 && m->addressing.has_offset &&
         m->addressing.offset % SIM_SLOT_ROWS == 0 &&
         (m->flags.set & m->flags.used) == SIM_ALL_LANES && !m->flags.doubt && m->depth == 0 &&
         !modes && !m->macros.waiting && !m->replay.left;
}

static bool suits(const sim_lookup *lookup, const sim_machine *m) {
  sim_addressing now = m->addressing;
  now.offset = lookup->before.offset;
  uint64_t difference = 0;
  SIM_EACH_BIT(reg, lookup->read) {
    difference |= m->doubts[reg];
    SIM_EACH_LANE(lane) difference |= m->registers[reg].words[lane] ^ lookup->inputs[reg];
  }
  return !difference && !(lookup->rounds && m->is_seeded) &&
         memcmp(&now, &lookup->before, sizeof now) == 0;
}

static bool open_trial(sim_machine *m, uint32_t slot, bool writes, uint32_t site) {
  (void)writes, (void)site;
  if (slot < SIM_MACHINE_SLOTS) m->dst.windows[slot] = (sim_window){m->host.data};
  return slot < SIM_MACHINE_SLOTS;
}

static bool end_trial(sim_machine *m, sim_fault fault, uint32_t number, uint32_t site) {
  (void)m, (void)fault, (void)number, (void)site;
  return false;
}

/* Runs the plan on every bfloat16, on a copy of the machine. Fails if any value causes a fault. */
static bool try_all_values(const sim_plan *plan, const sim_machine *m, sim_lookup *lookup) {
  sim_machine *trial = aligned_alloc(_Alignof(sim_machine), sizeof *trial);
  if (!trial) return false;
  sim_tile tile;
  *trial = *m;
  trial->host = (sim_machine_host){open_trial, end_trial, tile.words};
  trial->dst.readable = trial->dst.writable = 0;
  for (size_t first = 0; first < VALUES && !trial->has_failed; first += SIM_TILE_SIZE) {
    SIM_EACH_ELEMENT(i) tile.words[i] = (uint32_t)(first + i) << 16;
    trial->addressing = m->addressing;
    trial->cycles = 0;
    sim_plan_run(plan, trial);
    trial->has_failed |= m->host.cancelled && atomic_load(m->host.cancelled);
    SIM_EACH_ELEMENT(i) lookup->results[first + i] = (uint16_t)(tile.words[i] >> 16);
  }
  lookup->cycles = trial->cycles;
  bool is_sound = !trial->has_failed;
  free(trial);
  return is_sound;
}

static void make_lookup(sim_plan *plan, const sim_machine *m, sim_shelf *shelf) {
  sim_lookup *lookup = sim_shelf_is_full(shelf) ? NULL : calloc(1, sizeof *lookup);
  if (!lookup) return;
  lookup->before = lookup->after = m->addressing;
  for (int reg = 0; reg < CHIP_REGISTERS; reg++) lookup->inputs[reg] = m->registers[reg].words[0];
  if (!is_elementwise(plan, m, lookup) || !suits(lookup, m) || !try_all_values(plan, m, lookup)) {
    free(lookup);
    return;
  }
  sim_shelf_put(shelf, &lookup->shelved, sizeof *lookup);
  atomic_store(&plan->lookup, lookup);
}

static bool has_marks(const sim_window *window) {
  uint32_t lanes = 0;
  for (int i = 0; i < SIM_SLOT_VECTORS; i++) lanes |= window->marked[i];
  return lanes;
}

bool sim_plan_look_up(sim_plan *plan, sim_machine *m, sim_shelf *shelf) {
  if (!is_at_rest(m)) return false;
  if (atomic_load(&plan->runs) <= TILES && atomic_fetch_add(&plan->runs, 1) == TILES)
    make_lookup(plan, m, shelf);
  const sim_lookup *lookup = atomic_load(&plan->lookup);
  if (!lookup || !suits(lookup, m)) return false;
  uint32_t offset = m->addressing.offset, slot = offset / SIM_SLOT_ROWS;
  sim_window *window = sim_open_slot(m, slot, false, lookup->load_site);
  if (!window || has_marks(window) || !sim_open_slot(m, slot, true, lookup->store_site))
    return m->has_failed;
  m->loops->look_up(window->words, lookup->results);
  window->stored_as = SIM_AS_BF16;
  m->addressing = lookup->after;
  m->addressing.offset = offset;
  m->cycles += lookup->cycles;
  return true;
}
