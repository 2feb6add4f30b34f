/* The corner cases of the interpreter and the translator, against the RISC-V unprivileged
   specification's definitions. */
#include "spec/support/rv32.h"

enum { SP = 2, A0 = 10, A1 = 11, A2 = 12 };

/* Runs the words with a1 and a2 set, interpreted and then translated, and returns a0. */
static uint32_t run(uint32_t first, uint32_t second, uint32_t third, uint32_t a1, uint32_t a2) {
  const uint32_t code[] = {first, second, third, RETURN};
  sim_kernel kernel = lone_kernel(code, SIM_COUNT(code), true);
  uint32_t results[2];
  for (int i = 0; i < 2; i++) {
    CHECK_EQUAL(rv32_hart_start(&kernel), SIM_OK);
    rv32_translate_noted(&kernel); /* only the first run leaves notes to translate */
    CHECK_EQUAL(rv32_can_enter(rv32_hart_of(&kernel), 0), i == 1 && rv32_may_go_native(&kernel));
    uint32_t *x = rv32_hart_of(&kernel)->x;
    x[A0] = 0;
    x[A1] = a1;
    x[A2] = a2;
    CHECK_EQUAL(rv32_hart_resume(&kernel, 100), SIM_RETURNED);
    results[i] = x[A0];
  }
  CHECK_EQUAL(results[1], results[0]);
  drop_lone_kernel(&kernel);
  return results[0];
}

static uint32_t operate(uint32_t funct7, uint32_t funct3, uint32_t a, uint32_t b) {
  return run(encode(funct7 << 5 | A2, A1, funct3, A0, OP), RETURN, RETURN, a, b);
}

static uint32_t immediate(uint32_t funct3, uint32_t a, uint32_t bits) {
  return run(encode(bits, A1, funct3, A0, OP_IMM), RETURN, RETURN, a, 0);
}

/* The branch jumps over one instruction, which would set a0. */
static bool branches(uint32_t funct3, uint32_t a, uint32_t b) {
  return !run(encode(A2, A1, funct3, 8, BRANCH), encode(1, 0, 0, A0, OP_IMM), RETURN, a, b);
}

/* Stores a1 as a word at sp - 4, then part of a2 over it, and loads from there. */
static uint32_t reload(uint32_t store_funct3, uint32_t load_funct3, uint32_t a1, uint32_t a2) {
  return run(encode(0xFE0 | A1, SP, 2, 0x1C, STORE),
             encode(0xFE0 | A2, SP, store_funct3, 0x1C, STORE),
             encode(0xFFC, SP, load_funct3, A0, LOAD), a1, a2);
}

static int64_t as_signed(uint32_t word) {
  return (int64_t)word - (int64_t)(word >> 31) * 0x100000000;
}

/* In 64 bits nothing here overflows, so truncating gives the specification's results. */
static void check_pair(uint32_t a, uint32_t b) {
  int64_t x = as_signed(a), y = as_signed(b), power = (int64_t)1 << b % 32;
  const int64_t base[] = {x + y, x * power, x < y, a < b, a ^ b, a / power, a | b, a & b};
  const int64_t multiply[] = {
      x * y,          x * y >> 32,
      x * b >> 32,    (int64_t)((uint64_t)a * b >> 32),
      b ? x / y : -1, b ? a / b : UINT32_MAX,
      b ? x % y : x,  b ? a % b : a,
  };
  for (uint32_t funct3 = 0; funct3 < 8; funct3++) {
    CHECK_EQUAL(operate(0, funct3, a, b), (uint32_t)base[funct3]);
    CHECK_EQUAL(operate(1, funct3, a, b), (uint32_t)multiply[funct3]);
    bool shifts = funct3 % 4 == 1;
    if (shifts || (y >= -2048 && y < 2048))
      CHECK_EQUAL(immediate(funct3, a, shifts ? b % 32 : b & 0xFFF), (uint32_t)base[funct3]);
  }
  uint32_t floored = (uint32_t)((x - (x & (power - 1))) / power);
  CHECK_EQUAL(operate(0x20, 0, a, b), (uint32_t)(x - y));
  CHECK_EQUAL(operate(0x20, 5, a, b), floored);
  CHECK_EQUAL(immediate(5, a, 0x400 | b % 32), floored);

  const bool taken[] = {a == b, a != b, false, false, x < y, x >= y, a < b, a >= b};
  for (uint32_t funct3 = 0; funct3 < 8; funct3 += funct3 == 1 ? 3 : 1)
    CHECK_EQUAL(branches(funct3, a, b), taken[funct3]);
}

int main(void) {
  static const uint32_t edges[] = {0,          1,          7,          31,         32,
                                   33,         2047,       0x7FFFFFFF, 0x80000000, 0x80000001,
                                   0xFFFFF800, 0xFFFFFFF9, 0xFFFFFFFF};
  for (size_t i = 0; i < SIM_COUNT(edges); i++)
    for (size_t j = 0; j < SIM_COUNT(edges); j++) check_pair(edges[i], edges[j]);

  enum { BYTE, HALF, WORD, UNSIGNED = 4 };
  CHECK_EQUAL(reload(WORD, BYTE, 0, 0x12348081), 0xFFFFFF81);
  CHECK_EQUAL(reload(WORD, HALF, 0, 0x12348081), 0xFFFF8081);
  CHECK_EQUAL(reload(WORD, BYTE + UNSIGNED, 0, 0x12348081), 0x81);
  CHECK_EQUAL(reload(WORD, HALF + UNSIGNED, 0, 0x12348081), 0x8081);
  CHECK_EQUAL(reload(BYTE, WORD, 0xAABBCCDD, 0x12345678), 0xAABBCC78);
  CHECK_EQUAL(reload(HALF, WORD, 0xAABBCCDD, 0x12345678), 0xAABB5678);

  CHECK_EQUAL(run(0xFFFFF000 | A0 << 7 | LUI, RETURN, RETURN, 0, 0), 0xFFFFF000);
  CHECK_EQUAL(run(OP_IMM, 0xFFFFF000 | A0 << 7 | AUIPC, RETURN, 0, 0), RV32_CODE_BASE + 4 - 0x1000);
  /* A write to x0 is lost, and jalr drops its target's low bit and links after reading it. */
  CHECK_EQUAL(run(encode(5, A1, 0, 0, OP_IMM), encode(2, 0, 0, A0, OP_IMM), RETURN, 9, 0), 2);
  CHECK_EQUAL(
      run(encode(1, A1, 0, A1, JALR), 0, encode(0, A1, 0, A0, OP_IMM), RV32_CODE_BASE + 8, 0),
      RV32_CODE_BASE + 4);
  return 0;
}
