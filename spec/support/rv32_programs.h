/* Random RV32IM programs. */
#pragma once

#include "sim/rv32/notes.h"
#include "spec/support/fuzz.h"

enum { MOST_WORDS = 1400, DATA_BYTES = 1022, RETURN = 0x8067, ECALL = 0x73 };
enum { LOAD = 0x03, OP_IMM = 0x13, STORE = 0x23, OP = 0x33, LUI = 0x37, BRANCH = 0x63 };
enum { JALR = 0x67, JAL = 0x6F, BNE = 1, BLTU = 6, BGEU = 7 };
/* Most instructions leave alone those from POINTERS on, so that a program goes far. */
enum { POINTERS = 22, POINTER_COUNT = 5, LENGTH = 27, COUNTERS = 28, DEEPEST = 3 };

static uint32_t words[MOST_WORDS], count, recklessness;
static uint32_t functions[4], function_count;
static const sim_arch *arch;

static bool dares(void) { return draw(1000) < recklessness; }

/* Where each window starts or ends. */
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
                                   0xCF000000, 0x4F800000, 0xBF000000, 0x00000001, 0xFF800000};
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
  put(top12 << 20 | rs1 << 15 | funct3 << 12 | rd << 7 | opcode);
}

static void put_constant(uint32_t rd, uint32_t value) {
  put(((value + 0x800) & ~0xFFFU) | rd << 7 | LUI);
  put_op(value, rd, 0, rd, OP_IMM);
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

/* As compilers index an array, with or without a look at its length, and with slips. */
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
  if (draw(8) == 0) { /* it may be another */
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

/* With every kind of instruction. */
static sim_code *make_program(void) {
  static const uint32_t shares[] = {0, 0, 3, 10, 30, 100};
  recklessness = shares[draw(SIM_COUNT(shares))];
  count = function_count = 0;
  for (uint32_t left = draw(SIM_COUNT(functions)); left > 0; left--) put_function();
  uint32_t entry = count;
  put_statements(0, true);
  return finish_program(entry);
}

/* The rest makes tight loops over arrays, in few registers, so that their steps often meet. */
enum { INDICES = RV32_A0 + 1, LENGTHS = LENGTH - 1 };

static uint32_t some_base(void) { return draw(8) ? POINTERS + draw(2) : RV32_A0; }
static uint32_t some_index(void) { return INDICES + draw(2); }

static void put_loose_step(void) {
  static const int32_t steps[] = {4, 4, -4, 8, 1, 2, -1, 64, -256};
  uint32_t base = some_base(), index = some_index(), step = (uint32_t)steps[draw(SIM_COUNT(steps))];
  switch (draw(8)) {
  case 0: put_op(step, some_base(), 0, base, OP_IMM); break;
  case 1: put_op(step, index, 0, draw(4) ? index : LENGTHS + draw(2), OP_IMM); break;
  case 2: put_op(step, LENGTHS, 0, LENGTHS, OP_IMM); break;
  case 3: put_op(some_index(), index, 0, index, OP); break;
  case 4:
    put_op(sim_find_primitive(SIM_FOR_COMPILERS, 0, "__muldi3")->number, 0, 0, RV32_T0, OP_IMM);
    put(ECALL);
    break;
  default: put_op(step, base, 0, base, OP_IMM);
  }
}

static void put_bound(uint32_t index) {
  uint32_t limit = LENGTHS + draw(2), at = count;
  switch (draw(8)) {
  case 0: put_op(draw(8), some_base(), draw(4) ? 4 : 5, index, LOAD); return;
  case 1: put_op((2U << draw(5)) - 1 - (draw(2) ? 0 : 3), index, 7, index, OP_IMM); return;
  case 2: put_op(26 + draw(6), 14, 5, index, OP_IMM); return;
  case 3: put_op(1 + draw(8), 0, 0, limit = 7, OP_IMM), at++; break;
  default: break;
  }
  bool skips = draw(3) == 0;
  put_op(limit, index, skips == (draw(10) > 0) ? BLTU : BGEU, 0, BRANCH);
  if (skips) put(0);
  if (skips) aim(at, count);
}

static void put_element(void) {
  uint32_t first = count, index = some_index(), shift = draw(3), address = some_base();
  if (draw(3)) {
    for (uint32_t bounds = 1 + (draw(3) == 0); bounds > 0; bounds--) {
      put_bound(index);
      if (draw(6) == 0) put_loose_step();
      if (draw(8) == 0) put_op(1 + draw(8), index, 0, index, OP_IMM);
      if (draw(12) == 0) put_op(1, index, 1, index, OP_IMM);
    }
    put_op(draw(8) ? shift : draw(3), index, 1, 13, OP_IMM);
    put_op(address, 13, 0, 13, OP);
    if (draw(10) == 0) put_op(some_index(), 13, 0, 13, OP);
    address = 13;
  }
  for (uint32_t left = 1 + draw(3); left > 0; left--) {
    if (draw(6) == 0) put_loose_step();
    if (draw(4) == 0) shift = draw(3);
    put_access(address, shift, draw(2) ? 0 : (draw(6) - 2) << (draw(8) ? shift : 0),
               left == 1 && address == 13 ? 13 : 15);
  }
  for (uint32_t at = first; at < count; at++) /* the bounds that have no target yet */
    if ((words[at] & 0xFE000FFF) == BRANCH) aim(at, count);
}

// NOLINTNEXTLINE(misc-no-recursion): two deep
static void put_array_loop(uint32_t depth) {
  if (depth > 0) put_op(1 + draw(3), 0, 0, COUNTERS + depth, OP_IMM);
  uint32_t start = count;
  for (uint32_t left = 1 + draw(3); left > 0; left--) {
    if (depth == 0 && draw(6) == 0) put_array_loop(1);
    else put_element();
    if (draw(2)) put_loose_step();
  }
  put_op(0xFFF, COUNTERS + depth, 0, COUNTERS + depth, OP_IMM);
  put_op(0, COUNTERS + depth, BNE, 0, BRANCH);
  aim(count - 1, start);
}

/* It goes round as often as the first counter says. */
static sim_code *make_array_program(void) {
  count = recklessness = 0;
  put_array_loop(0);
  return finish_program(0);
}
