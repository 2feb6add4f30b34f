#include "sim/engine/ieee/integer.h"

#include <string.h>

static inline bool less(uint32_t a, uint32_t b, bool is_signed) {
  uint32_t flip = is_signed ? 0x80000000U : 0;
  return (a ^ flip) < (b ^ flip);
}

/* `result` is a formula of x and y. Writing to a copy rules out aliasing, so the loop
   vectorises. */
#define ON_WORDS(name, result)                                                                  \
  static void sfpu_##name(sim_tile *to, const sim_tile *a, const sim_tile *b, bool is_signed) { \
    sim_tile copy;                                                                              \
    for (size_t i = 0; i < SIM_TILE_SIZE; i++) {                                                \
      uint32_t x = a->words[i], y = b->words[i];                                                \
      (void)y, (void)is_signed;                                                                 \
      copy.words[i] = (result);                                                                 \
    }                                                                                           \
    *to = copy;                                                                                 \
  }

/* clang-format off */
ON_WORDS(abs, less(x, 0, is_signed) ? -x : x)
ON_WORDS(negative, -x)
ON_WORDS(square, x * x)
ON_WORDS(sign, less(x, 0, is_signed) ? UINT32_MAX : x != 0)
ON_WORDS(relu, less(x, 0, is_signed) ? 0 : x)
ON_WORDS(logical_not, x == 0)
ON_WORDS(eqz, x == 0)
ON_WORDS(nez, x != 0)
ON_WORDS(signbit, less(x, 0, is_signed))
ON_WORDS(ltz, less(x, 0, is_signed))
ON_WORDS(gez, !less(x, 0, is_signed))
ON_WORDS(gtz, less(0, x, is_signed))
ON_WORDS(lez, !less(0, x, is_signed))
ON_WORDS(add_dst, x + y)
ON_WORDS(sub_dst, x - y)
ON_WORDS(rsub_dst, y - x)
ON_WORDS(mul_dst, x * y)
ON_WORDS(max_dst, less(x, y, is_signed) ? y : x)
ON_WORDS(min_dst, less(x, y, is_signed) ? x : y)
ON_WORDS(mask, y == 0 ? 0 : x)
ON_WORDS(bitwise_and, x & y)
ON_WORDS(bitwise_or, x | y)
ON_WORDS(bitwise_xor, x ^ y)
ON_WORDS(left_shift, y < 32 ? x << y : 0)
ON_WORDS(right_shift, y < 32 ? (uint32_t)((int32_t)x >> y) : 0)
ON_WORDS(logical_shift, y < 32 ? x >> y : 0)
ON_WORDS(lt, less(x, y, true))
ON_WORDS(le, !less(y, x, true))
ON_WORDS(gt, less(y, x, true))
ON_WORDS(ge, !less(x, y, true))
/* clang-format on */

#define ON_FLOATS(name) NULL,
#define ON_BOTH(name) sfpu_##name,
#define ON_INTEGERS(name) sfpu_##name,
#define ENTRY(name, shape, takes, ...) ON_##takes(name)
sim_integer_fn *const sim_integer_sfpu[] = {SIM_SFPU_ELEMENTWISE(ENTRY)};

void sim_integer_eltwise(sim_target to, sim_fpu_op op, const sim_tile *a, const sim_tile *b) {
  static sim_integer_fn *const twins[] = {sfpu_add_dst, sfpu_sub_dst, sfpu_mul_dst};
  sim_tile term;
  twins[op](to.empty ? to.tile : &term, a, b, false);
  if (!to.empty) sfpu_add_dst(to.tile, to.tile, &term, false);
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
