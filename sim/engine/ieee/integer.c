#include "sim/engine/ieee/integer.h"

#include <string.h>

static inline bool less(uint32_t a, uint32_t b, bool is_signed) {
  uint32_t flip = is_signed ? 0x80000000U : 0;
  return (a ^ flip) < (b ^ flip);
}

/* Sets each word of `result` to a formula of x and y. */
#define MAP(formula)                           \
  for (size_t i = 0; i < SIM_TILE_SIZE; i++) { \
    uint32_t x = a->words[i], y = b->words[i]; \
    (void)y;                                   \
    result.words[i] = (formula);               \
  }                                            \
  break

bool sim_integer_sfpu(sim_tile *to, sim_sfpu_op op, const sim_tile *a, const sim_tile *b,
                      bool is_signed) {
  sim_tile result; /* apart from the operands, so that the loops are vectorised */
  switch (op) {
  case SIM_SFPU_abs: MAP(less(x, 0, is_signed) ? -x : x);
  case SIM_SFPU_negative: MAP(-x);
  case SIM_SFPU_square: MAP(x * x);
  case SIM_SFPU_sign: MAP(less(x, 0, is_signed) ? UINT32_MAX : x != 0);
  case SIM_SFPU_relu: MAP(less(x, 0, is_signed) ? 0 : x);
  case SIM_SFPU_logical_not:
  case SIM_SFPU_eqz: MAP(x == 0);
  case SIM_SFPU_nez: MAP(x != 0);
  case SIM_SFPU_signbit:
  case SIM_SFPU_ltz: MAP(less(x, 0, is_signed));
  case SIM_SFPU_gez: MAP(!less(x, 0, is_signed));
  case SIM_SFPU_gtz: MAP(less(0, x, is_signed));
  case SIM_SFPU_lez: MAP(!less(0, x, is_signed));
  case SIM_SFPU_add_dst: MAP(x + y);
  case SIM_SFPU_sub_dst: MAP(x - y);
  case SIM_SFPU_rsub_dst: MAP(y - x);
  case SIM_SFPU_mul_dst: MAP(x * y);
  case SIM_SFPU_max_dst: MAP(less(x, y, is_signed) ? y : x);
  case SIM_SFPU_min_dst: MAP(less(x, y, is_signed) ? x : y);
  case SIM_SFPU_mask: MAP(y == 0 ? 0 : x);
  case SIM_SFPU_bitwise_and: MAP(x & y);
  case SIM_SFPU_bitwise_or: MAP(x | y);
  case SIM_SFPU_bitwise_xor: MAP(x ^ y);
  case SIM_SFPU_left_shift: MAP(y < 32 ? x << y : 0);
  case SIM_SFPU_right_shift: MAP(y < 32 ? (uint32_t)((int32_t)x >> y) : 0);
  case SIM_SFPU_logical_shift: MAP(y < 32 ? x >> y : 0);
  case SIM_SFPU_lt: MAP(less(x, y, true));
  case SIM_SFPU_le: MAP(!less(y, x, true));
  case SIM_SFPU_gt: MAP(less(y, x, true));
  case SIM_SFPU_ge: MAP(!less(x, y, true));
  default: return false;
  }
  *to = result;
  return true;
}

void sim_integer_eltwise(sim_target to, sim_fpu_op op, const sim_tile *a, const sim_tile *b) {
  static const sim_sfpu_op twins[] = {SIM_SFPU_add_dst, SIM_SFPU_sub_dst, SIM_SFPU_mul_dst};
  sim_tile term;
  sim_integer_sfpu(to.empty ? to.tile : &term, twins[op], a, b, false);
  if (!to.empty) sim_integer_sfpu(to.tile, SIM_SFPU_add_dst, to.tile, &term, false);
}

static uint32_t fold(sim_fpu_op op, uint32_t a, uint32_t b, bool is_signed) {
  if (op == SIM_ADD) return a + b;
  return less(a, b, is_signed) ? b : a;
}

void sim_integer_reduce(sim_target to, sim_fpu_op op, sim_part part, const sim_tile *from,
                        uint32_t scale, bool is_signed) {
  uint32_t line[SIM_TILE_SIDE];
  for (uint32_t i = 0; i < SIM_TILE_SIDE; i++) {
    for (uint32_t j = 0; j < SIM_TILE_SIDE; j++) {
      uint32_t x =
          from->words[part == SIM_FIRST_COLUMN ? sim_tile_offset(i, j) : sim_tile_offset(j, i)];
      line[i] = j == 0 ? x : fold(op, line[i], x, is_signed);
    }
    if (part == SIM_FIRST_ELEMENT && i > 0) line[0] = fold(op, line[0], line[i], is_signed);
  }
  if (to.empty) memset(to.tile, 0, sizeof *to.tile);
  for (uint32_t i = 0; i < sim_part_size(part); i++) {
    uint32_t *held = &to.tile->words[sim_part_offset(part, i)];
    *held = to.empty ? line[i] * scale : fold(op, *held, line[i] * scale, is_signed);
  }
}
