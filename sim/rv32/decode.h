/* RV32IM, decoded into the form that the interpreter runs. */
#pragma once

#include "tanto_types.h"

// clang-format off
#define RV32_OPS(X) \
  X(ILLEGAL) X(BAD_JUMP) X(LI) X(JAL) X(JALR) X(ECALL) X(FENCE) \
  X(ADDI_SP) X(ADD_SP) X(SUB_SP) \
  X(BEQ) X(BNE) X(BLT) X(BGE) X(BLTU) X(BGEU) \
  X(LB) X(LH) X(LW) X(LBU) X(LHU) X(SB) X(SH) X(SW) \
  X(ADDI) X(SLTI) X(SLTIU) X(XORI) X(ORI) X(ANDI) X(SLLI) X(SRLI) X(SRAI) \
  X(ADD) X(SUB) X(SLL) X(SLT) X(SLTU) X(XOR) X(SRL) X(SRA) X(OR) X(AND) \
  X(MUL) X(MULH) X(MULHSU) X(MULHU) X(DIV) X(DIVU) X(REM) X(REMU) \
  X(CALL1) X(CALL2) X(CALL3) X(CALL4) X(CALL5) X(CALL6) X(CALL7) X(CALL8)
// clang-format on

#define RV32_OP_ENUMERATOR(name) RV32_##name,
typedef enum rv32_op { RV32_OPS(RV32_OP_ENUMERATOR) } rv32_op;

/* A load or a store. The interpreter's tables need it as a constant. */
#define RV32_IS_ACCESS(op) ((op) >= RV32_LB && (op) <= RV32_SW)

#define RV32_IS_BRANCH(op) ((op) >= RV32_BEQ && (op) <= RV32_BGEU)

/* A jump's `imm` is its distance in instructions, and always lands in the array.
   lui and auipc become LI, and what moves the stack has an op of its own. An illegal instruction's
   `imm` is its word. */
typedef struct rv32_instruction {
  uint8_t op, rd, rs1, rs2;
  int32_t imm;
} rv32_instruction;

/* Fills `count + 1` instructions: the last is where stray jumps land. */
void rv32_decode(const uint8_t *code, uint32_t count, rv32_instruction *out);

/* Copies decoded instructions, but where N additions of a constant lead straight to an ecall, as
   its arguments do, the first becomes CALLN, which runs them all without dispatch. */
void rv32_fuse(const rv32_instruction *plain, uint32_t count, rv32_instruction *out);

/* Of a load or a store. */
static inline uint32_t rv32_width_of(rv32_op op) {
  if (op == RV32_LW || op == RV32_SW) return 4;
  return op == RV32_LH || op == RV32_LHU || op == RV32_SH ? 2 : 1;
}

/* What a load puts in its register, given the bits that it has read. */
static inline uint32_t rv32_extend_load(rv32_op op, uint32_t bits) {
  if (op == RV32_LB) return (uint32_t)(int32_t)(int8_t)bits;
  return op == RV32_LH ? (uint32_t)(int32_t)(int16_t)bits : bits;
}

static inline bool rv32_has_two_sources(rv32_op op) {
  return RV32_IS_BRANCH(op) || (op >= RV32_SB && op <= RV32_SW) || op >= RV32_ADD;
}

static inline bool rv32_is_taken(rv32_op branch, uint32_t a, uint32_t b) {
  bool holds = branch <= RV32_BNE ? a == b : branch <= RV32_BGE ? (int32_t)a < (int32_t)b : a < b;
  return holds != (branch - RV32_BEQ) % 2;
}
