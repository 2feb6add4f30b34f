/* The translator's rules for jumps and calls. */
#include "sim/rv32/translator.h"

void rv32_translate_nothing(rv32_translator *t) { (void)t; }

void rv32_translate_trap(rv32_translator *t) {
  rv32_leave_if(t, X86_ALWAYS);
  t->stops = true;
}

/* Checks the fuel, as every loop must. It counts the jump too, and undoes that if it leaves. */
static void spend_fuel(rv32_translator *t) {
  x86_with(t->code, X86_WIDE | X86_ADD, x86_in(RV32_OVERRUN), t->stand.lag + RV32_STEP);
  t->stand.lag = -RV32_STEP;
  rv32_leave_if(t, X86_NOT_LESS);
}

void rv32_translate_branch(rv32_translator *t) {
  static const x86_condition conditions[] = {X86_EQUAL,    X86_NOT_EQUAL, X86_LESS,
                                             X86_NOT_LESS, X86_BELOW,     X86_NOT_BELOW};
  const rv32_instruction *at = t->at;
  x86_condition is_taken = conditions[at->op - RV32_BEQ];
  sim_site target = rv32_target_of(&t->plan, t->site);
  if (at->imm <= 0) spend_fuel(t);
  if (t->plan.spots[t->site].is_checked) return;
  if (at->rs2 == 0) x86_with(t->code, X86_CMP, rv32_home(t, at->rs1), 0);
  else x86_two(t->code, X86_CMP, rv32_fetch(t, at->rs1, X86_RAX), rv32_home(t, at->rs2));
  if (rv32_only_skips(&t->plan, t->site)) {
    rv32_leave_if(t, is_taken ^ 1);
    t->onward = target;
  } else if (t->plan.spots[target].is_wanted) {
    t->stand.lag += RV32_STEP;
    rv32_go_if(t, is_taken, target);
    t->stand.lag -= RV32_STEP;
  } else {
    rv32_leave_if(t, is_taken);
  }
}

/* Keeps the hart's ring of calls, and the jump's own result. It leaves rax alone. */
static void link(rv32_translator *t) {
  x86_code *code = t->code;
  if (t->at->rd == RV32_RA) {
    x86_operand call = RV32_FIELD(calls);
    call.index = X86_RCX;
    call.shift = 2;
    x86_two(code, X86_MOV, X86_RCX, RV32_FIELD(depth));
    x86_with(code, X86_ADD, RV32_FIELD(depth), 1);
    x86_with(code, X86_AND, x86_in(X86_RCX), RV32_CALLS_KEPT - 1);
    x86_with(code, X86_SET, call, (int32_t)t->site);
  } else if (rv32_is_return(t->at)) { /* takes 1 from a depth that is not 0 */
    x86_two(code, X86_XOR, X86_RCX, x86_in(X86_RCX));
    x86_two(code, X86_CMP, X86_RCX, RV32_FIELD(depth));
    x86_with(code, X86_SBB, RV32_FIELD(depth), 0);
  }
  if (t->at->rd != RV32_SINK)
    x86_with(code, X86_SET, rv32_home(t, t->at->rd), (int32_t)(RV32_CODE_BASE + 4 * (t->site + 1)));
}

void rv32_translate_jump(rv32_translator *t) {
  t->onward = rv32_target_of(&t->plan, t->site);
  if (!t->plan.spots[t->onward].is_wanted) {
    rv32_translate_trap(t);
    return;
  }
  if (t->at->imm <= 0) spend_fuel(t);
  link(t);
}

void rv32_translate_indirect_jump(rv32_translator *t) {
  x86_code *code = t->code;
  x86_register address = rv32_fetch(t, t->at->rs1, X86_RAX);
  x86_two(code, X86_LEA, X86_RAX, x86_at(address, (uint32_t)t->at->imm - RV32_CODE_BASE));
  x86_with(code, X86_ROR, x86_in(X86_RAX), 2); /* so that a misaligned one is too large */
  x86_with(code, X86_CMP, x86_in(X86_RAX), (int32_t)t->plan.count);
  rv32_leave_if(t, X86_NOT_BELOW);
  x86_aim(code, x86_point(code, X86_RCX), 0);
  x86_two(code, X86_MOV, X86_RAX, (x86_operand){true, X86_RCX, X86_RAX, 2});
  x86_two(code, X86_TEST, X86_RAX, x86_in(X86_RAX));
  rv32_leave_if(t, X86_EQUAL);
  x86_two(code, X86_WIDE | X86_ADD, X86_RAX, x86_in(X86_RCX));
  spend_fuel(t);
  link(t);
  rv32_change_stand(t, (rv32_stand){0, -RV32_STEP});
  x86_one(code, X86_JUMP_TO, x86_in(X86_RAX));
  t->stops = true;
}

void rv32_translate_call(rv32_translator *t) {
  const sim_primitive *routine = rv32_float_routine_at(&t->plan, t->site);
  if (routine) {
    rv32_translate_floats(t, routine->on_floats);
    return;
  }
  x86_with(t->code, X86_SET, x86_in(X86_RAX), (int32_t)t->site);
  x86_aim(t->code, x86_call(t->code), t->routines[t->stand.map].call);
  x86_two(t->code, X86_TEST, X86_RAX, x86_in(X86_RAX));
  rv32_leave_if(t, X86_EQUAL);
}
