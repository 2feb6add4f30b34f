/* Works out what a polling loop waits for, by following its code with the word that it reads left
   open. The answer is the same at each look, whatever that look finds. */
#include "sim/rv32/image.h"

enum { LONGEST_STRETCH = 24 };

/* What a register holds: a number; the word's `bits` plus that number; or 1 if they are in range.
 */
typedef struct value {
  enum { UNKNOWN, NUMBER, BITS, TRUTH } kind;
  uint32_t number;
  sim_condition bits;
} value;

typedef struct walk {
  const sim_kernel *kernel;
  const rv32_instruction *first, *at; /* the first look, and where the walk is */
  uint32_t address, bytes;
  value x[RV32_SINK + 1];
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

/* A branch gives whether it is taken. */
static value calculate(rv32_op op, value a, value b) {
  if (a.kind == NUMBER && b.kind == NUMBER) return of_numbers(op, a.number, b.number);
  bool open_first = b.kind == NUMBER;
  value open = open_first ? a : b, known = open_first ? b : a;
  if (known.kind != NUMBER || open.kind == UNKNOWN) return (value){UNKNOWN};
  if (open.kind == BITS) return of_bits(op, open, known.number, open_first);
  value given[2];
  for (uint32_t bit = 0; bit < 2; bit++)
    given[bit] = of_numbers(op, open_first ? bit : a.number, open_first ? b.number : bit);
  bool is_truth = given[0].number <= 1 && given[0].number + given[1].number == 1;
  return is_truth ? truth(open, given[1].number) : (value){UNKNOWN};
}

static value result_of(const walk *w) {
  static const uint8_t plain_ops[RV32_REMU + 1] = {
      [RV32_ADDI] = RV32_ADD, [RV32_ANDI] = RV32_AND,   [RV32_ORI] = RV32_OR,
      [RV32_XORI] = RV32_XOR, [RV32_SLLI] = RV32_SLL,   [RV32_SRLI] = RV32_SRL,
      [RV32_SLTI] = RV32_BLT, [RV32_SLTIU] = RV32_BLTU, [RV32_SLT] = RV32_BLT,
      [RV32_SLTU] = RV32_BLTU};
  const rv32_instruction *at = w->at;
  return calculate(plain_ops[at->op] ? plain_ops[at->op] : at->op, w->x[at->rs1],
                   rv32_has_two_sources(at->op) ? w->x[at->rs2] : number((uint32_t)at->imm));
}

static bool holds(const walk *w, uint32_t reg, uint32_t bits) {
  return w->x[reg].kind == NUMBER && w->x[reg].number == bits;
}

/* Tanto's `get` is a call, with an object and an index. */
static bool is_at_look(const walk *w) {
  const rv32_instruction *at = w->at;
  const uint32_t *x = rv32_hart_of(w->kernel)->x;
  if (at->op != w->first->op) return false;
  if (at->op != RV32_ECALL) return holds(w, at->rs1, w->address - (uint32_t)at->imm);
  return holds(w, RV32_T0, x[RV32_T0]) && holds(w, RV32_A0, x[RV32_A0]) &&
         holds(w, RV32_A0 + 1, x[RV32_A0 + 1]);
}

static bool load_from_ram(walk *w) {
  const rv32_instruction *at = w->at;
  uint32_t address = w->x[at->rs1].number + (uint32_t)at->imm, bytes = rv32_width_of(at->op);
  const uint8_t *memory = rv32_memory_at(w->kernel, address, bytes);
  if (w->x[at->rs1].kind != NUMBER || !rv32_is_ram(address) || !memory) return false;
  uint32_t bits = 0;
  memcpy(&bits, memory, bytes);
  w->x[at->rd] = number(rv32_extend_load(at->op, bits));
  return true;
}

/* On to a branch or a look. False if anything on the way has an effect. */
static bool go_on(walk *w) {
  for (int i = 0; i < LONGEST_STRETCH; i++) {
    const rv32_instruction *at = w->at;
    bool jumps = at->op == RV32_JAL && at->rd == RV32_SINK;
    if (RV32_IS_BRANCH(at->op) || is_at_look(w)) return true;
    if (at->op == RV32_LI) w->x[at->rd] = number((uint32_t)at->imm);
    else if (at->op >= RV32_ADDI) w->x[at->rd] = result_of(w);
    else if (at->op >= RV32_LB && at->op < RV32_SB ? !load_from_ram(w)
                                                   : !jumps && at->op != RV32_FENCE)
      return false;
    w->at += jumps ? at->imm : 1;
  }
  return false;
}

/* From a look to the next, by one way of the branch between. Gives when it goes the other way. */
static value go_round(walk *w, bool taken) {
  for (value *v = w->x; v <= w->x + RV32_SINK; v++) v->kind = v->kind == NUMBER ? NUMBER : UNKNOWN;
  w->x[w->at->op == RV32_ECALL ? RV32_A0 : w->at->rd] =
      (value){BITS, .bits = {(0 - 8 * w->address) % 32, UINT32_MAX >> (32 - 8 * w->bytes)}};
  w->at++;
  if (!go_on(w) || !RV32_IS_BRANCH(w->at->op)) return (value){UNKNOWN};
  value leaves = truth(result_of(w), !taken);
  w->at += taken ? w->at->imm : 1;
  return leaves.kind == TRUTH && go_on(w) && is_at_look(w) ? leaves : (value){UNKNOWN};
}

static bool is_same(value a, value b) {
  return a.kind == TRUTH && b.kind == TRUTH && memcmp(&a.bits, &b.bits, sizeof a.bits) == 0;
}

/* A compiler may have peeled the first round, so it is the second that must come back to itself. */
bool rv32_find_awaited(const sim_kernel *kernel, uint32_t address, uint32_t bytes,
                       sim_condition *condition) {
  const rv32_instruction *look = rv32_image_of(kernel)->instructions + kernel->site;
  walk start = {kernel, look, look, address, bytes};
  for (uint32_t i = 0; i < RV32_SINK; i++) start.x[i] = number(rv32_hart_of(kernel)->x[i]);
  for (int ways = 0; ways < 4; ways++) {
    walk w = start;
    value first = go_round(&w, ways & 1);
    const rv32_instruction *again = w.at;
    if (first.kind != TRUTH || !is_same(first, go_round(&w, ways >> 1)) || w.at != again) continue;
    *condition = first.bits;
    return true;
  }
  return false;
}
