/* Finds the condition that a polling loop waits for, by running its code symbolically with the
   polled word unknown. A look is one read of that word. The answer is the same at each look,
   whatever value the look finds. */
#include "sim/api/catalogue.h"
#include "sim/rv32/image.h"

/* Limits in instructions: from a look to its branch, from there to the next look, and of the
   loop. */
enum { LONGEST_TEST = 24, LONGEST_ROUND = 1024, WIDEST_LOOP = 64 };
/* A loop that gives up after fewer rounds is treated as ordinary work, which it may well be. */
enum { FEWEST_ROUNDS = 400000 };
enum { FIRST_VARIABLE = RV32_SINK + 1, VARIABLES = 8, PLACES = FIRST_VARIABLE + VARIABLES };

/* What a register holds. NUMBER is known. FIXED is unknown, but the same in each round. COUNTER
   grows by `step` in each round. BITS is the word's `bits` plus `number`. DIFFERENCE is 0 exactly
   when that sum is. TRUTH is 1 if the bits are in range. */
typedef struct value {
  enum { UNKNOWN, NUMBER, FIXED, COUNTER, BITS, DIFFERENCE, TRUTH } kind;
  uint32_t number;
  sim_condition bits;
  uint32_t step;
} value;

typedef struct walk {
  const sim_kernel *kernel;
  const rv32_instruction *first, *at; /* the first look, and where the walk is */
  uint32_t address, bytes;
  value x[PLACES];               /* the registers, and then the words that it has stored in RAM */
  uint32_t variables[VARIABLES]; /* the addresses of those */
  const rv32_instruction *look;  /* this round's */
  uint64_t visited[2];           /* in this round: sets of distances back from the look, and on */
  uint32_t most_rounds;
  bool strays, has_effects, transfers;
} walk;

static value number(uint32_t bits) { return (value){NUMBER, bits}; }

static value truth(value of, bool holds) {
  sim_condition in = of.bits;
  if (of.kind != TRUTH || in.span == UINT32_MAX) return (value){UNKNOWN};
  sim_condition out = {in.turn, in.mask, in.low + in.span + 1, UINT32_MAX - in.span - 1};
  return (value){TRUTH, .bits = holds ? in : out};
}

static value in_range(value bits, uint32_t low, uint32_t span, bool holds) {
  return truth((value){TRUTH, .bits = {bits.bits.turn, bits.bits.mask, low - bits.number, span}},
               holds);
}

static value of_numbers(rv32_op op, uint32_t a, uint32_t b) {
  switch (op) {
  case RV32_ADD: return number(a + b);
  case RV32_SUB: return number(a - b);
  case RV32_MUL: return number(a * b);
  case RV32_AND: return number(a & b);
  case RV32_OR: return number(a | b);
  case RV32_XOR: return number(a ^ b);
  case RV32_SLL: return number(a << (b & 31));
  case RV32_SRL: return number(a >> (b & 31));
  default: return RV32_IS_BRANCH(op) ? number(rv32_is_taken(op, a, b)) : (value){UNKNOWN};
  }
}

static value of_bits(rv32_op op, value v, uint32_t k, bool bits_first) {
  uint32_t least = op == RV32_BLT || op == RV32_BGE ? 1U << 31 : 0, shift = k & 31;
  bool is_less = op == RV32_BLT || op == RV32_BLTU;
  if (op == RV32_BEQ || op == RV32_BNE) return in_range(v, k, 0, op == RV32_BEQ);
  if (RV32_IS_BRANCH(op)) return in_range(v, least, k - least - bits_first, is_less == bits_first);
  if (op == RV32_XOR && v.number == 0) return (value){DIFFERENCE, 0 - k, v.bits};
  if (op == RV32_ADD || (op == RV32_SUB && bits_first))
    return (value){BITS, op == RV32_ADD ? v.number + k : v.number - k, v.bits};
  sim_condition b = v.bits;
  if (op == RV32_AND) b.mask &= k;
  else if (op == RV32_SLL && bits_first)
    b = (sim_condition){(b.turn + shift) % 32, b.mask << shift};
  else if (op == RV32_SRL && bits_first)
    b = (sim_condition){(b.turn - shift) % 32, b.mask >> shift};
  else return (value){UNKNOWN};
  return (value){v.number == 0 ? BITS : UNKNOWN, .bits = b};
}

static value of_difference(rv32_op op, value v, uint32_t k, bool is_first) {
  if (k == 0 && (op == RV32_BEQ || op == RV32_BNE)) return in_range(v, 0, 0, op == RV32_BEQ);
  return op == RV32_BLTU && k == is_first ? in_range(v, 0, 0, is_first) : (value){UNKNOWN};
}

static bool is_fixed(value v) { return v.kind == NUMBER || v.kind == FIXED; }

/* A branch gives whether it is taken. */
static value calculate(rv32_op op, value a, value b) {
  if (a.kind == NUMBER && b.kind == NUMBER) return of_numbers(op, a.number, b.number);
  if (is_fixed(a) && is_fixed(b)) return (value){FIXED};
  bool open_first = b.kind == NUMBER;
  value open = open_first ? a : b, known = open_first ? b : a;
  if (known.kind != NUMBER || open.kind == UNKNOWN) return (value){UNKNOWN};
  if (open.kind == BITS) return of_bits(op, open, known.number, open_first);
  if (open.kind == DIFFERENCE) return of_difference(op, open, known.number, open_first);
  value given[2];
  for (uint32_t bit = 0; bit < 2; bit++)
    given[bit] = of_numbers(op, open_first ? bit : a.number, open_first ? b.number : bit);
  bool is_truth = given[0].number <= 1 && given[0].number + given[1].number == 1;
  return is_truth ? truth(open, given[1].number) : (value){UNKNOWN};
}

/* A comparison stays as it is until the counter comes to the limit, or wraps. */
static value of_counter(walk *w, rv32_op op, value a, value b) {
  value counter = a.kind == COUNTER ? a : b, limit = a.kind == COUNTER ? b : a;
  value result = of_numbers(op, a.number, b.number);
  if (limit.kind != NUMBER) return (value){UNKNOWN};
  if (op == RV32_ADD) return (value){COUNTER, result.number, .step = counter.step};
  if (!RV32_IS_BRANCH(op)) return (value){UNKNOWN};
  uint32_t sign = (int32_t)counter.step < 0 ? UINT32_MAX : 1;
  uint32_t wrap = op == RV32_BLT || op == RV32_BGE ? 1U << 31 : 0;
  uint32_t room = (limit.number - counter.number) * sign;
  if (op > RV32_BNE) room = (uint32_t)sim_min(room, (wrap - (sign == 1) - counter.number) * sign);
  w->most_rounds = (uint32_t)sim_min(w->most_rounds, room / (counter.step * sign));
  return result;
}

static value result_of(walk *w) {
  static const uint8_t plain_ops[RV32_REMU + 1] = {
      [RV32_ADDI] = RV32_ADD, [RV32_ANDI] = RV32_AND,   [RV32_ORI] = RV32_OR,
      [RV32_XORI] = RV32_XOR, [RV32_SLLI] = RV32_SLL,   [RV32_SRLI] = RV32_SRL,
      [RV32_SLTI] = RV32_BLT, [RV32_SLTIU] = RV32_BLTU, [RV32_SLT] = RV32_BLT,
      [RV32_SLTU] = RV32_BLTU};
  const rv32_instruction *at = w->at;
  rv32_op op = plain_ops[at->op] ? plain_ops[at->op] : at->op;
  value a = w->x[at->rs1];
  value b = rv32_has_two_sources(at->op) ? w->x[at->rs2] : number((uint32_t)at->imm);
  return a.kind == COUNTER || b.kind == COUNTER ? of_counter(w, op, a, b) : calculate(op, a, b);
}

static bool holds(const walk *w, uint32_t reg, uint32_t bits) {
  return w->x[reg].kind == NUMBER && w->x[reg].number == bits;
}

/* The `get` of a Tanto pipe is a call, with an object and an index. */
static bool is_at_look(const walk *w) {
  const rv32_instruction *at = w->at;
  const uint32_t *x = rv32_hart_of(w->kernel)->x;
  if (at->op != w->first->op) return false;
  if (at->op != RV32_ECALL) return holds(w, at->rs1, w->address - (uint32_t)at->imm);
  return holds(w, RV32_T0, x[RV32_T0]) && holds(w, RV32_A0, x[RV32_A0]) &&
         holds(w, RV32_A0 + 1, x[RV32_A0 + 1]);
}

/* The value of a word of RAM. NULL if the walk has not stored it, or has no room for it. */
static value *variable_at(walk *w, uint32_t address, bool adds) {
  for (int i = 0; i < VARIABLES; i++) {
    if (adds && w->variables[i] == 0) w->variables[i] = address & ~3U;
    if (w->variables[i] == (address & ~3U)) return &w->x[FIRST_VARIABLE + i];
  }
  return NULL;
}

static bool access_memory(walk *w) {
  const rv32_instruction *at = w->at;
  uint32_t address = w->x[at->rs1].number + (uint32_t)at->imm, bytes = rv32_width_of(at->op);
  const uint8_t *memory = rv32_memory_at(w->kernel, address, bytes);
  bool stores = rv32_is_store(at->op);
  if (w->x[at->rs1].kind != NUMBER || !memory) return false;
  w->has_effects |= !rv32_is_ram(address);
  if (!rv32_is_ram(address) && (stores || !sim_is_argument(address))) {
    if (!stores) w->x[at->rd] = (value){UNKNOWN};
    return address / 4 != w->address / 4;
  }
  value *variable = variable_at(w, address, stores);
  if (variable && stores) {
    *variable = bytes == 4 ? w->x[at->rs2] : (value){UNKNOWN};
  } else if (variable) {
    w->x[at->rd] = bytes == 4 ? *variable : (value){UNKNOWN};
  } else if (!stores) {
    uint32_t bits = 0;
    memcpy(&bits, memory, bytes);
    w->x[at->rd] = number(rv32_extend_load(at->op, bits));
  }
  return variable || !stores;
}

/* Returns false for a call after which the word may change without a race, such as a wait. */
static bool make_call(walk *w) {
  const sim_primitive *call =
      w->x[RV32_T0].kind == NUMBER ? sim_primitive_at(w->x[RV32_T0].number) : NULL;
  if (!call || call->cycles) return false;
  value *words = &w->x[RV32_A0];
  sim_poll_role role = call->in_poll;
  if ((role == SIM_FINDS_ARGUMENT || role == SIM_FINDS_COMMON_ARGUMENT) &&
      words[0].kind == NUMBER) {
    uint32_t own = w->kernel->args->word_count - w->kernel->args->common_count;
    uint32_t index = words[0].number + (role == SIM_FINDS_ARGUMENT ? 0 : own);
    words[0] = number(sim_args_address(w->kernel->kind) + 4 * index); /* it gives the address */
    return true;
  }
  const uint32_t *of_look = &rv32_hart_of(w->kernel)->x[RV32_A0];
  uint32_t count = call->receivers != 0;
  for (uint32_t i = 0; i < call->parameter_count; i++) count += call->parameters[i].words;
  bool repeats = true;
  for (uint32_t i = 0; i < count; i++) repeats &= is_fixed(words[i]);
  bool is_pure = call->is_pure || role == SIM_GIVES_CONSTANT;
  if (call->indexes) {
    if (words[0].kind != NUMBER || words[1].kind != NUMBER ||
        (words[0].number == of_look[0] && words[1].number == of_look[1]))
      return false;
  } else if (role == SIM_STARTS_UNICAST) {
    if (!repeats) return false;
    w->transfers = true;
  } else if (!is_pure && role != SIM_AWAITS_TRANSFERS) {
    return false;
  }
  w->has_effects |= !is_pure;
  for (uint32_t i = 0; i < call->result.words; i++)
    words[i] = (value){is_pure && repeats ? FIXED : UNKNOWN};
  return true;
}

static void visit(walk *w) {
  ptrdiff_t distance = w->at - w->look;
  size_t bit = (size_t)(distance < 0 ? -1 - distance : distance);
  if (bit < WIDEST_LOOP) w->visited[distance >= 0] |= UINT64_C(1) << bit;
  else w->strays = true;
}

/* Walks on to a look or to a branch. Without `to_any_branch`, it passes branches that are
   decided. */
static bool go_on(walk *w, bool to_any_branch) {
  for (int i = 0; i < (to_any_branch ? LONGEST_TEST : LONGEST_ROUND); i++) {
    const rv32_instruction *at = w->at;
    bool jumps = at->op == RV32_JAL && at->rd == RV32_SINK;
    if (is_at_look(w)) return true;
    if (at == w->first) return false;
    visit(w);
    if (RV32_IS_BRANCH(at->op)) {
      value taken = result_of(w);
      if (to_any_branch || taken.kind != NUMBER) return true;
      jumps = taken.number;
    } else if (at->op == RV32_LI) {
      w->x[at->rd] = number((uint32_t)at->imm);
    } else if (at->op >= RV32_ADDI) {
      w->x[at->rd] = result_of(w);
    } else if (RV32_IS_ACCESS(at->op) ? !access_memory(w)
               : at->op == RV32_ECALL ? !make_call(w)
                                      : !jumps && at->op != RV32_FENCE) {
      return false;
    }
    w->at += jumps ? at->imm : 1;
  }
  return false;
}

/* Walks from one look to the next, by one side of the branch between them. Returns the condition
   under which the branch goes the other way. */
static value go_round(walk *w, bool taken) {
  for (value *v = w->x; v < w->x + PLACES; v++) v->kind = v->kind < BITS ? v->kind : UNKNOWN;
  w->x[w->at->op == RV32_ECALL ? RV32_A0 : w->at->rd] =
      (value){BITS, .bits = {(0 - 8 * w->address) % 32, UINT32_MAX >> (32 - 8 * w->bytes)}};
  w->look = w->at++;
  w->visited[0] = 0;
  w->visited[1] = 1;
  w->strays = false;
  if (!go_on(w, true) || !RV32_IS_BRANCH(w->at->op)) return (value){UNKNOWN};
  value leaves = truth(result_of(w), !taken);
  w->at += taken ? w->at->imm : 1;
  return leaves.kind == TRUTH && go_on(w, false) && is_at_look(w) ? leaves : (value){UNKNOWN};
}

static bool is_same(value a, value b) {
  return a.kind == TRUTH && b.kind == TRUTH && memcmp(&a.bits, &b.bits, sizeof a.bits) == 0;
}

/* What is true of a register or variable in every round, given its values in two consecutive
   ones. */
static value generalise(value was, value is) {
  if (was.kind != is.kind || was.kind >= BITS || was.step != is.step) return (value){UNKNOWN};
  if (is.number == was.number + was.step) return is;
  return is.kind == NUMBER ? (value){COUNTER, is.number, .step = is.number - was.number}
                           : (value){UNKNOWN};
}

/* Repeats the loop until the values reach a fixed point, which describes every round. */
static bool goes_on(walk *w, bool taken, value leaves) {
  for (bool changes = true; changes;) {
    walk before = *w;
    if (!is_same(leaves, go_round(w, taken)) || w->at != before.at) return false;
    changes = memcmp(w->variables, before.variables, sizeof w->variables) != 0;
    for (int i = 0; i < PLACES; i++) {
      w->x[i] = generalise(before.x[i], w->x[i]);
      changes |= before.x[i].kind < BITS && before.x[i].kind != w->x[i].kind;
    }
  }
  return w->most_rounds >= FEWEST_ROUNDS;
}

/* Whether a branch soon after the loop depends on one of its counters. The walk is at a look. */
static bool uses_count(walk w, bool taken) {
  uint64_t counts = 0;
  w.x[w.at->op == RV32_ECALL ? RV32_A0 : w.at->rd] = (value){UNKNOWN};
  w.at++;
  if (w.most_rounds != UINT32_MAX || !go_on(&w, true)) return false;
  for (uint32_t i = 0; i < RV32_SINK; i++) counts |= (uint64_t)(w.x[i].kind == COUNTER) << i;
  const rv32_instruction *at = w.at + (taken ? 1 : w.at->imm);
  for (int i = 0; i < WIDEST_LOOP && counts && at->op > RV32_BAD_JUMP && at->op != RV32_JALR; i++) {
    bool is_count =
        at->op > RV32_FENCE &&
        (counts >> at->rs1 & 1 || (rv32_has_two_sources(at->op) && counts >> at->rs2 & 1));
    if (RV32_IS_BRANCH(at->op) && is_count) return true;
    if (at->op == RV32_LI || at->op >= RV32_ADDI || (RV32_IS_ACCESS(at->op) && at->op < RV32_SB))
      counts = (counts & ~(UINT64_C(1) << at->rd)) | (uint64_t)is_count << at->rd;
    at += at->op == RV32_JAL ? at->imm : 1;
  }
  return false;
}

static uint32_t width_of(uint64_t set) { return set ? 64 - (uint32_t)__builtin_clzll(set) : 0; }

/* A compiler may have peeled the first round, so it is the second that must come back to itself. */
bool rv32_find_awaited(const sim_kernel *kernel, uint32_t address, uint32_t bytes, sim_poll *poll) {
  const rv32_instruction *code = rv32_image_of(kernel)->instructions, *look = code + kernel->site;
  walk start = {kernel, look, look, address, bytes, .most_rounds = UINT32_MAX};
  for (uint32_t i = 0; i < RV32_SINK; i++) start.x[i] = number(rv32_hart_of(kernel)->x[i]);
  for (int ways = 0; ways < 4; ways++) {
    walk w = start;
    value leaves = go_round(&w, ways & 1);
    if (leaves.kind != TRUTH || !goes_on(&w, ways >> 1, leaves)) continue;
    uint64_t back = w.visited[0], on = w.visited[1];
    bool is_whole = !w.strays && !(back & (back + 1)) && !(on & (on + 1));
    if (w.has_effects && !is_whole && !w.transfers) continue;
    sim_site site = (sim_site)(w.look - code);
    *poll = (sim_poll){leaves.bits,
                       w.most_rounds,
                       site - width_of(back),
                       site + width_of(on) - 1,
                       is_whole,
                       w.has_effects,
                       w.transfers || uses_count(w, ways >> 1)};
    return true;
  }
  return false;
}
