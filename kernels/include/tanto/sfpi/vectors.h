// SFPI's types: vectors, DST, and the registers and constants that have names.
#pragma once

#include <tanto/sfpi/modes.h>
#include <tanto/sfpi/node.h>

namespace sfpi {
class vFloat;
class vInt;
class vUInt;
class __vCond;

template <bool condition, typename Result = int> using _if = std::enable_if_t<condition, Result>;
template <typename T> constexpr bool _is_integer = std::is_integral_v<T> || std::is_enum_v<T>;

// A 16-bit float. From an integer it takes the bits.
class s2vFloat16 {
public:
  enum Format { fp16b = SFPLOADI_MOD0_FLOATB, fp16a = SFPLOADI_MOD0_FLOATA };

  ALWI s2vFloat16(float x, Format format = fp16b)
      : bits(__builtin_bit_cast(uint32_t, x)), format(format) {
    bits = format == fp16a ? nearest_half(bits) : bits >> 16;
  }
  template <typename T, _if<_is_integer<T>> = 0>
  ALWI s2vFloat16(T bits, Format format = fp16b) : bits(bits), format(format) {}

  ALWI s2vFloat16 negate() const { return {bits ^ 0x8000, format}; }
  ALWI uint32_t get() const { return bits; }
  ALWI uint32_t get_format() const { return format; }
  // As SFPLOADI widens it, which knows no zero or infinity among the halves.
  ALWI __rvtt_vec_t load() const {
    if (format == fp16b) return _sim::constant(bits << 16, _sim::HALF_WORD);
    return _sim::constant((bits & 0x8000) << 16 | ((bits & 0x7FFF) + (112 << 10)) << 13);
  }

private:
  // Ties go away from 0.
  static ALWI uint32_t nearest_half(uint32_t x) {
    uint32_t sign = x >> 16 & 0x8000, size = x & INT32_MAX, exponent = (size + 0x1000) >> 23;
    if (exponent > 143) return sign | 0x7FFF;
    if (exponent > 112) return sign | (((size + 0x1000) >> 13) - (112 << 10));
    if (exponent <= 101) return sign;
    return sign | (((size - (exponent << 23) + (1 << 23)) >> (125 - exponent)) + 1) / 2;
  }

  uint32_t bits;
  Format format;
};

struct s2vFloat16a : s2vFloat16 {
  template <typename T, _if<std::is_floating_point_v<T> || _is_integer<T>> = 0>
  ALWI s2vFloat16a(T x) : s2vFloat16(x, fp16a) {}
};

struct s2vFloat16b : s2vFloat16 {
  template <typename T, _if<std::is_floating_point_v<T> || _is_integer<T>> = 0>
  ALWI s2vFloat16b(T x) : s2vFloat16(x, fp16b) {}
};

class __vBase {
public:
  ALWI __rvtt_vec_t get() const { return v; }
  ALWI __rvtt_vec_t &get() { return v; }

protected:
  __vBase() = default;
  ALWI __vBase(__rvtt_vec_t first) : v(first) {}
  // Only the enabled lanes change.
  ALWI __rvtt_vec_t assign(__rvtt_vec_t value) { return v = _sim::node(_sim::ASSIGN, 0, v, value); }

  __rvtt_vec_t v{_sim::L_UNSET};
};

template <typename T> constexpr bool _is_vector = std::is_base_of_v<__vBase, T>;

struct __vDReg {
  uint32_t row;

  ALWI int get() const { return row; }
  ALWI __rvtt_vec_t load(uint32_t format) const {
    return _sim::load(format, SFPLOAD_ADDR_MODE_NOINC, row);
  }

  template <typename V, _if<_is_vector<V>> = 0> ALWI V operator=(V x) const {
    uint32_t format = std::is_same_v<V, vFloat> ? SFPSTORE_MOD0_FMT_SRCB
                      : std::is_same_v<V, vInt> ? SFPSTORE_MOD0_FMT_SM32
                                                : SFPSTORE_MOD0_FMT_BOB32;
    _sim::store(x.get(), format, SFPSTORE_ADDR_MODE_NOINC, row);
    return x;
  }
  // What is no vector becomes one of floats, unless it is an integer.
  template <typename T, _if<!_is_vector<T>> = 0> ALWI auto operator=(T x) const {
    using Integers = std::conditional_t<std::is_signed_v<T>, vInt, vUInt>;
    return *this = std::conditional_t<_is_integer<T>, Integers, vFloat>(x);
  }
  ALWI void operator=(const __vDReg &other) const;
};

constexpr struct __DestReg {
  ALWI const __vDReg operator[](int vector) const { return {vector * SFP_DESTREG_STRIDE}; }
  ALWI void operator+=(int vectors) const {
    // The instruction's field has four bits.
    ASSERT(vectors >= 0 && vectors < 8);
    TT_INCRWC(0, vectors * SFP_DESTREG_STRIDE, 0, 0);
  }
  ALWI void operator++() const { *this += 1; }
  ALWI void operator++(int) const { *this += 1; }
} dst_reg;

enum class LRegs { LReg0, LReg1, LReg2, LReg3, LReg4, LReg5, LReg6, LReg7, LRegCount };

struct __vLReg {
  uint32_t reg;
  ALWI __rvtt_vec_t operator=(const __vBase &x) const { return _sim::write(reg, x.get()), x.get(); }
};

constexpr struct __LReg {
  ALWI const __vLReg operator[](LRegs reg) const { return {uint32_t(reg)}; }
} l_reg;

struct __vConstant {
  uint32_t reg;
  constexpr int get() const { return reg; }
  ALWI void set(__rvtt_vec_t x) const { _sim::of_one(_sim::SFPCONFIG, 0, x, reg); }
};

struct __vConstFloat : __vConstant {
  ALWI void operator=(float x) const { set(_sim::float_constant(x)); }
  ALWI void operator=(s2vFloat16 x) const { set(x.load()); }
};

struct __vConstIntBase : __vConstant {
  ALWI void operator=(int x) const { set(_sim::constant(x)); }
};

constexpr __vConstFloat vConst0p8373{{8}}, vConst0{{9}}, vConst1{{10}}, vConstNeg1{{11}},
    vConstFloatPrgm0{{12}}, vConstFloatPrgm1{{13}}, vConstFloatPrgm2{{14}};
constexpr __vConstIntBase vConstIntPrgm0{{12}}, vConstIntPrgm1{{13}}, vConstIntPrgm2{{14}},
    vConstTileId{{15}};

// As in SFPI itself, x++ gives the new value and ++x the old one.
#define TANTO_VARIABLE(V)                                             \
  V() = default;                                                      \
  V(const V &) = default;                                             \
  ALWI V(__vLReg from) : V(_sim::read(from.reg)) {}                   \
  ALWI V operator=(V other) { return assign(other.v); }               \
  ALWI V operator=(__vLReg from) { return v = _sim::read(from.reg); } \
  ALWI V operator++(int) { return *this = add(1); }                   \
  ALWI V operator--(int) { return *this = add(-1); }                  \
  ALWI V operator++() {                                               \
    V old = *this;                                                    \
    return (*this)++, old;                                            \
  }                                                                   \
  ALWI V operator--() {                                               \
    V old = *this;                                                    \
    return (*this)--, old;                                            \
  }

class __vIntBase : public __vBase {
public:
  __vIntBase() = default;
  ALWI __vIntBase(__rvtt_vec_t value) : __vBase(value) {}
  ALWI __vIntBase(__vConstIntBase from) : __vBase(_sim::read(from.reg)) {}
  ALWI __rvtt_vec_t add(uint32_t term) const {
    return _sim::of_one(_sim::SFPIADD, SFPIADD_MOD1_ARG_IMM, v, term);
  }
};

class vFloat : public __vBase {
  ALWI __rvtt_vec_t add(float term) const {
    return _sim::node(_sim::SFPADD, 0, v, _sim::float_constant(term));
  }

public:
  TANTO_VARIABLE(vFloat)
  ALWI vFloat(__rvtt_vec_t value) : __vBase(value) {}
  ALWI vFloat(float x) : __vBase(_sim::float_constant(x)) {}
  ALWI vFloat(s2vFloat16 x) : __vBase(x.load()) {}
  ALWI vFloat(__vDReg from) : __vBase(from.load(SFPLOAD_MOD0_FMT_SRCB)) {}
  ALWI vFloat(__vConstFloat from) : __vBase(_sim::read(from.reg)) {}
  // It keeps the bits.
  ALWI explicit vFloat(__vIntBase bits) : __vBase(bits.get()) {}

  ALWI vFloat operator+=(vFloat x) { return assign(_sim::node(_sim::SFPADD, 0, v, x.v)); }
  ALWI vFloat operator*=(vFloat x) { return assign(_sim::node(_sim::SFPMUL, 0, v, x.v)); }
  ALWI vFloat operator-=(vFloat x) {
    return assign(_sim::node(_sim::SFPMAD, 0, x.v, v, 0, {_sim::L_MINUS_ONE}));
  }
};

ALWI void __vDReg::operator=(const __vDReg &other) const { *this = vFloat(other); }

#define TANTO_INTEGERS(V, FORMAT)                                                                 \
  class V : public __vIntBase {                                                                   \
  public:                                                                                         \
    TANTO_VARIABLE(V)                                                                             \
    ALWI V(__rvtt_vec_t value) : __vIntBase(value) {}                                             \
    ALWI V(__vIntBase other) : __vIntBase(other) {}                                               \
    ALWI V(__vConstIntBase from) : __vIntBase(from) {}                                            \
    ALWI V(__vDReg from) : __vIntBase(from.load(FORMAT)) {}                                       \
    template <typename T, _if<_is_integer<T>> = 0> ALWI V(T x) : __vIntBase(_sim::constant(x)) {} \
    ALWI V(__vCond holds);                                                                        \
  };
TANTO_INTEGERS(vInt, SFPLOAD_MOD0_FMT_SM32)
TANTO_INTEGERS(vUInt, SFPLOAD_MOD0_FMT_BOB32)
#undef TANTO_INTEGERS
#undef TANTO_VARIABLE

// All ones in the lanes where it holds.
class __vCond {
public:
  ALWI __vCond(__rvtt_vec_t difference, uint32_t signs)
      : mask(_sim::of_one(_sim::TEST, signs, difference)) {}
  ALWI __vCond(__vIntBase x) : __vCond(x.get(), _sim::NEGATIVE | _sim::POSITIVE) {}

  ALWI __vCond operator&&(__vCond other) const {
    return __vCond(_sim::node(_sim::BOTH, 0, mask, other.mask));
  }
  ALWI __vCond operator||(__vCond other) const {
    return __vCond(_sim::node(_sim::EITHER, 0, mask, other.mask));
  }
  ALWI __vCond operator!() const { return __vCond(_sim::of_one(_sim::OPPOSITE, 0, mask)); }

  __rvtt_vec_t mask;

private:
  ALWI explicit __vCond(__rvtt_vec_t mask) : mask(mask) {}
};

ALWI vInt::vInt(__vCond holds) : vInt(_sim::node(_sim::SFPAND, 0, holds.mask, _sim::constant(1))) {}
ALWI vUInt::vUInt(__vCond holds) : vUInt(vInt(holds)) {}
} // namespace sfpi
