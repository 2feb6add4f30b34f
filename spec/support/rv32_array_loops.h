/* Random RV32IM loops over arrays. They use few registers, so that the steps of their pointers and
   indices often interfere with the checks that the translator moves out of a loop. */
#pragma once

#include "spec/support/rv32_programs.h"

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

/* The outer loop runs as many times as the register COUNTERS says. */
static sim_code *make_array_program(void) {
  count = recklessness = 0;
  put_array_loop(0);
  return finish_program(0);
}
