/* Random RV32IM programs, with every kind of instruction. */
#pragma once

#include "spec/support/fuzz.h"
#include "spec/support/rv32.h"

enum { MOST_WORDS = 1400, DATA_BYTES = 1022 };
enum { BNE = 1, BLTU = 6, BGEU = 7 };
/* The registers from POINTERS on hold pointers, an array's length and the loops' counters. Most
   instructions leave them alone, so that a program runs for long before it faults. */
enum { POINTERS = 22, POINTER_COUNT = 5, LENGTH = 27, COUNTERS = 28, DEEPEST = 3 };

static uint32_t words[MOST_WORDS], count, recklessness;
static uint32_t functions[4], function_count;
static const sim_arch *arch;

/* Whether to do something that will probably fault. */
static bool dares(void) { return draw(1000) < recklessness; }

/* The addresses at which the parts of L1 and of private memory start or end. */
static uint32_t edge(uint32_t which) {
  const uint32_t edges[] = {SIM_ZEROS_BASE, SIM_ZEROS_BASE + RV32_LOW_L1_BYTES,
                            arch->l1_bytes, SIM_RAM_BASE,
                            RV32_DATA_BASE, RV32_DATA_BASE + DATA_BYTES + 2};
  return edges[which];
}

static uint32_t some_pointer(void) {
  static const int inwards[] = {1, 0, -1, 1, 0, -1};
  uint32_t which = draw(SIM_COUNT(inwards));
  if (dares()) return edge(which) + draw(64) - 32;
  return edge(which) + (uint32_t)(inwards[which] ? inwards[which] : 1 - 2 * (int)draw(2)) * 128;
}

static uint32_t some_value(void) {
  static const uint32_t edges[] = {0,          1,          31,         32,         0x7FFFFFFF,
                                   0x80000000, 0xFFFFFFFF, 0x7F800000, 0x7FC00001, 0x4F000000,
                                   0xCF000000, 0x4F800000, 0xBF000000, 0xFF800000};
  switch (draw(4)) {
  case 0: return edges[draw(SIM_COUNT(edges))];
  case 1: return draw(20) - 4;
  case 2: return sim_bits_of((float)draw(2000) / 8 - 100);
  default: return draw(0);
  }
}

static uint32_t some_source(void) { return draw(2) ? RV32_A0 + draw(3) : draw(32); }

static uint32_t some_result(void) {
  if (dares()) return draw(32);
  return draw(2) ? RV32_A0 + draw(3) : draw(16) == 0 ? 0 : 3 + draw(POINTERS - 3);
}

static void put(uint32_t word) {
  if (count < MOST_WORDS - 1) words[count++] = word;
}

static void put_op(uint32_t top12, uint32_t rs1, uint32_t funct3, uint32_t rd, uint32_t opcode) {
  put(encode(top12, rs1, funct3, rd, opcode));
}

static void put_constant(uint32_t rd, uint32_t value) {
  put(set_upper(rd, value));
  put(add_lower(rd, value));
}

/* Gives the branch or the jal at `from` its target. */
static void aim(uint32_t from, uint32_t to) {
  uint32_t b = 4 * (to - from);
  if ((words[from] & 0x7F) == BRANCH)
    words[from] |=
        (b >> 12 & 1) << 31 | (b >> 5 & 63) << 25 | (b >> 1 & 15) << 8 | (b >> 11 & 1) << 7;
  if ((words[from] & 0x7F) == JAL)
    words[from] |=
        (b >> 20 & 1) << 31 | (b >> 1 & 0x3FF) << 21 | (b >> 11 & 1) << 20 | (b & 0xFF000);
}

static void put_arithmetic(void) {
  uint32_t funct3 = draw(8), other = (funct3 == 0 || funct3 == 5) && draw(2) ? 0x400 : 0;
  uint32_t number = funct3 % 4 == 1 ? draw(32) | other : draw(4) ? some_value() : 255;
  if (draw(2)) put_op(number, some_source(), funct3, some_result(), OP_IMM);
  else put_op((draw(3) ? other : 0x20) | some_source(), some_source(), funct3, some_result(), OP);
}

static void put_access(uint32_t base, uint32_t shift, uint32_t offset, uint32_t rd) {
  if (draw(2)) put_op(offset, base, shift | (shift < 2 && draw(2) ? 4 : 0), rd, LOAD);
  else put_op((offset & ~31U) | some_source(), base, shift, offset & 31, STORE);
}

static void put_accesses(void) {
  uint32_t base = draw(4) ? POINTERS + draw(POINTER_COUNT) : RV32_SP;
  for (uint32_t left = 1 + draw(4); left > 0; left--) {
    uint32_t shift = draw(3), offset = dares() ? draw(160) - 80 : (draw(16) - 8) << shift;
    put_access(base, shift, offset, some_result());
    if (draw(3) == 0) put_arithmetic();
  }
}

/* Indexes an array as compilers do, with or without a check of its length, and at times wrongly. */
static void put_indexing(void) {
  uint32_t index = some_result(), sum = some_result(), shift = draw(3);
  uint32_t base = POINTERS + draw(POINTER_COUNT);
  put_op(dares() ? 63 : 15, some_source(), 7, index, OP_IMM);
  uint32_t bound = count;
  if (draw(3)) put_op(dares() ? some_source() : LENGTH, index, BGEU, 0, BRANCH);
  bool shifts = shift > 0 || draw(2), is_swapped = draw(4) == 0;
  if (shifts) put_op(dares() ? draw(5) : shift, index, 1, sum, OP_IMM);
  uint32_t skipped = shifts ? sum : index;
  put_op(is_swapped ? skipped : base, is_swapped ? base : skipped, 0, sum, OP);
  put_access(sum, shift, draw(4) ? 0 : 4, draw(2) ? sum : some_result());
  aim(bound, count);
}

static uint32_t some_routine(void) {
  const sim_primitive *row;
  do row = &sim_catalogue[draw(sim_catalogue_size)];
  while (row->api != SIM_FOR_COMPILERS || !row->is_pure || (!row->on_floats && draw(4)));
  return row->number;
}

static void put_call(void) {
  if (draw(2)) put_constant(RV32_A0 + draw(2), some_value());
  put_op(dares() ? 2047 : some_routine(), 0, 0, RV32_T0, OP_IMM);
  if (draw(8) == 0) { /* the routine is then not known until the program runs */
    put_op(some_source(), some_source(), BLTU, 8, BRANCH);
    put_op(some_routine(), 0, 0, RV32_T0, OP_IMM);
  }
  put(ECALL);
}

static void put_function_call(void) {
  uint32_t target = functions[draw(function_count)];
  if (draw(2)) {
    put(RV32_RA << 7 | JAL);
    aim(count - 1, target);
  } else {
    put_constant(6, RV32_CODE_BASE + 4 * target + (dares() ? draw(9) : 0));
    put_op(0, 6, 0, RV32_RA, JALR);
  }
}

static void put_statements(uint32_t depth, bool may_call);

// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST deep
static void put_control(uint32_t depth, bool may_call) {
  static const uint32_t branches[] = {0, BNE, 4, 5, BLTU, BGEU};
  bool loops = draw(2) && (may_call || depth == DEEPEST - 1);
  uint32_t counter = COUNTERS + depth + !may_call;
  if (loops) put_op(1 + draw(12), 0, 0, counter, OP_IMM);
  uint32_t start = count;
  if (!loops && draw(6) == 0) put(JAL);
  else if (!loops) put_op(some_source(), some_source(), branches[draw(6)], 0, BRANCH);
  put_statements(depth + 1, may_call);
  if (loops) {
    put_op(0xFFF, counter, 0, counter, OP_IMM);
    put_op(0, counter, BNE, 0, BRANCH);
    aim(count - 1, dares() ? draw(count) : start);
  } else {
    aim(start, dares() ? count + draw(30) - 15 : count);
  }
}

// NOLINTNEXTLINE(misc-no-recursion): likewise
static void put_statements(uint32_t depth, bool may_call) {
  for (uint32_t left = 1 + draw(depth ? 6 : 12); left > 0; left--) {
    uint32_t kind = draw(20), pointer = POINTERS + draw(POINTER_COUNT);
    if (dares() && draw(8) == 0) put(draw(2) ? draw(0) : 0x0F);
    else if (kind < 3) put_accesses();
    else if (kind < 6) put_indexing();
    else if (kind < 8) put_call();
    else if (kind < 9) put_constant(some_result(), some_value());
    else if (kind < 10 && draw(2)) put_op(POINTERS + draw(5), 0, 0, pointer, OP);
    else if (kind < 10 && dares()) put_op(draw(2) ? 4 : draw(0), pointer, 0, pointer, OP_IMM);
    else if (kind < 11 && may_call && function_count) put_function_call();
    else if (kind < 15 && depth < DEEPEST) put_control(depth, may_call);
    else put_arithmetic();
  }
}

static void put_function(void) {
  uint32_t frame = 16 * draw(8);
  functions[function_count++] = count;
  put_op(0 - frame, RV32_SP, 0, RV32_SP, OP_IMM);
  if (dares()) put_op(draw(2) << 10 | some_source(), RV32_SP, 0, RV32_SP, OP);
  put_statements(1, false);
  for (uint32_t left = draw(50) ? 0 : 1100; left > 0; left--) put_arithmetic();
  put_op(frame, RV32_SP, 0, RV32_SP, OP_IMM);
  put(RETURN);
}

static sim_code *finish_program(uint32_t entry) {
  put_constant(RV32_RA, RV32_EXIT_ADDRESS);
  words[count++] = dares() ? OP_IMM : RETURN;
  const char *file = "random";
  static rv32_line lines[MOST_WORDS];
  for (uint32_t i = 0; i < count; i++) lines[i] = (rv32_line){i, 0, i + 1};
  rv32_source source = {words,          count,
                        entry,          .zeroed_bytes = DATA_BYTES,
                        .lines = lines, .line_count = count,
                        .files = &file, .file_count = 1};
  sim_code *code;
  CHECK_OK(rv32_image_create(&source, &code, &(sim_error){0}));
  return code;
}

static sim_code *make_program(void) {
  static const uint32_t shares[] = {0, 0, 3, 10, 30, 100};
  recklessness = shares[draw(SIM_COUNT(shares))];
  count = function_count = 0;
  for (uint32_t left = draw(SIM_COUNT(functions)); left > 0; left--) put_function();
  uint32_t entry = count;
  put_statements(0, true);
  return finish_program(entry);
}
