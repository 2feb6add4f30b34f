/* The translator's rules for loads and stores. Each checks that its bytes are aligned, and lie in
   the window that the interpreter has seen it keep to. */
#include <stdlib.h>

#include "sim/rv32/translator.h"

enum { FARTHEST_COVERED = 32 };

/* The bytes that one check covers, as offsets from an access's own address. */
typedef struct extent {
  int32_t start, end;
} extent;

static uint32_t base_of(rv32_window window) {
  return rv32_is_in_l1(window) ? SIM_ZEROS_BASE : SIM_RAM_BASE;
}

static uint32_t ram_bytes_of(const rv32_translator *t) {
  return t->image->stack_bytes + t->image->data_bytes;
}

/* Lets one check cover the following accesses through the same register, as in a stack frame. */
static extent cover_followers(rv32_translator *t, rv32_window window) {
  const rv32_instruction *first = t->at, *at = first;
  int32_t width = (int32_t)rv32_width_of(first->op);
  extent covered = {0, width};
  for (uint32_t distance = 1; distance < FARTHEST_COVERED; distance++) {
    bool jumps = at->op < RV32_FENCE && at->op != RV32_LI;
    if (jumps || (rv32_has_result(at->op) && at->rd == first->rs1)) break;
    at = rv32_ahead(t, distance);
    if (!at) break;
    rv32_spot *spot = &t->plan.spots[t->site + distance];
    if (!RV32_IS_ACCESS(at->op) || at->rs1 != first->rs1 || rv32_window_of(spot->notes) != window)
      continue;
    int32_t offset = at->imm - first->imm, bytes = (int32_t)rv32_width_of(at->op);
    if (spot->is_checked || bytes > width || offset % bytes != 0) continue;
    spot->is_checked = true;
    if (offset < covered.start) covered.start = offset & -width;
    if (offset + bytes > covered.end) covered.end = (offset + bytes + width - 1) & -width;
  }
  return covered;
}

/* Puts in eax how far into the window the address is, plus `from`. */
static void measure(rv32_translator *t, x86_operand address, rv32_window window, int32_t from) {
  address.offset = (int32_t)((uint32_t)address.offset + (uint32_t)from - base_of(window));
  x86_two(t->code, X86_LEA, X86_RAX, address);
}

static void check_alignment(rv32_translator *t, uint32_t width) {
  if (width == 1) return;
  x86_with(t->code, X86_TEST_BITS, x86_in(X86_RAX), (int32_t)width - 1);
  rv32_leave_if(t, X86_NOT_EQUAL);
}

/* Sets the flags to "below" if so many aligned bytes from eax on lie in L1, or else in RAM. */
static void compare_with_end(rv32_translator *t, bool in_l1, uint32_t bytes, uint32_t width) {
  if (!in_l1) {
    x86_with(t->code, X86_CMP, x86_in(X86_RAX), (int32_t)(ram_bytes_of(t) - bytes + 1));
  } else if (bytes == width) {
    x86_two(t->code, X86_CMP, X86_RAX, RV32_FIELD(native.l1_bytes));
  } else { /* without wrapping */
    x86_two(t->code, X86_WIDE | X86_LEA, X86_RCX, x86_at(X86_RAX, bytes - width));
    x86_two(t->code, X86_WIDE | X86_CMP, X86_RCX, RV32_FIELD(native.l1_bytes));
  }
}

static void check(rv32_translator *t, rv32_window window, uint32_t bytes, uint32_t width) {
  if (window < RV32_L1 && bytes == width) {
    uint32_t size = window == RV32_STACK ? t->image->stack_bytes : RV32_LOW_L1_BYTES;
    x86_with(t->code, X86_TEST_BITS, x86_in(X86_RAX), (int32_t) ~(size - width));
    rv32_leave_if(t, X86_NOT_EQUAL);
    return;
  }
  check_alignment(t, width);
  compare_with_end(t, rv32_is_in_l1(window), bytes, width);
  rv32_leave_if(t, X86_NOT_BELOW);
}

void rv32_check_array(rv32_translator *t, const rv32_array *array) {
  x86_code *code = t->code;
  x86_operand end = x86_at(X86_RAX, array->bytes + (uint32_t)abs(array->travel));
  measure(t, x86_at(rv32_fetch(t, array->base, X86_RAX), array->start),
          array->in_l1 ? RV32_L1 : RV32_RAM, array->travel < 0 ? array->travel : 0);
  int32_t low_bits = __builtin_ctz(array->width); /* a misaligned one becomes too large */
  x86_with(code, X86_ROR, x86_in(X86_RAX), low_bits);
  x86_with(code, X86_WIDE | X86_SHL, x86_in(X86_RAX), low_bits);
  if (array->length) {
    x86_move(code, x86_in(X86_RCX), rv32_home(t, array->length));
    x86_with(code, X86_WIDE | X86_SHL, x86_in(X86_RCX), array->shift);
    end.index = X86_RCX;
  }
  x86_two(code, X86_WIDE | X86_LEA, X86_RAX, end);
  if (array->in_l1) x86_two(code, X86_WIDE | X86_CMP, X86_RAX, RV32_FIELD(native.l1_bytes));
  else x86_with(code, X86_WIDE | X86_CMP, x86_in(X86_RAX), (int32_t)ram_bytes_of(t));
}

static void move(rv32_translator *t, const rv32_instruction *at, x86_operand memory) {
  static const x86_opcode opcodes[] = {X86_MOVSX8,  X86_MOVSX16, X86_MOV,     X86_MOVZX8,
                                       X86_MOVZX16, X86_STORE8,  X86_STORE16, X86_STORE};
  bool stores = rv32_is_store(at->op);
  x86_register value = stores ? rv32_fetch(t, at->rs2, X86_RCX) : rv32_work_for(t, at->rd);
  x86_two(t->code, opcodes[at->op - RV32_LB], value, memory);
  if (!stores) rv32_assign(t, at->rd, value);
}

/* Makes the access `offset` bytes beyond where eax is in L1 or in RAM. */
static void move_measured(rv32_translator *t, const rv32_instruction *at, bool in_l1,
                          int32_t offset) {
  if (!in_l1) x86_two(t->code, X86_WIDE | X86_ADD, X86_RAX, RV32_FIELD(ram));
  move(t, at, (x86_operand){true, X86_RAX, in_l1 ? RV32_L1_POINTER : X86_NONE, 0, offset});
}

static void access_either(rv32_translator *t, const rv32_instruction *at, x86_operand address) {
  uint32_t width = rv32_width_of(at->op);
  measure(t, address, RV32_L1, 0);
  check_alignment(t, width);
  compare_with_end(t, true, width, width);
  size_t not_in_l1 = x86_jump(t->code, X86_NOT_BELOW);
  move_measured(t, at, true, 0);
  x86_with(t->code, X86_WIDE | X86_ADD, x86_in(RV32_OVERRUN), 1); /* counts as an access to L1 */
  size_t done = x86_jump(t->code, X86_ALWAYS);
  x86_aim(t->code, not_in_l1, t->code->size);
  x86_with(t->code, X86_SUB, x86_in(X86_RAX), (int32_t)(SIM_RAM_BASE - SIM_ZEROS_BASE));
  compare_with_end(t, false, width, width);
  rv32_leave_if(t, X86_NOT_BELOW);
  move_measured(t, at, false, 0);
  x86_aim(t->code, done, t->code->size);
}

static void access_at(rv32_translator *t, const rv32_instruction *at, x86_operand address) {
  const rv32_spot *spot = &t->plan.spots[at - t->plan.code];
  rv32_window window = rv32_window_of(spot->notes);
  if (window == RV32_WINDOWS) {
    access_either(t, at, address);
    return;
  }
  if (spot->is_checked && rv32_is_in_l1(window) && address.index == X86_NONE &&
      address.base != X86_RCX) {
    /* No address in L1 is near enough to 0 to have wrapped. */
    move(t, at,
         (x86_operand){true, address.base, RV32_L1_POINTER, 0, address.offset - SIM_ZEROS_BASE});
    return;
  }
  uint32_t width = rv32_width_of(at->op);
  extent covered = {0, (int32_t)width};
  if (at == t->at && !spot->is_checked) covered = cover_followers(t, window);
  measure(t, address, window, covered.start);
  if (!spot->is_checked) check(t, window, (uint32_t)(covered.end - covered.start), width);
  move_measured(t, at, rv32_is_in_l1(window), -covered.start);
}

void rv32_translate_access(rv32_translator *t) {
  access_at(t, t->at, x86_at(rv32_fetch(t, t->at->rs1, X86_RCX), (size_t)t->at->imm));
}

/* The address `base` plus `offset` plus the register that this instruction shifts. */
static x86_operand indexed(rv32_translator *t, uint32_t base, int32_t offset) {
  return (x86_operand){true, rv32_fetch(t, base, X86_RCX), rv32_fetch(t, t->at->rs1, X86_RAX),
                       (uint8_t)t->at->imm, offset};
}

bool rv32_translate_indexing(rv32_translator *t) {
  const rv32_instruction *shift = t->at, *add = rv32_ahead(t, 1), *load = rv32_ahead(t, 2);
  uint32_t sum = shift->rd;
  if (shift->op != RV32_SLLI || shift->imm > 3 || !add || add->op != RV32_ADD || add->rd != sum ||
      (add->rs1 == sum) == (add->rs2 == sum))
    return false;
  uint32_t base = add->rs1 == sum ? add->rs2 : add->rs1, pointer = RV32_POINTER + base;
  bool loads = load && RV32_IS_ACCESS(load->op) && !rv32_is_store(load->op) && load->rs1 == sum &&
               load->rd == sum;
  if (!loads) {
    x86_two(t->code, X86_LEA, rv32_work_for(t, sum), indexed(t, base, 0));
    rv32_assign(t, sum, rv32_work_for(t, sum));
  } else if (t->plan.spots[t->site + 2].pointer == pointer && !rv32_home(t, pointer).is_memory) {
    move(t, load, indexed(t, pointer, load->imm - SIM_ZEROS_BASE));
  } else {
    access_at(t, load, indexed(t, base, load->imm));
  }
  t->onward += 1 + loads;
  return true;
}
