// SFPI's operators. A number becomes a vector only inside its operator, as late as it can.
#pragma once

#include <tanto/sfpi/vectors.h>

namespace sfpi {
template <typename T, typename... Among> constexpr bool _is_any = (std::is_same_v<T, Among> || ...);
template <typename T> constexpr bool _is_number = std::is_floating_point_v<T> || _is_integer<T>;
template <typename T> constexpr bool _is_scalar = _is_number<T> || std::is_base_of_v<s2vFloat16, T>;
template <typename T> constexpr bool _has_floats = _is_any<T, vFloat, __vDReg, __vConstFloat>;
template <typename T>
constexpr bool _has_integers = _is_any<T, vInt, vUInt, __vIntBase, __vConstIntBase>;

template <typename A, typename B>
using _for_floats =
    _if<(_has_floats<A> && std::is_convertible_v<B, vFloat>) || (_is_scalar<A> && _has_floats<B>)>;

template <typename A, _if<_has_floats<A>> = 0> ALWI vFloat operator-(A x) {
  return _sim::of_one(_sim::SFPMOV, SFPMOV_MOD1_COMPSIGN, vFloat(x).get());
}

template <typename A, typename B> ALWI vFloat _combine(_sim::Op op, A a, B b) {
  if constexpr (_is_scalar<A>) {
    return _combine(op, b, a);
  } else {
    vFloat left = a, right = b;
    return _sim::node(op, 0, left.get(), right.get());
  }
}

template <typename A, typename B, _for_floats<A, B> = 0> ALWI vFloat operator+(A a, B b) {
  return _combine(_sim::SFPADD, a, b);
}
template <typename A, typename B, _for_floats<A, B> = 0> ALWI vFloat operator*(A a, B b) {
  return _combine(_sim::SFPMUL, a, b);
}
template <typename A, typename B, _for_floats<A, B> = 0> ALWI vFloat operator-(A a, B b) {
  if constexpr (std::is_same_v<A, vFloat> && _is_number<B>) return a + -float(b);
  else if constexpr (std::is_same_v<A, vFloat> && _is_scalar<B>) return a + b.negate();
  else return vFloat(a) + -vFloat(b);
}

// Against a literal 0 the bits themselves are tested, so -0 is less.
template <typename B> ALWI __vCond _compare_floats(vFloat a, B b, uint32_t signs) {
  if constexpr (_is_number<B>) {
    float x = b;
    if (TANTO_IS_LITERAL(x) && __builtin_bit_cast(uint32_t, x) == 0) return {a.get(), signs};
  } else if constexpr (_is_scalar<B>) {
    uint32_t bits = b.get();
    if (TANTO_IS_LITERAL(bits) && bits == 0) return {a.get(), signs};
  }
  return {_sim::node(_sim::SFPMAD, 0, {_sim::L_MINUS_ONE}, a.get(), 0, vFloat(b).get()), signs};
}

// A result has the type of the first operand that is a vInt or a vUInt.
template <typename A, typename B>
using _integers_of = std::conditional_t<_is_any<A, vInt, vUInt>, A,
                                        std::conditional_t<_is_any<B, vInt, vUInt>, B, vInt>>;
template <typename A, typename B>
using _for_integers = _if<(_has_integers<A> && (_is_number<B> || std::is_convertible_v<B, vInt>)) ||
                              (_is_number<A> && _has_integers<B>),
                          _integers_of<A, B>>;

template <typename V, typename T> ALWI __rvtt_vec_t _integers(T x) {
  if constexpr (_is_number<T>) return _sim::constant(int64_t(x));
  else return V(x).get();
}

template <typename A, typename B>
ALWI _integers_of<A, B> _combine_integers(_sim::Op op, uint32_t mod, A a, B b) {
  __rvtt_vec_t left = _integers<_integers_of<A, B>>(a);
  return _sim::node(op, mod, _integers<_integers_of<A, B>>(b), left);
}

template <typename A, typename B> ALWI _for_integers<A, B> operator+(A a, B b) {
  if constexpr (_is_number<A>) return b + a;
  else if constexpr (_is_number<B>) return __vIntBase(a).add(int64_t(b));
  else return _combine_integers(_sim::SFPIADD, 0, a, b);
}

// What SFPI 7.22 gets wrong is refused, since a card would give another result.
template <typename A, typename B> ALWI _for_integers<A, B> operator-(A a, B b) {
  static_assert(!std::is_same_v<A, vUInt> || !std::is_same_v<B, __vConstIntBase>,
                "Tenstorrent's SFPI adds here: write x - vUInt(constant)");
  if constexpr (_is_number<B>) return __vIntBase(a).add(-int64_t(b));
  else return _combine_integers(_sim::SFPIADD, SFPIADD_MOD1_ARG_2SCOMP_LREG_DST, a, b);
}

#define TANTO_ASSIGNING(symbol)                                       \
  template <typename A, typename B, _if<_is_any<A, vInt, vUInt>> = 0> \
  ALWI auto operator symbol##=(A &a, B b)->decltype(a symbol b) {     \
    return a = a symbol b;                                            \
  }
#define TANTO_BITWISE(symbol, OP)                                                        \
  template <typename A, typename B> ALWI _for_integers<A, B> operator symbol(A a, B b) { \
    return _combine_integers(_sim::OP, 0, a, b);                                         \
  }                                                                                      \
  TANTO_ASSIGNING(symbol)
TANTO_BITWISE(&, SFPAND)
TANTO_BITWISE(|, SFPOR)
TANTO_BITWISE(^, SFPXOR)

template <typename A, typename B, _if<_is_any<A, vInt, vUInt>> = 0> ALWI A operator+=(A &a, B b) {
  static_assert(!std::is_same_v<A, vInt> || !std::is_same_v<B, __vConstIntBase>,
                "Tenstorrent's SFPI subtracts here: write x += vInt(constant)");
  return a = a + b;
}
template <typename A, typename B, _if<_is_any<A, vInt, vUInt>> = 0> ALWI A operator-=(A &a, B b) {
  return a = vInt(a) - b;
}

template <typename A, _if<_is_any<A, vInt, vUInt>> = 0> ALWI A operator~(A x) {
  return _sim::of_one(_sim::SFPNOT, 0, x.get());
}
template <typename A, _if<std::is_same_v<A, vInt>, bool> = 0> ALWI A operator+(A x) { return x; }
template <typename A, _if<std::is_same_v<A, vInt>, bool> = 0> ALWI A operator-(A x) {
  return 0 - x;
}

// A negative count shifts right, and brings in zeroes.
template <typename A, typename B, _if<_is_any<A, vInt, vUInt>> = 0>
ALWI A operator<<(A a, B count) {
  if constexpr (_is_integer<B>) return _sim::node(_sim::SFPSHFT, 1, a.get(), _sim::zeroes, count);
  else return _sim::node(_sim::SFPSHFT, 0, a.get(), vInt(count).get());
}
template <typename A, typename B, _if<_is_any<A, vInt, vUInt>> = 0>
ALWI A operator>>(A a, B count) {
  static_assert(std::is_same_v<A, vUInt>,
                "Wormhole's SFPU cannot shift a vInt right: make it a vUInt");
  return a << -std::conditional_t<_is_integer<B>, int, vInt>(count);
}
TANTO_ASSIGNING(<<)
TANTO_ASSIGNING(>>)
#undef TANTO_BITWISE
#undef TANTO_ASSIGNING

// Integers are compared by their difference, which wraps round, and so are unsigned ones.
template <typename A, typename B> ALWI __vCond _compare(A a, B b, uint32_t signs) {
  if constexpr (_is_scalar<A>) {
    return _compare(b, a, (signs & _sim::ZERO) | (signs & _sim::NEGATIVE) << 2 | signs >> 2);
  } else if constexpr (_has_floats<A>) {
    return _compare_floats(a, b, signs);
  } else {
    if constexpr (_is_integer<B>)
      if (b == 0) return {vInt(a).get(), signs};
    return {(vInt(a) - b).get(), signs};
  }
}

#define TANTO_COMPARISON(symbol, signs, is_order)                                   \
  template <typename A, typename B, _for_floats<A, B> = 0>                          \
  ALWI __vCond operator symbol(A a, B b) {                                          \
    return _compare(a, b, signs);                                                   \
  }                                                                                 \
  template <typename A, typename B, _for_integers<A, B> * = nullptr>                \
  ALWI __vCond operator symbol(A a, B b) {                                          \
    static_assert(!is_order || !std::is_same_v<A, __vConstIntBase>,                 \
                  "Tenstorrent's SFPI swaps the sides here: write vInt(constant)"); \
    return _compare(a, b, signs);                                                   \
  }
TANTO_COMPARISON(==, _sim::ZERO, false)
TANTO_COMPARISON(!=, _sim::NEGATIVE | _sim::POSITIVE, false)
TANTO_COMPARISON(<, _sim::NEGATIVE, true)
TANTO_COMPARISON(<=, _sim::NEGATIVE | _sim::ZERO, true)
TANTO_COMPARISON(>, _sim::POSITIVE, true)
TANTO_COMPARISON(>=, _sim::ZERO | _sim::POSITIVE, true)
#undef TANTO_COMPARISON
} // namespace sfpi
