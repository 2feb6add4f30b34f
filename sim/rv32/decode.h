/* Decodes RV32IM instructions for the interpreter and the translator. */
#pragma once

#include "tanto_types.h"

/* X(op, its form). The interpreter has a handler for each op, and the translator a rule for each
   form. */
// clang-format off
#define RV32_OPS(X) \
  X(ILLEGAL, trap) X(BAD_JUMP, trap) X(LI, constant) X(JAL, jump) X(JALR, indirect_jump) \
  X(ECALL, call) X(FENCE, nothing) X(ADDI_SP, stack) X(ADD_SP, stack) X(SUB_SP, stack) \
  X(BEQ, branch) X(BNE, branch) X(BLT, branch) X(BGE, branch) X(BLTU, branch) X(BGEU, branch) \
  X(LB, access) X(LH, access) X(LW, access) X(LBU, access) X(LHU, access) \
  X(SB, access) X(SH, access) X(SW, access) \
  X(ADDI, arithmetic) X(SLTI, comparison) X(SLTIU, comparison) X(XORI, arithmetic) \
  X(ORI, arithmetic) X(ANDI, arithmetic) X(SLLI, shift) X(SRLI, shift) X(SRAI, shift) \
  X(ADD, arithmetic) X(SUB, arithmetic) X(SLL, shift) X(SLT, comparison) X(SLTU, comparison) \
  X(XOR, arithmetic) X(SRL, shift) X(SRA, shift) X(OR, arithmetic) X(AND, arithmetic) \
  X(MUL, arithmetic) X(MULH, high_product) X(MULHSU, high_product) X(MULHU, high_product) \
  X(DIV, division) X(DIVU, division) X(REM, division) X(REMU, division) \
  X(CALL1, trap) X(CALL2, trap) X(CALL3, trap) X(CALL4, trap) \
  X(CALL5, trap) X(CALL6, trap) X(CALL7, trap) X(CALL8, trap)
// clang-format on

#define RV32_OP_ENUMERATOR(name, form) RV32_##name,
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

/* In a branch's `rd`, this marks an index check that a card's build would not have. */
enum { RV32_ONLY_HERE = 0 };

/* Fills `count + 1` instructions: the last is where stray jumps land. */
void rv32_decode(const uint8_t *code, uint32_t count, rv32_instruction *out);

/* Copies decoded instructions, but where N additions of a constant lead straight to an ecall, as
   its arguments do, the first becomes CALLN, which runs them all without dispatch. */
void rv32_fuse(const rv32_instruction *plain, uint32_t count, rv32_instruction *out);

/* The bytes that a load or a store moves. */
static inline uint32_t rv32_width_of(rv32_op op) {
  if (op == RV32_LW || op == RV32_SW) return 4;
  return op == RV32_LH || op == RV32_LHU || op == RV32_SH ? 2 : 1;
}

/* What a load puts in its register, given the bits that it has read. */
static inline uint32_t rv32_extend_load(rv32_op op, uint32_t bits) {
  if (op == RV32_LB) return (uint32_t)(int32_t)(int8_t)bits;
  return op == RV32_LH ? (uint32_t)(int32_t)(int16_t)bits : bits;
}

static inline bool rv32_is_store(rv32_op op) { return op >= RV32_SB && op <= RV32_SW; }

static inline bool rv32_has_source(rv32_op op) { return op == RV32_JALR || op > RV32_FENCE; }

static inline bool rv32_has_two_sources(rv32_op op) {
  return RV32_IS_BRANCH(op) || rv32_is_store(op) || op == RV32_ADD_SP || op == RV32_SUB_SP ||
         op >= RV32_ADD;
}

/* Whether the op writes `rd`. An ecall's result goes to a0 and a1 instead. */
static inline bool rv32_has_result(rv32_op op) {
  return op > RV32_FENCE ? !RV32_IS_BRANCH(op) && !rv32_is_store(op)
                         : op >= RV32_LI && op <= RV32_JALR;
}

static inline bool rv32_is_taken(rv32_op branch, uint32_t a, uint32_t b) {
  bool holds = branch <= RV32_BNE ? a == b : branch <= RV32_BGE ? (int32_t)a < (int32_t)b : a < b;
  return holds != (branch - RV32_BEQ) % 2;
}
