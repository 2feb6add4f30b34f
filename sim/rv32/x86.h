/* Encodes the x86-64 instructions that the translator uses. */
#pragma once

#include "sim/base/basics.h"

// clang-format off
typedef enum x86_register {
  X86_RAX, X86_RCX, X86_RDX, X86_RBX, X86_RSP, X86_RBP, X86_RSI, X86_RDI,
  X86_R8, X86_R9, X86_R10, X86_R11, X86_R12, X86_R13, X86_R14, X86_R15, X86_NONE,
  X86_XMM0 = 0, X86_XMM1,
} x86_register;

/* Each one's opposite differs from it in the lowest bit. */
typedef enum x86_condition {
  X86_BELOW = 2, X86_NOT_BELOW, X86_EQUAL, X86_NOT_EQUAL, X86_NOT_ABOVE, X86_ABOVE,
  X86_UNORDERED = 10, X86_LESS = 12, X86_NOT_LESS, X86_ALWAYS = 16,
} x86_condition;

/* An opcode's last byte, and what goes before it. One that has only one operand has a digit in the
   place of the other. Operands have 32 bits unless it says otherwise. */
#define X86_DIGIT(digit) ((digit) << 12)
#define X86_PREFIX(byte) ((byte) << 16)
enum { X86_0F = 1 << 8, X86_WIDE = 1 << 9, X86_BYTE = 1 << 10 };

typedef enum x86_opcode {
  /* Into a register. These seven can also take a number. */
  X86_ADD = 0x03, X86_OR = 0x0B, X86_SBB = 0x1B, X86_AND = 0x23, X86_SUB = 0x2B, X86_XOR = 0x33,
  X86_CMP = 0x3B,
  X86_MOV = 0x8B, X86_LEA = 0x8D, X86_TEST = 0x85, X86_IMUL = X86_0F | 0xAF,
  X86_MOVZX8 = X86_0F | X86_BYTE | 0xB6, X86_MOVZX16 = X86_0F | 0xB7,
  X86_MOVSX8 = X86_0F | X86_BYTE | 0xBE, X86_MOVSX16 = X86_0F | 0xBF, X86_MOVSX32 = X86_WIDE | 0x63,
  /* From a register. */
  X86_STORE8 = X86_BYTE | 0x88, X86_STORE16 = X86_PREFIX(0x66) | 0x89, X86_STORE = 0x89,
  /* By cl, or by a number. */
  X86_ROR = X86_DIGIT(1) | 0xD3, X86_SHL = X86_DIGIT(4) | 0xD3, X86_SHR = X86_DIGIT(5) | 0xD3,
  X86_SAR = X86_DIGIT(7) | 0xD3,
  X86_DIV = X86_DIGIT(6) | 0xF7, X86_IDIV = X86_DIGIT(7) | 0xF7,
  X86_CALL_TO = X86_DIGIT(2) | 0xFF, X86_JUMP_TO = X86_DIGIT(4) | 0xFF,
  X86_SET_IF = X86_0F | 0x90, /* plus a condition */
  /* These take a number of 32 bits. */
  X86_SET = 0xC7, X86_TEST_BITS = 0xF7,
  /* On floats. */
  X86_MOVD_TO = X86_PREFIX(0x66) | X86_0F | 0x6E, X86_MOVD_FROM = X86_PREFIX(0x66) | X86_0F | 0x7E,
  X86_UCOMISS = X86_0F | 0x2E, X86_XORPS = X86_0F | 0x57,
  X86_CVTSI2SS = X86_PREFIX(0xF3) | X86_0F | 0x2A, X86_CVTTSS2SI = X86_PREFIX(0xF3) | X86_0F | 0x2C,
  X86_ADDSS = X86_PREFIX(0xF3) | X86_0F | 0x58, X86_MULSS = X86_PREFIX(0xF3) | X86_0F | 0x59,
  X86_SUBSS = X86_PREFIX(0xF3) | X86_0F | 0x5C, X86_DIVSS = X86_PREFIX(0xF3) | X86_0F | 0x5E,
} x86_opcode;
// clang-format on

/* These are whole instructions, as bytes. */
enum { X86_CDQ = 0x99, X86_RET = 0xC3 };
#define X86_ENDBR64 0xFA1E0FF3U

/* A register, which is `base`, or the memory at base + (index << shift) + offset. */
typedef struct x86_operand {
  bool is_memory;
  uint8_t base, index, shift;
  int32_t offset;
} x86_operand;

static inline x86_operand x86_in(x86_register reg) { return (x86_operand){false, reg, X86_NONE}; }

static inline x86_operand x86_at(x86_register base, size_t offset) {
  return (x86_operand){true, base, X86_NONE, 0, (int32_t)offset};
}

static inline bool x86_is(x86_operand operand, x86_register reg) {
  return !operand.is_memory && operand.base == reg;
}

typedef struct x86_code {
  uint8_t *bytes; /* the owner frees it */
  size_t size, room;
  bool is_cut_short; /* for want of memory */
} x86_code;

/* The lowest `count` bytes of a number, which are at most 8. */
void x86_put(x86_code *code, uint64_t bytes, size_t count);

void x86_two(x86_code *code, x86_opcode opcode, x86_register reg, x86_operand operand);
void x86_one(x86_code *code, x86_opcode opcode, x86_operand operand);
/* For the opcodes that can take a number. */
void x86_with(x86_code *code, x86_opcode opcode, x86_operand operand, int32_t number);
void x86_push(x86_code *code, x86_register reg);
void x86_pop(x86_code *code, x86_register reg);
void x86_set_pointer(x86_code *code, x86_register reg, uintptr_t pointer);
/* Either may be memory, but not both. A move onto itself is left out. */
void x86_move(x86_code *code, x86_operand to, x86_operand from);

/* These return the offset of their end, which x86_aim takes to set their target. */
size_t x86_jump(x86_code *code, x86_condition condition);
size_t x86_call(x86_code *code);
size_t x86_point(x86_code *code, x86_register reg);
void x86_aim(x86_code *code, size_t end, size_t target);

/* Adds instructions that do nothing, up to a multiple of so many bytes. */
void x86_align(x86_code *code, size_t bytes);
