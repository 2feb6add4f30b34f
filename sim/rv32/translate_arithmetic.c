/* The translator's rules for instructions that only calculate. */
#include "sim/rv32/translator.h"

/* Applies the instruction's second operand, a register or a number. */
static void apply(rv32_translator *t, x86_opcode opcode, x86_register to) {
  if (rv32_has_two_sources(t->at->op)) x86_two(t->code, opcode, to, rv32_home(t, t->at->rs2));
  else x86_with(t->code, opcode, x86_in(to), t->at->imm);
}

void rv32_translate_constant(rv32_translator *t) {
  x86_with(t->code, X86_SET, rv32_home(t, t->at->rd), t->at->imm);
}

/* Handles the cases in which one host instruction can both copy and calculate. */
static bool translate_with_copy(rv32_translator *t, x86_register work) {
  const rv32_instruction *at = t->at;
  x86_operand a = rv32_home(t, at->rs1), b = rv32_home(t, at->rs2);
  bool is_elsewhere = !a.is_memory && a.base != work;
  if (at->op == RV32_ADDI && at->imm == 0) x86_move(t->code, x86_in(work), a);
  else if (at->op == RV32_ANDI && at->imm == 0xFF) x86_two(t->code, X86_MOVZX8, work, a);
  else if (at->op == RV32_ADDI && is_elsewhere)
    x86_two(t->code, X86_LEA, work, x86_at(a.base, (size_t)at->imm));
  else if (at->op == RV32_ADD && is_elsewhere && !b.is_memory)
    x86_two(t->code, X86_LEA, work, (x86_operand){true, a.base, b.base});
  else return false;
  return true;
}

void rv32_translate_arithmetic(rv32_translator *t) {
  static const x86_opcode opcodes[] = {
      [RV32_ADDI] = X86_ADD, [RV32_XORI] = X86_XOR, [RV32_ORI] = X86_OR, [RV32_ANDI] = X86_AND,
      [RV32_ADD] = X86_ADD,  [RV32_XOR] = X86_XOR,  [RV32_OR] = X86_OR,  [RV32_AND] = X86_AND,
      [RV32_SUB] = X86_SUB,  [RV32_MUL] = X86_IMUL};
  const rv32_instruction *at = t->at;
  if (at->op == RV32_ADDI && at->rs1 == 0) {
    rv32_translate_constant(t);
    return;
  }
  x86_register work = rv32_work_for(t, at->rd);
  bool overwrites_second = rv32_has_two_sources(at->op) && x86_is(rv32_home(t, at->rs2), work);
  if (overwrites_second && at->op != RV32_SUB) {
    x86_two(t->code, opcodes[at->op], work, rv32_home(t, at->rs1));
  } else if (!translate_with_copy(t, work)) {
    if (overwrites_second) work = X86_RAX;
    x86_move(t->code, x86_in(work), rv32_home(t, at->rs1));
    apply(t, opcodes[at->op], work);
  }
  rv32_assign(t, at->rd, work);
}

/* The interpreter records where the stack grows deeper than it has been. */
void rv32_translate_stack(rv32_translator *t) {
  x86_move(t->code, x86_in(X86_RAX), rv32_home(t, t->at->rs1));
  apply(t, t->at->op == RV32_SUB_SP ? X86_SUB : X86_ADD, X86_RAX);
  x86_two(t->code, X86_CMP, X86_RAX, RV32_FIELD(native.lowest_stack));
  rv32_leave_if(t, X86_BELOW);
  rv32_assign(t, RV32_SP, X86_RAX);
}

void rv32_translate_shift(rv32_translator *t) {
  const rv32_instruction *at = t->at;
  x86_opcode opcode = at->op == RV32_SLL || at->op == RV32_SLLI   ? X86_SHL
                      : at->op == RV32_SRL || at->op == RV32_SRLI ? X86_SHR
                                                                  : X86_SAR;
  x86_register work = rv32_work_for(t, at->rd);
  if (rv32_has_two_sources(at->op)) x86_move(t->code, x86_in(X86_RCX), rv32_home(t, at->rs2));
  x86_move(t->code, x86_in(work), rv32_home(t, at->rs1));
  if (rv32_has_two_sources(at->op)) x86_one(t->code, opcode, x86_in(work));
  else x86_with(t->code, opcode, x86_in(work), at->imm & 31);
  rv32_assign(t, at->rd, work);
}

void rv32_translate_comparison(rv32_translator *t) {
  bool is_signed = t->at->op == RV32_SLT || t->at->op == RV32_SLTI;
  x86_two(t->code, X86_XOR, X86_RAX, x86_in(X86_RAX));
  apply(t, X86_CMP, rv32_fetch(t, t->at->rs1, X86_RCX));
  x86_one(t->code, X86_SET_IF + (is_signed ? X86_LESS : X86_BELOW), x86_in(X86_RAX));
  rv32_assign(t, t->at->rd, X86_RAX);
}

void rv32_translate_high_product(rv32_translator *t) {
  const rv32_instruction *at = t->at;
  x86_two(t->code, at->op == RV32_MULHU ? X86_MOV : X86_MOVSX32, X86_RAX, rv32_home(t, at->rs1));
  x86_two(t->code, at->op == RV32_MULH ? X86_MOVSX32 : X86_MOV, X86_RCX, rv32_home(t, at->rs2));
  x86_two(t->code, X86_WIDE | X86_IMUL, X86_RAX, x86_in(X86_RCX));
  x86_with(t->code, X86_WIDE | X86_SHR, x86_in(X86_RAX), 32);
  rv32_assign(t, at->rd, X86_RAX);
}

/* The host may trap on a divisor of 0 or -1. */
void rv32_translate_division(rv32_translator *t) {
  x86_code *code = t->code;
  rv32_op op = t->at->op;
  bool is_signed = op == RV32_DIV || op == RV32_REM;
  x86_move(code, x86_in(X86_RCX), rv32_home(t, t->at->rs2));
  x86_two(code, X86_LEA, X86_RAX, x86_at(X86_RCX, 1));
  x86_with(code, X86_CMP, x86_in(X86_RAX), 1);
  rv32_leave_if(t, X86_NOT_ABOVE);
  x86_move(code, x86_in(X86_RAX), rv32_home(t, t->at->rs1));
  x86_push(code, X86_RDX);
  if (is_signed) x86_put(code, X86_CDQ, 1);
  else x86_two(code, X86_XOR, X86_RDX, x86_in(X86_RDX));
  x86_one(code, is_signed ? X86_IDIV : X86_DIV, x86_in(X86_RCX));
  if (op >= RV32_REM) x86_move(code, x86_in(X86_RAX), x86_in(X86_RDX));
  x86_pop(code, X86_RDX);
  rv32_assign(t, t->at->rd, X86_RAX);
}

/* The result has two words. A value out of range is left to the routine. */
static void truncate_float(rv32_translator *t, x86_opcode widen) {
  x86_two(t->code, X86_WIDE | X86_CVTTSS2SI, X86_RAX, x86_in(X86_XMM0));
  x86_two(t->code, widen, X86_RCX, x86_in(X86_RAX));
  x86_two(t->code, X86_WIDE | X86_CMP, X86_RCX, x86_in(X86_RAX));
  rv32_leave_if(t, X86_NOT_EQUAL);
  x86_two(t->code, X86_MOV, X86_RAX, x86_in(X86_RAX));
  x86_with(t->code, X86_WIDE | X86_SHR, x86_in(X86_RCX), 32);
  rv32_assign(t, RV32_A0, X86_RAX);
  rv32_assign(t, RV32_A0 + 1, X86_RCX);
}

static void compare_floats(rv32_translator *t, bool gives_order) {
  x86_two(t->code, X86_XOR, X86_RAX, x86_in(X86_RAX));
  x86_two(t->code, X86_UCOMISS, X86_XMM0, x86_in(X86_XMM1));
  rv32_leave_if(t, X86_UNORDERED);
  if (gives_order) {
    x86_one(t->code, X86_SET_IF + X86_ABOVE, x86_in(X86_RAX));
    x86_with(t->code, X86_SBB, x86_in(X86_RAX), 0);
  }
  rv32_assign(t, RV32_A0, X86_RAX);
}

/* The routine itself deals with NaN. */
void rv32_translate_floats(rv32_translator *t, sim_float_op op) {
  static const x86_opcode opcodes[] = {[SIM_FLOAT_ADD] = X86_ADDSS,
                                       [SIM_FLOAT_SUBTRACT] = X86_SUBSS,
                                       [SIM_FLOAT_MULTIPLY] = X86_MULSS,
                                       [SIM_FLOAT_DIVIDE] = X86_DIVSS};
  x86_code *code = t->code;
  x86_operand a = rv32_home(t, RV32_A0);
  if (op == SIM_FLOAT_OF_INT32 || op == SIM_FLOAT_OF_UINT32) {
    x86_two(code, op == SIM_FLOAT_OF_INT32 ? X86_MOVSX32 : X86_MOV, X86_RAX, a);
    x86_two(code, X86_XORPS, X86_XMM0, x86_in(X86_XMM0));
    x86_two(code, X86_WIDE | X86_CVTSI2SS, X86_XMM0, x86_in(X86_RAX));
    x86_two(code, X86_MOVD_FROM, X86_XMM0, a);
    return;
  }
  x86_two(code, X86_MOVD_TO, X86_XMM0, a);
  if (op == SIM_FLOAT_TO_INT32 || op == SIM_FLOAT_TO_UINT32) {
    truncate_float(t, op == SIM_FLOAT_TO_INT32 ? X86_MOVSX32 : X86_MOV);
    return;
  }
  x86_two(code, X86_MOVD_TO, X86_XMM1, rv32_home(t, RV32_A0 + 1));
  if (op == SIM_FLOAT_ORDER || op == SIM_FLOAT_IS_UNORDERED) {
    compare_floats(t, op == SIM_FLOAT_ORDER);
    return;
  }
  x86_two(code, opcodes[op], X86_XMM0, x86_in(X86_XMM1));
  x86_two(code, X86_UCOMISS, X86_XMM0, x86_in(X86_XMM0));
  rv32_leave_if(t, X86_UNORDERED);
  x86_two(code, X86_MOVD_FROM, X86_XMM0, a);
}
