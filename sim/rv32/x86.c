#include "sim/rv32/x86.h"

#include <stdlib.h>

void x86_put(x86_code *code, uint64_t bytes, size_t count) {
  if (code->size + sizeof bytes > code->room) {
    size_t room = 2 * code->room + 4096;
    uint8_t *larger = code->is_cut_short ? NULL : realloc(code->bytes, room);
    code->is_cut_short |= !larger;
    if (!larger) return;
    code->bytes = larger;
    code->room = room;
  }
  memcpy(code->bytes + code->size, &bytes, sizeof bytes);
  code->size += count;
}

static bool is_small(int32_t number) { return number == (int8_t)number; }

/* rsp and r12 as a base need the byte that names an index, and rbp and r13 need an offset. */
static void put_memory(x86_code *code, uint32_t reg, x86_operand at) {
  enum { HAS_INDEX = 4, NO_INDEX = 4, NO_BASE = 5 };
  uint32_t base = at.base == X86_NONE ? NO_BASE : at.base & 7U;
  uint32_t mode = at.base == X86_NONE || (at.offset == 0 && base != NO_BASE) ? 0
                  : is_small(at.offset)                                      ? 1
                                                                             : 2;
  bool has_index = at.index != X86_NONE || base == HAS_INDEX || at.base == X86_NONE;
  x86_put(code, mode << 6 | reg << 3 | (has_index ? HAS_INDEX : base), 1);
  uint32_t index = at.index == X86_NONE ? NO_INDEX : at.index & 7U;
  if (has_index) x86_put(code, (uint32_t)at.shift << 6 | index << 3 | base, 1);
  x86_put(code, (uint32_t)at.offset, mode == 2 || at.base == X86_NONE ? 4 : mode);
}

void x86_two(x86_code *code, x86_opcode opcode, x86_register reg, x86_operand operand) {
  uint32_t rex = (opcode & X86_WIDE ? 8 : 0) | (reg & 8) >> 1 | (operand.index & 8) >> 2 |
                 (operand.base & 8) >> 3;
  if (opcode >> 16) x86_put(code, opcode >> 16, 1);
  if (rex || opcode & X86_BYTE) x86_put(code, 0x40 | rex, 1);
  if (opcode & X86_0F) x86_put(code, 0x0F, 1);
  x86_put(code, opcode, 1);
  if (operand.is_memory) put_memory(code, reg & 7, operand);
  else x86_put(code, 0xC0 | (reg & 7) << 3 | (operand.base & 7), 1);
}

void x86_one(x86_code *code, x86_opcode opcode, x86_operand operand) {
  x86_two(code, opcode, opcode >> 12 & 7, operand);
}

void x86_with(x86_code *code, x86_opcode opcode, x86_operand operand, int32_t number) {
  uint32_t last = opcode & 0xFF, wide = opcode & X86_WIDE;
  bool is_shift = last == (X86_SHL & 0xFF);
  if (is_shift) opcode = (opcode & ~0xFFU) | 0xC1;
  if (last <= X86_CMP) opcode = wide | X86_DIGIT(last >> 3) | (is_small(number) ? 0x83 : 0x81);
  x86_one(code, opcode, operand);
  bool is_byte = is_shift || (last <= X86_CMP && is_small(number));
  x86_put(code, (uint32_t)number, is_byte ? 1 : 4);
}

/* The forms that name their register in the opcode, since Valgrind knows no other pop. */
static void put_with_register(x86_code *code, uint32_t opcode, x86_register reg) {
  if (reg & 8) x86_put(code, 0x41, 1);
  x86_put(code, opcode + (reg & 7), 1);
}

void x86_push(x86_code *code, x86_register reg) { put_with_register(code, 0x50, reg); }
void x86_pop(x86_code *code, x86_register reg) { put_with_register(code, 0x58, reg); }

void x86_set_pointer(x86_code *code, x86_register reg, uintptr_t pointer) {
  x86_put(code, (0xB8 + (reg & 7)) << 8 | 0x48 | reg >> 3, 2);
  x86_put(code, pointer, 8);
}

void x86_move(x86_code *code, x86_operand to, x86_operand from) {
  if (to.is_memory) x86_two(code, X86_STORE, from.base, to);
  else if (!x86_is(from, to.base)) x86_two(code, X86_MOV, to.base, from);
}

static size_t put_distance(x86_code *code, uint32_t opcode, size_t opcode_bytes) {
  x86_put(code, opcode, opcode_bytes + 4);
  return code->size;
}

size_t x86_jump(x86_code *code, x86_condition condition) {
  return condition == X86_ALWAYS ? put_distance(code, 0xE9, 1)
                                 : put_distance(code, (0x80 + condition) << 8 | 0x0F, 2);
}

size_t x86_call(x86_code *code) { return put_distance(code, 0xE8, 1); }

size_t x86_point(x86_code *code, x86_register reg) {
  return put_distance(code, ((reg & 7) << 3 | 5) << 16 | X86_LEA << 8 | 0x48 | (reg & 8) >> 1, 3);
}

void x86_aim(x86_code *code, size_t end, size_t target) {
  uint32_t distance = (uint32_t)(target - end);
  if (!code->is_cut_short) memcpy(code->bytes + end - sizeof distance, &distance, sizeof distance);
}

void x86_align(x86_code *code, size_t bytes) {
  /* By their lengths. */
  static const uint64_t idle[] = {0,        0x90,       0x9066,   0x1F0F,  0x401F0F,
                                  0x441F0F, 0x441F0F66, 0x801F0F, 0x841F0F};
  for (size_t left = -code->size % bytes, step; left > 0; left -= step) {
    step = sim_min(left, SIM_COUNT(idle) - 1);
    x86_put(code, idle[step], step);
  }
}
