/* Floating point for cores that have none, under the names that libgcc gives it. */
#include <math.h>

#include "sim/api/runtime/words.h"
#include "sim/engine/ieee/convert.h"

/* A row's variant is its operation, plus DOUBLE if it is not on floats. */
enum { ADD, SUBTRACT, MULTIPLY, DIVIDE };
enum { UNORDERED_IS_ABOVE, UNORDERED_IS_BELOW, IS_UNORDERED };
enum { SIGNED = 1, WIDE = 2 };
enum { DOUBLE = 4 };

static double operand(const uint32_t *words, uint32_t variant, size_t index) {
  return variant & DOUBLE ? sim_double_in(words + 2 * index) : sim_float_of(words[index]);
}

/* Every NaN becomes RISC-V's canonical one, so that results do not depend on the host. */
static sim_step give(uint32_t *words, uint32_t variant, double value) {
  if (variant & DOUBLE) {
    uint64_t bits = 0x7FF8000000000000U;
    if (!isnan(value)) memcpy(&bits, &value, sizeof bits);
    return sim_give_wide(words, bits);
  }
  float narrow = (float)value;
  words[0] = 0x7FC00000U;
  if (!isnan(value)) memcpy(words, &narrow, sizeof narrow);
  return SIM_OK;
}

/* A double has over twice a float's digits, so rounding twice gives the same as rounding once. */
static sim_step calculate(sim_kernel *kernel, uint32_t *words) {
  uint32_t variant = kernel->primitive->variant;
  double a = operand(words, variant, 0), b = operand(words, variant, 1);
  switch (variant % DOUBLE) {
  case ADD: return give(words, variant, a + b);
  case SUBTRACT: return give(words, variant, a - b);
  case MULTIPLY: return give(words, variant, a * b);
  default: return give(words, variant, a / b);
  }
}

static sim_step compare(sim_kernel *kernel, uint32_t *words) {
  uint32_t variant = kernel->primitive->variant;
  double a = operand(words, variant, 0), b = operand(words, variant, 1);
  if (isunordered(a, b)) words[0] = variant % DOUBLE == UNORDERED_IS_BELOW ? UINT32_MAX : 1;
  else words[0] = variant % DOUBLE == IS_UNORDERED ? 0 : (uint32_t)((a > b) - (a < b));
  return SIM_OK;
}

static sim_step resize(sim_kernel *kernel, uint32_t *words) {
  uint32_t variant = kernel->primitive->variant;
  return give(words, variant ^ DOUBLE, operand(words, variant, 0));
}

static sim_step narrow(sim_kernel *kernel, uint32_t *words) {
  float value = isnan(sim_float_of(words[0])) ? NAN : sim_float_of(words[0]);
  words[0] = 0;
  sim_from_floats(words, kernel->primitive->variant, &value, 1);
  return SIM_OK;
}

static sim_step widen(sim_kernel *kernel, uint32_t *words) {
  float value;
  sim_to_floats(&value, words, kernel->primitive->variant, 1);
  words[0] = sim_bits_of(value);
  return SIM_OK;
}

/* C leaves values out of range undefined. They saturate, and NaN gives the top, as in RISC-V. */
static sim_step to_integer(sim_kernel *kernel, uint32_t *words) {
  uint32_t variant = kernel->primitive->variant;
  double value = operand(words, variant, 0);
  uint64_t top = (variant & WIDE ? UINT64_MAX : UINT32_MAX) >> (variant & SIGNED);
  double limit = (double)top + 1;
  if (!(value < limit)) return sim_give_wide(words, top);
  if (!(variant & SIGNED)) return sim_give_wide(words, value > 0 ? (uint64_t)value : 0);
  return sim_give_wide(words, value > -limit ? (uint64_t)(int64_t)value : ~top);
}

static sim_step from_integer(sim_kernel *kernel, uint32_t *words) {
  uint32_t variant = kernel->primitive->variant;
  uint64_t bits = variant & WIDE     ? sim_wide_in(words)
                  : variant & SIGNED ? (uint64_t)(int64_t)(int32_t)words[0]
                                     : words[0];
  if (variant & DOUBLE)
    return give(words, variant, variant & SIGNED ? (double)(int64_t)bits : (double)bits);
  return give(words, variant, variant & SIGNED ? (float)(int64_t)bits : (float)bits);
}

/* The cycles, for a float and a double, are those of libgcc 12's routines for RV32IM on the
   modelled pipeline, on average over random numbers. */
#define BOTH(before, after, signature, run, effect, variant, narrow, wide, ...)               \
  {"__" before "sf" after, signature("float"), SIM_IN_ANY, run, effect, variant,              \
   .cycles = (narrow),     __VA_ARGS__},                                                      \
  {                                                                                           \
    "__" before "df" after, signature("double"), SIM_IN_ANY, run, effect, (variant) + DOUBLE, \
        .cycles = (wide)                                                                      \
  }
#define AS(op) .on_floats = SIM_FLOAT_##op
#define CLOSED(type) type " a, " type " b -> " type
#define ORDER(type) type " a, " type " b -> int32"
#define TO_INT32(type) type " a -> int32"
#define TO_UINT32(type) type " a -> uint32"
#define TO_INT64(type) type " a -> int64"
#define TO_UINT64(type) type " a -> uint64"
#define OF_INT32(type) "int32 a -> " type
#define OF_UINT32(type) "uint32 a -> " type
#define OF_INT64(type) "int64 a -> " type
#define OF_UINT64(type) "uint64 a -> " type

static const sim_primitive rows[] = {
    BOTH("add", "3", CLOSED, calculate, "Adds.", ADD, 90, 118, AS(ADD)),
    BOTH("sub", "3", CLOSED, calculate, "Subtracts.", SUBTRACT, 98, 121, AS(SUBTRACT)),
    BOTH("mul", "3", CLOSED, calculate, "Multiplies.", MULTIPLY, 119, 229, AS(MULTIPLY)),
    BOTH("div", "3", CLOSED, calculate, "Divides.", DIVIDE, 230, 474, AS(DIVIDE)),
    BOTH("eq", "2", ORDER, compare, "Gives 0 if a == b.", UNORDERED_IS_ABOVE, 23, 24, AS(ORDER)),
    BOTH("ne", "2", ORDER, compare, "Gives other than 0 if a != b.", UNORDERED_IS_ABOVE, 23, 24,
         AS(ORDER)),
    BOTH("lt", "2", ORDER, compare, "Gives less than 0 if a < b.", UNORDERED_IS_ABOVE, 30, 33,
         AS(ORDER)),
    BOTH("le", "2", ORDER, compare, "Gives at most 0 if a <= b.", UNORDERED_IS_ABOVE, 30, 33,
         AS(ORDER)),
    BOTH("gt", "2", ORDER, compare, "Gives more than 0 if a > b.", UNORDERED_IS_BELOW, 30, 33,
         AS(ORDER)),
    BOTH("ge", "2", ORDER, compare, "Gives at least 0 if a >= b.", UNORDERED_IS_BELOW, 30, 33,
         AS(ORDER)),
    BOTH("unord", "2", ORDER, compare, "Gives 1 if either is NaN.", IS_UNORDERED, 20, 20,
         AS(IS_UNORDERED)),
    BOTH("fix", "si", TO_INT32, to_integer, "Rounds towards 0.", SIGNED, 29, 31, AS(TO_INT32)),
    BOTH("fixuns", "si", TO_UINT32, to_integer, "Rounds towards 0.", 0, 24, 27, AS(TO_UINT32)),
    BOTH("fix", "di", TO_INT64, to_integer, "Rounds towards 0.", SIGNED + WIDE, 38, 45),
    BOTH("fixuns", "di", TO_UINT64, to_integer, "Rounds towards 0.", WIDE, 23, 29),
    BOTH("floatsi", "", OF_INT32, from_integer, "Rounds to nearest.", SIGNED, 57, 63, AS(OF_INT32)),
    BOTH("floatunsi", "", OF_UINT32, from_integer, "Rounds to nearest.", 0, 49, 54, AS(OF_UINT32)),
    BOTH("floatdi", "", OF_INT64, from_integer, "Rounds to nearest.", SIGNED + WIDE, 74, 79),
    BOTH("floatundi", "", OF_UINT64, from_integer, "Rounds to nearest.", WIDE, 63, 68),
    {"__extendsfdf2", "float a -> double", SIM_IN_ANY, resize, "Widens.", .cycles = 30},
    {"__truncsfbf2", "float a -> uint16", SIM_IN_ANY, narrow, "Rounds to nearest.", TANTO_BFLOAT16,
     .cycles = 47},
    {"__truncdfsf2", "double a -> float", SIM_IN_ANY, resize, "Rounds to nearest.", DOUBLE,
     .cycles = 47},
};

/* Tanto's scalars of a float format narrower than `float`. A translation converts them in line. */
#define NARROW_FLOAT(upper, name, ...)                                                \
  {{"__to_" #name, "float a -> uint16", SIM_IN_ANY, narrow, "Rounds.", TANTO_##upper, \
    .cycles = 12},                                                                    \
   {"__from_" #name, "uint16 a -> float", SIM_IN_ANY, widen, "Widens.", TANTO_##upper}},

SIM_GROUP(runtime_float) {
  static const sim_primitive by_format[][2] = {TANTO_FORMAT_MAP(NARROW_FLOAT)};
  sim_add_arithmetic(add, rows, SIM_COUNT(rows));
  for (tanto_data_format format = 0; format < (int)SIM_FORMATS; format++)
    if (sim_formats[format].kind == SIM_FLOAT_FORMAT && format != TANTO_FLOAT32)
      sim_add_arithmetic(add, by_format[format], 2);
}
