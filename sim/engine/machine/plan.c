#include "sim/engine/machine/plan.h"

#include <stdlib.h>

/* What is known of a node's value. Nodes are numbered as operands are. */
typedef struct value {
  uint16_t stands_for; /* itself, or the earlier value that it has turned out to be */
  uint16_t uses, last_use;
  uint16_t last_read; /* its last use other than being kept for a later trace */
  uint32_t stretch;   /* of the trace, between two changes of the flags */
  uint32_t mask;      /* the stretch that began the flags under which it was first set */
  bool is_needed, is_counted;
} value;

typedef struct planner {
  sim_instruction *nodes;
  value *values;
  uint32_t end;
} planner;

#define EACH_NODE(p, n) for (uint32_t n = SIM_FIRST_NODE; (n) < (p)->end; (n)++)
#define EACH_OPERAND(operand, in)                                                             \
  for (uint16_t *const *each_ = (uint16_t *[]){&(in)->a, &(in)->b, &(in)->c, NULL}, *operand; \
       ((operand) = *each_); each_++)

static sim_instruction *node_at(const planner *p, uint32_t n) {
  return &p->nodes[n - SIM_FIRST_NODE];
}

static bool is_op(const planner *p, uint32_t n, sim_sfpu_opcode op) {
  return n >= SIM_FIRST_NODE && node_at(p, n)->op == op;
}

static bool keeps(const sim_instruction *in) {
  return in->op == SIM_I_WRITE && sim_is_kept(in->imm);
}

/* The flags now, and on the stack: each is known by the stretch that began it. */
typedef struct masks {
  uint32_t stretch, now, depth, stack[SIM_MAX_FLAG_DEPTH];
} masks;

static void follow_flags(masks *m, const sim_instruction *in) {
  bool is_vector_word = in->is_word && (sim_unit_of(in) != SIM_ON_OTHER || in->op == SIM_I_REPLAY);
  if (is_vector_word || in->op == SIM_I_SFPSETCC || in->op == SIM_I_SFPCOMPC) {
    m->now = ++m->stretch;
  } else if (in->op == SIM_I_SFPPUSHC) {
    m->stack[m->depth++ % SIM_MAX_FLAG_DEPTH] = m->now;
  } else if (in->op == SIM_I_SFPPOPC) {
    m->stretch++;
    m->now = m->depth ? m->stack[--m->depth % SIM_MAX_FLAG_DEPTH] : m->stretch;
  } else if (in->op == SIM_I_TEST || in->op == SIM_I_COMPARE) {
    m->stretch++;
  }
}

/* An assignment merges lanes only under narrower flags than its variable was first set under. No
   value is an alias of a kept register, because the trace's last moves may overwrite that
   register. */
static void find_values(const planner *p) {
  masks m = {1, 1};
  for (uint32_t reg = 0; reg < SIM_FIRST_NODE; reg++) p->values[reg].stands_for = (uint16_t)reg;
  EACH_NODE(p, n) {
    sim_instruction *in = node_at(p, n);
    value *v = &p->values[n];
    *v = (value){(uint16_t)n, .stretch = m.stretch, .mask = m.now};
    if (in->op == SIM_I_ASSIGN) {
      if (in->b != SIM_L_UNSET && m.now > p->values[in->b].mask) v->mask = p->values[in->b].mask;
      else if (!sim_is_kept(in->c)) v->stands_for = p->values[in->c].stands_for;
      else
        *in = (sim_instruction){SIM_I_READ, .a = SIM_L_ZERO, .b = SIM_L_ZERO, in->c,
                                .site = in->site};
    } else if (in->op == SIM_I_READ) {
      in->c = (uint16_t)in->imm;
      if (sim_is_fixed(in->c)) v->stands_for = in->c;
    }
    follow_flags(&m, in);
    if (v->stands_for != n) continue;
    EACH_OPERAND(operand, in) {
      *operand = p->values[*operand].stands_for;
      if (keeps(in)) continue;
      p->values[*operand].uses++;
      p->values[*operand].last_use = (uint16_t)n;
    }
  }
}

static bool is_near(const planner *p, uint32_t operand, sim_sfpu_opcode op, uint32_t n) {
  return is_op(p, operand, op) && p->values[operand].stretch == p->values[n].stretch;
}

/* The assignment that this value goes straight into, or NULL. */
static const sim_instruction *merger_of(const planner *p, uint32_t n) {
  bool merges =
      n + 1 < p->end && is_op(p, n + 1, SIM_I_ASSIGN) && p->values[n + 1].stands_for == n + 1;
  return merges && node_at(p, n + 1)->c == n ? node_at(p, n + 1) : NULL;
}

/* SFPMULI and SFPADDI overwrite their operand, and are never fused. */
static bool takes_immediate(const planner *p, uint32_t n, uint16_t constant, uint16_t other) {
  if (!is_near(p, constant, SIM_I_CONSTANT, n)) return false;
  const sim_instruction *number = node_at(p, constant), *merger = merger_of(p, n);
  if (number->mod < SIM_LITERAL_FLOAT || number->imm & UINT16_MAX) return false;
  if (merger ? merger->b != other || p->values[other].last_use > n + 1
             : p->values[other].last_use > n)
    return false;
  sim_instruction *in = node_at(p, n);
  in->op = in->op == SIM_I_SFPMUL ? SIM_I_SFPMULI : SIM_I_SFPADDI;
  in->imm = number->imm, in->b = SIM_L_ZERO, in->c = other;
  return true;
}

/* Fuses a product or a negation that has no other use into a sum. */
static bool absorbs(const planner *p, uint32_t n, sim_sfpu_opcode op, uint16_t term,
                    uint16_t other) {
  if (!is_near(p, term, op, n) || p->values[term].uses != 1) return false;
  sim_instruction *in = node_at(p, n), inner = *node_at(p, term);
  in->op = SIM_I_SFPMAD;
  in->a = op == SIM_I_SFPMUL ? inner.a : SIM_L_MINUS_ONE;
  in->b = op == SIM_I_SFPMUL ? inner.b : inner.c;
  in->c = other;
  return true;
}

/* Afterwards sums and products have three operands, as their words do. */
static void combine(const planner *p) {
  EACH_NODE(p, n) {
    sim_instruction *in = node_at(p, n);
    if (in->is_word || (in->op != SIM_I_SFPADD && in->op != SIM_I_SFPMUL)) continue;
    uint16_t left = in->b, right = in->c;
    if (takes_immediate(p, n, left, right) || takes_immediate(p, n, right, left)) continue;
    if (in->op == SIM_I_SFPMUL) in->a = left, in->b = right, in->c = SIM_L_ZERO;
    else if (!absorbs(p, n, SIM_I_SFPMUL, right, left) &&
             !absorbs(p, n, SIM_I_SFPMUL, left, right) &&
             !absorbs(p, n, SIM_I_SFPMOV, right, left) && !absorbs(p, n, SIM_I_SFPMOV, left, right))
      in->a = SIM_L_ONE;
  }
}

static void find_needs(const planner *p) {
  for (uint32_t n = p->end; n-- > SIM_FIRST_NODE;) {
    sim_instruction *in = node_at(p, n);
    value *v = &p->values[n];
    if (!v->is_needed) v->last_use = 0;
    v->is_needed |= !sim_has_value(in) || in->op == SIM_I_SFPLOAD || sim_draws(in);
    if (!v->is_needed) continue;
    EACH_OPERAND(operand, in) {
      if (!p->values[*operand].is_needed) p->values[*operand].last_use = (uint16_t)n;
      if (!p->values[*operand].last_read && !keeps(in)) p->values[*operand].last_read = (uint16_t)n;
      p->values[*operand].is_needed = true;
    }
  }
}

static uint8_t cycles_to_load(uint32_t bits) {
  return !(bits & UINT16_MAX) || bits <= UINT16_MAX || bits >= (uint32_t)INT16_MIN ? 1 : 2;
}

static uint8_t cycles_to_test(uint32_t signs) {
  return signs == SIM_POSITIVE ? 2 : signs == (SIM_NEGATIVE | SIM_ZERO) ? 3 : 1;
}

/* As SFPI does before its test, which must wait for a multiply-add. */
static uint8_t cycles_to_subtract(const sim_instruction *in) {
  return in->c == SIM_L_ZERO ? 0 : in->mod & SIM_OF_FLOATS ? 2 : 1;
}

/* The cycles of the instructions that the compiler would emit for a node. */
static uint8_t cycles_of(const planner *p, uint32_t n) {
  const sim_instruction *in = node_at(p, n);
  switch (in->op) {
  case SIM_I_READ:
  case SIM_I_WRITE:
  case SIM_I_BOTH:
  case SIM_I_OPPOSITE:
  case SIM_I_SFPSETCC: return 0; /* its tests have set the flags */
  case SIM_I_ASSIGN: return in->c != n - 1;
  case SIM_I_CONSTANT: return cycles_to_load(in->imm);
  case SIM_I_SFPIADD: return 1 + (in->imm + 2048 >= 4096 ? cycles_to_load(in->imm) : 0);
  case SIM_I_TEST: return cycles_to_test(in->mod);
  case SIM_I_COMPARE: return cycles_to_subtract(in) + cycles_to_test(in->mod % SIM_UNORDERED);
  case SIM_I_SFPSHFT2: return 2;
  case SIM_I_SELECT:
  case SIM_I_POSITION: return 3;
  default: return 1;
  }
}

typedef struct dealer {
  uint16_t spare[SIM_REGISTERS];
  uint32_t spare_count, next, alive;
} dealer;

/* The chip keeps conditions in its flags, and can load a constant where it needs it. */
static bool takes_chip_register(const sim_instruction *in) {
  return in->op != SIM_I_CONSTANT && (in->op < SIM_I_TEST || in->op > SIM_I_OPPOSITE) &&
         (in->op != SIM_I_READ || in->c < SIM_GENERAL_REGISTERS);
}

static void release(dealer *d, value *v) {
  d->spare[d->spare_count++] = v->stands_for;
  v->last_use = 0;
}

/* Allocates a node's register. From here on, a value's `stands_for` is its register. */
static void deal(const planner *p, dealer *d, uint32_t n, sim_instruction *in, sim_plan *plan) {
  EACH_OPERAND(operand, in) {
    value *v = &p->values[*operand];
    if (v->is_counted && v->last_read == n) d->alive--, v->is_counted = false;
    if (*operand >= SIM_FIRST_NODE && v->last_use == n) release(d, v);
    *operand = v->stands_for;
  }
  if (!in->is_word && (in->op == SIM_I_WRITE || in->op == SIM_I_SFPCONFIG))
    in->d = (uint16_t)in->imm;
  if (!sim_has_value(in)) return;
  value *v = &p->values[n];
  plan->is_too_crowded |= !d->spare_count && d->next == SIM_REGISTERS;
  in->d = v->stands_for = d->spare_count ? d->spare[--d->spare_count] : (uint16_t)d->next++;
  v->is_counted = takes_chip_register(in) && !merger_of(p, n) && v->last_read;
  d->alive += v->is_counted;
  if (d->alive > plan->crowd || plan->is_too_crowded)
    plan->crowd = d->alive, plan->crowd_site = in->site;
  if (!v->last_use) release(d, v);
}

/* The result of a multiply-add takes a cycle more, for which the compiler adds a SFPNOP. */
static void emit(const planner *p, sim_plan *plan) {
  dealer d = {.next = SIM_L_DEALT};
  uint32_t late = 0;
  EACH_NODE(p, n) {
    if (!p->values[n].is_needed || plan->is_too_crowded) continue;
    sim_instruction *in = &plan->code[plan->count++];
    *in = *node_at(p, n);
    in->cycles = in->is_word ? 1 : cycles_of(p, n);
    bool reads_late = late && (in->a == late || in->b == late || in->c == late);
    if (in->cycles) in->cycles += reads_late, late = sim_unit_of(in) == SIM_ON_MAD ? n : 0;
    else if (reads_late) late = n;
    deal(p, &d, n, in, plan);
  }
}

sim_plan *sim_plan_make(const sim_instruction *trace, uint32_t count, uint32_t repeats) {
  sim_plan *plan = malloc(sim_plan_bytes(count));
  planner p = {calloc(count + 1, sizeof *trace), calloc(SIM_FIRST_NODE + count, sizeof(value)),
               SIM_FIRST_NODE + count};
  if (plan && p.nodes && p.values) {
    *plan = (sim_plan){.repeats = repeats};
    memcpy(p.nodes, trace, count * sizeof *trace);
    find_values(&p);
    combine(&p);
    find_needs(&p);
    emit(&p, plan);
  } else {
    free(plan);
    plan = NULL;
  }
  free(p.nodes);
  free(p.values);
  return plan;
}

void sim_plan_run(const sim_plan *plan, sim_machine *m) {
  for (uint32_t i = 0; i < plan->repeats; i++) sim_machine_run(m, plan->code, plan->count);
}
