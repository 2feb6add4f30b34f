// SFPI's functions. Unless told otherwise, its conversions round stochastically.
#pragma once

#include <tanto/sfpi/operators.h>

namespace _sim {
template <typename... Vectors> ALWI void fill_spare(Vectors... vectors) {
  uint32_t reg = L_SPARE;
  (write(reg++, vectors.get()), ...);
}

template <typename... Vectors> ALWI Vector look_up(Op op, uint32_t mod, Vectors... registers) {
  fill_spare(registers...);
  return of_none(op, mod);
}

ALWI Vector round(uint32_t kind, int is_stochastic, Vector x, Vector shift = zeroes,
                  uint32_t imm = 0) {
  return node(SFP_STOCH_RND, kind | (is_stochastic ? 16 : 0), shift, x, imm);
}

ALWI void assign(sfpi::__vBase &variable, Vector value) {
  variable.get() = node(ASSIGN, 0, variable.get(), value);
}
} // namespace _sim

namespace sfpi {
template <typename V, _if<_is_vector<V>> = 0> ALWI V reinterpret(const __vBase &x) {
  return x.get();
}

ALWI vInt exexp(vFloat x) { return _sim::of_one(_sim::SFPEXEXP, SFPEXEXP_MOD1_DEBIAS, x.get()); }
ALWI vInt exexp_nodebias(vFloat x) {
  return _sim::of_one(_sim::SFPEXEXP, SFPEXEXP_MOD1_NODEBIAS, x.get());
}
ALWI vInt exman8(vFloat x) { return _sim::of_one(_sim::SFPEXMAN, SFPEXMAN_MOD1_PAD8, x.get()); }
ALWI vInt exman9(vFloat x) { return _sim::of_one(_sim::SFPEXMAN, SFPEXMAN_MOD1_PAD9, x.get()); }

ALWI vFloat setexp(vFloat x, uint32_t exponent) {
  return _sim::of_one(_sim::SFPSETEXP, 1, x.get(), exponent);
}
ALWI vFloat setexp(vFloat x, __vIntBase exponent) {
  return _sim::node(_sim::SFPSETEXP, 0, exponent.get(), x.get());
}
ALWI vFloat addexp(vFloat x, int32_t amount) {
  return _sim::of_one(_sim::SFPDIVP2, SFPSDIVP2_MOD1_ADD, x.get(), amount);
}

ALWI vFloat setman(vFloat x, __vIntBase mantissa) {
  return _sim::node(_sim::SFPSETMAN, 0, mantissa.get(), x.get());
}
// A number that fits into the instruction sets the top 12 bits.
ALWI vFloat setman(vFloat x, uint32_t mantissa) {
  if (mantissa < 4096) return _sim::of_one(_sim::SFPSETMAN, 1, x.get(), mantissa);
  return setman(x, vUInt(mantissa));
}

template <typename V, _if<_is_vector<V>> = 0> ALWI V setsgn(V x, int32_t sign) {
  return _sim::of_one(_sim::SFPSETSGN, 1, x.get(), sign);
}
template <typename V, typename S, _if<_is_vector<V> && !_is_number<S>> = 0>
ALWI V setsgn(V x, S sign) {
  return _sim::node(_sim::SFPSETSGN, 0, std::conditional_t<_is_vector<S>, S, vInt>(sign).get(),
                    x.get());
}

template <typename V, _if<_is_vector<V>> = 0> ALWI vInt lz(V x) {
  return _sim::of_one(_sim::SFPLZ, 0, x.get());
}
template <typename V, _if<_is_vector<V>> = 0> ALWI vInt lz_nosgn(V x) {
  return _sim::of_one(_sim::SFPLZ, SFPLZ_MOD1_NOSGN_MASK, x.get());
}

ALWI vFloat abs(vFloat x) { return _sim::of_one(_sim::SFPABS, SFPABS_MOD1_FLOAT, x.get()); }
ALWI vInt abs(vInt x) { return _sim::of_one(_sim::SFPABS, SFPABS_MOD1_INT, x.get()); }

ALWI vUInt shft(vUInt x, vInt count) { return x << count; }
ALWI vUInt shft(vUInt x, int count) { return x << count; }

// These integers are a sign and a magnitude.
ALWI vFloat int32_to_float(vInt x, int is_stochastic = 1) {
  return _sim::of_one(_sim::SFPCAST, !!is_stochastic, x.get());
}

#define TANTO_FROM_FLOAT(name, KIND)                                             \
  ALWI vUInt float_to_##name(vFloat x, int is_stochastic = 1) {                  \
    return _sim::round(SFPSTOCHRND_MOD1_FP32_TO_##KIND, is_stochastic, x.get()); \
  }
#define TANTO_FROM_INTEGER(name, KIND)                                                          \
  ALWI vUInt int32_to_##name(vInt x, vUInt shift, int is_stochastic = 1) {                      \
    return _sim::round(SFPSTOCHRND_MOD1_INT32_TO_##KIND, is_stochastic, x.get(), shift.get());  \
  }                                                                                             \
  ALWI vUInt int32_to_##name(vInt x, unsigned shift, int is_stochastic = 1) {                   \
    return _sim::round(SFPSTOCHRND_MOD1_INT32_TO_##KIND | SFPSTOCHRND_MOD1_IMM8, is_stochastic, \
                       x.get(), _sim::zeroes, shift);                                           \
  }
// Those without `_sign` give their result the sign of x.
#define TANTO_TABLES(suffix, sign)                                                               \
  ALWI vFloat lut##suffix(vFloat x, vUInt l0, vUInt l1, vUInt l2) {                              \
    return _sim::look_up(_sim::SFPLUT, sign, l0, l1, l2, x);                                     \
  }                                                                                              \
  ALWI vFloat lut2##suffix(vFloat x, vUInt l0, vUInt l1, vUInt l2) {                             \
    return _sim::look_up(_sim::SFPLUTFP32, SFPLUTFP32_MOD0_FP16_3ENTRY_TABLE | sign, l0, l1, l2, \
                         x);                                                                     \
  }                                                                                              \
  ALWI vFloat lut2##suffix(vFloat x, vFloat a0, vFloat a1, vFloat a2, vFloat b0, vFloat b1,      \
                           vFloat b2) {                                                          \
    return _sim::look_up(_sim::SFPLUTFP32, sign, a0, a1, a2, x, b0, b1, b2);                     \
  }                                                                                              \
  ALWI vFloat lut2##suffix(vFloat x, vUInt a0, vUInt a1, vUInt a2, vUInt b0, vUInt b1, vUInt b2, \
                           int table = 1) {                                                      \
    return _sim::look_up(_sim::SFPLUTFP32, (table == 1 ? 2 : 3) | sign, a0, a1, a2, x, b0, b1,   \
                         b2);                                                                    \
  }
// clang-format off
TANTO_FROM_FLOAT(fp16a, FP16A) TANTO_FROM_FLOAT(fp16b, FP16B)
TANTO_FROM_FLOAT(uint8, UINT8) TANTO_FROM_FLOAT(int8, INT8)
TANTO_FROM_FLOAT(uint16, UINT16) TANTO_FROM_FLOAT(int16, INT16)
TANTO_FROM_INTEGER(uint8, UINT8) TANTO_FROM_INTEGER(int8, INT8)
TANTO_TABLES(, SFPLUT_MOD0_SGN_RETAIN) TANTO_TABLES(_sign, SFPLUT_MOD0_SGN_UPDATE)
#undef TANTO_FROM_FLOAT
#undef TANTO_FROM_INTEGER
#undef TANTO_TABLES

ALWI __rvtt_vec_t subvec_shflror1(const __vBase &x) {
  return _sim::of_one(_sim::SFPSHFT2, SFPSHFT2_MOD1_SUBVEC_SHFLROR1, x.get());
}
// clang-format on

ALWI __rvtt_vec_t subvec_shflshr1(const __vBase &x) {
  return _sim::of_one(_sim::SFPSHFT2, SFPSHFT2_MOD1_SUBVEC_SHFLSHR1, x.get());
}

ALWI void subvec_transp(__vBase &a, __vBase &b, __vBase &c, __vBase &d) {
  _sim::fill_spare(a, b, c, d);
  _sim::of_none(_sim::SFPTRANSP);
  _sim::assign(a, _sim::read(_sim::L_SPARE));
  _sim::assign(b, _sim::read(_sim::L_SPARE + 1));
  _sim::assign(c, _sim::read(_sim::L_SPARE + 2));
  _sim::assign(d, _sim::read(_sim::L_SPARE + 3));
}

ALWI void vec_swap(__vBase &a, __vBase &b) {
  __rvtt_vec_t first = a.get();
  _sim::assign(a, b.get());
  _sim::assign(b, first);
}

// The lesser goes to a.
ALWI void vec_min_max(__vBase &a, __vBase &b) {
  __rvtt_vec_t first = a.get();
  _sim::assign(a, _sim::node(_sim::LEAST, 0, first, b.get()));
  _sim::assign(b, _sim::node(_sim::MOST, 0, first, b.get()));
}
} // namespace sfpi
