// A vector is the handle of the operation that made it. The simulator runs the operations later:
// see sim/compute/trace.h, and sim/engine/machine/instruction.h for what each does.
#pragma once

#include <tanto/sfpi/instructions.h>

#define sfpi_inline ALWI

namespace sfpi {
struct __rvtt_vec_t {
  uint32_t handle;
};
} // namespace sfpi

// An unoptimised build cannot tell which floats are constants, and most of them are.
#ifdef TANTO_UNOPTIMISED
#define TANTO_IS_LITERAL(x) true
#else
#define TANTO_IS_LITERAL __builtin_constant_p
#endif

namespace _sim {
using Vector = sfpi::__rvtt_vec_t;
constexpr Vector zeroes{L_ZERO};

ALWI Vector node(Op op, uint32_t mod, Vector b, Vector c, uint32_t imm = 0, Vector a = zeroes) {
  return {sfpu_node(op | mod << 8, a.handle, b.handle, c.handle, imm)};
}
ALWI Vector of_one(Op op, uint32_t mod, Vector c, uint32_t imm = 0) {
  return node(op, mod, zeroes, c, imm);
}
ALWI Vector of_none(Op op, uint32_t mod = 0, uint32_t imm = 0) {
  return of_one(op, mod, zeroes, imm);
}

ALWI Vector constant(uint32_t bits, uint32_t kind = ANY_BITS) {
  return of_none(CONSTANT, kind, bits);
}
ALWI Vector float_constant(float x) {
  return constant(__builtin_bit_cast(uint32_t, x),
                  TANTO_IS_LITERAL(x) ? LITERAL_FLOAT : VARIABLE_FLOAT);
}

ALWI Vector read(uint32_t reg) { return of_none(READ, 0, reg); }
ALWI void write(uint32_t reg, Vector x) { of_one(WRITE, 0, x, reg); }

// How the address steps is an ADDR_MOD.
ALWI Vector load(uint32_t format, uint32_t step, uint32_t row) {
  return of_none(SFPLOAD, format % 16 | step % 4 << 4, row);
}
ALWI void store(Vector x, uint32_t format, uint32_t step, uint32_t row) {
  node(SFPSTORE, format % 16 | step % 4 << 4, x, zeroes, row);
}
} // namespace _sim

#define __builtin_rvtt_sfpload(...) _sim::load(__VA_ARGS__)
#define __builtin_rvtt_sfpstore(...) _sim::store(__VA_ARGS__)
