#include "sim/rv32/decode.h"

#include <string.h>

#include "sim/rv32/hart.h"

enum {
  LOAD = 0x03,
  MISC_MEM = 0x0F,
  OP_IMM = 0x13,
  AUIPC = 0x17,
  STORE = 0x23,
  OP = 0x33,
  LUI = 0x37,
  BRANCH = 0x63,
  JALR = 0x67,
  JAL = 0x6F,
  SYSTEM = 0x73,
};

static uint32_t bits(uint32_t word, int high, int low) {
  return word >> low & ((1U << (high - low + 1)) - 1);
}

static int32_t sign_extend(uint32_t value, int width) {
  return (int32_t)(value << (32 - width)) >> (32 - width);
}

/* The tables go by funct3, and their gaps are RV32_ILLEGAL. */
static rv32_op operation(uint32_t word) {
  static const uint8_t loads[8] = {RV32_LB, RV32_LH, RV32_LW, 0, RV32_LBU, RV32_LHU};
  static const uint8_t stores[8] = {RV32_SB, RV32_SH, RV32_SW};
  static const uint8_t branches[8] = {RV32_BEQ, RV32_BNE, 0,         0,
                                      RV32_BLT, RV32_BGE, RV32_BLTU, RV32_BGEU};
  static const uint8_t immediate[8] = {RV32_ADDI, RV32_SLLI, RV32_SLTI, RV32_SLTIU,
                                       RV32_XORI, RV32_SRLI, RV32_ORI,  RV32_ANDI};
  static const uint8_t plain[8] = {RV32_ADD, RV32_SLL, RV32_SLT, RV32_SLTU,
                                   RV32_XOR, RV32_SRL, RV32_OR,  RV32_AND};
  static const uint8_t alternate[8] = {[0] = RV32_SUB, [5] = RV32_SRA};
  static const uint8_t multiply[8] = {RV32_MUL, RV32_MULH, RV32_MULHSU, RV32_MULHU,
                                      RV32_DIV, RV32_DIVU, RV32_REM,    RV32_REMU};
  uint32_t funct3 = bits(word, 14, 12), funct7 = bits(word, 31, 25);
  switch (bits(word, 6, 0)) {
  case LOAD: return loads[funct3];
  case STORE: return stores[funct3];
  case BRANCH: return branches[funct3];
  case LUI:
  case AUIPC: return RV32_LI;
  case JAL: return RV32_JAL;
  case JALR: return funct3 == 0 ? RV32_JALR : RV32_ILLEGAL;
  case MISC_MEM: return funct3 == 0 ? RV32_FENCE : RV32_ILLEGAL;
  case SYSTEM: return word == SYSTEM ? RV32_ECALL : RV32_ILLEGAL;
  case OP_IMM:
    if (funct3 == 5 && funct7 == 0x20) return RV32_SRAI;
    return (funct3 == 1 || funct3 == 5) && funct7 != 0 ? RV32_ILLEGAL : immediate[funct3];
  case OP:
    if (funct7 == 0x20) return alternate[funct3];
    return funct7 == 0 ? plain[funct3] : funct7 == 1 ? multiply[funct3] : RV32_ILLEGAL;
  default: return RV32_ILLEGAL;
  }
}

static int32_t jump_distance(int32_t bytes, uint32_t index, uint32_t count) {
  uint32_t target = index + (uint32_t)(bytes / 4);
  return (int32_t)((bytes % 4 == 0 && target < count ? target : count) - index);
}

static int32_t immediate_of(uint32_t word, uint32_t index, uint32_t count) {
  switch (bits(word, 6, 0)) {
  case STORE: return sign_extend(bits(word, 31, 25) << 5 | bits(word, 11, 7), 12);
  case LUI: return (int32_t)(word & ~0xFFFU);
  case AUIPC: return (int32_t)((word & ~0xFFFU) + RV32_CODE_BASE + 4 * index);
  case BRANCH:
    return jump_distance(sign_extend(bits(word, 31, 31) << 12 | bits(word, 7, 7) << 11 |
                                         bits(word, 30, 25) << 5 | bits(word, 11, 8) << 1,
                                     13),
                         index, count);
  case JAL:
    return jump_distance(sign_extend(bits(word, 31, 31) << 20 | bits(word, 19, 12) << 12 |
                                         bits(word, 20, 20) << 11 | bits(word, 30, 21) << 1,
                                     21),
                         index, count);
  default: return sign_extend(bits(word, 31, 20), 12);
  }
}

static rv32_op on_stack(rv32_op op) {
  return op == RV32_ADDI  ? RV32_ADDI_SP
         : op == RV32_ADD ? RV32_ADD_SP
         : op == RV32_SUB ? RV32_SUB_SP
                          : op;
}

void rv32_decode(const uint8_t *code, uint32_t count, rv32_instruction *out) {
  for (uint32_t i = 0; i < count; i++) {
    uint32_t word;
    memcpy(&word, code + i * sizeof word, sizeof word);
    rv32_op op = operation(word);
    uint32_t rd = bits(word, 11, 7);
    out[i] = (rv32_instruction){
        .op = (uint8_t)(rd == RV32_SP ? on_stack(op) : op),
        .rd = (uint8_t)(rd == 0 ? RV32_SINK : rd),
        .rs1 = (uint8_t)bits(word, 19, 15),
        .rs2 = (uint8_t)bits(word, 24, 20),
        .imm = op == RV32_ILLEGAL ? (int32_t)word : immediate_of(word, i, count),
    };
  }
  out[count] = (rv32_instruction){.op = RV32_BAD_JUMP};
}

void rv32_fuse(const rv32_instruction *plain, uint32_t count, rv32_instruction *out) {
  out[count] = plain[count];
  for (uint32_t i = count; i-- > 0;) {
    out[i] = plain[i];
    uint8_t next = out[i + 1].op;
    bool leads_to_call = next == RV32_ECALL || (next >= RV32_CALL1 && next < RV32_CALL8);
    if (!leads_to_call || (plain[i].op != RV32_ADDI && plain[i].op != RV32_LI)) continue;
    out[i].op = next == RV32_ECALL ? RV32_CALL1 : next + 1;
    if (plain[i].op == RV32_LI) out[i].rs1 = 0;
  }
}
