/* The one list of the SFPU's operations. It feeds the catalogue's rows for Tanto and Metal, their
   inits, the kernel headers, tanto.ops, the translator and the timing model. */
#pragma once

#include "sim/base/basics.h"
#include "sim/tables/sfpu_across_ops.h"
#include "sim/tables/sfpu_integer_ops.h"

/* X(name, shape, the elements that it takes, modelled cycles for a tile, formula, exceptions...)
   The exceptions are to the defaults in sfpu_ops.c. Cycles given as a number are published ones.
   Each of these ops has a function of its name in sim/engine/ieee/sfpu.h, or integer.c. */
/* clang-format off */
#define SIM_SFPU_ELEMENTWISE(X) \
  X(abs, SLOT, BOTH, SIMPLE, "y = |x|", SMALL) \
  X(acos, SLOT, FLOATS, SERIES, "y = acos(x)", IN("trigonometry")) \
  X(asin, SLOT, FLOATS, SERIES, "y = asin(x)", IN("trigonometry")) \
  X(atan, SLOT, FLOATS, COUNTED(58), "y = atan(x)", IN("trigonometry"), LOADS(RECIPROCAL), ROUNDS(AWAY)) \
  X(ceil, SLOT, FLOATS, COUNTED(15), "y = ceil(x)", INIT("rounding_op"), IN("rounding"), QUICK) \
  X(cos, SLOT, FLOATS, COUNTED(36), "y = cos(x)", IN("trigonometry"), BY_OPTION) \
  X(eqz, SLOT, BOTH, SIMPLE, "y = 1 if x == 0, else 0", IN("comp")) \
  X(erf, SLOT, FLOATS, COUNTED(108), "y = erf(x)", IN("erf_erfc"), MODES(APPROXIMATE)) \
  X(erfc, SLOT, FLOATS, COUNTED(110), "y = 1 - erf(x)", IN("erf_erfc"), MODES(APPROXIMATE)) \
  X(erfinv, SLOT, FLOATS, COUNTED(139), "y = erfinv(x), the inverse of erf", IN("erfinv"), LOADS(LOG)) \
  X(exp, SLOT, FLOATS, COUNTED(29), "y = exp(x)", IN("exp"), MODES(FAST), LOADS(RECIPROCAL), UNREAD, ROUNDS(AWAY)) \
  X(exp2, SLOT, FLOATS, 863, "y = 2^x", CONSTANTS, ROUNDS(AWAY)) \
  X(expm1, SLOT, FLOATS, COUNTED(47), "y = exp(x) - 1", MODES(PRECISE), CONSTANTS, ROUNDS(AWAY)) \
  X(floor, SLOT, FLOATS, 520, "y = floor(x)", INIT("rounding_op"), IN("rounding"), QUICK) \
  X(gelu, SLOT, FLOATS, COUNTED(71), "y = gelu(x), by the tanh approximation", IN("gelu"), MODES(APPROXIMATE)) \
  X(gez, SLOT, BOTH, SIMPLE, "y = 1 if x >= 0, else 0", IN("comp")) \
  X(gtz, SLOT, BOTH, SIMPLE, "y = 1 if x > 0, else 0", IN("comp")) \
  X(i0, SLOT, FLOATS, COUNTED(43), "y = I0(x), the modified Bessel function", IN("i0")) \
  X(isfinite, SLOT, FLOATS, SIMPLE, "y = 1 if x is finite, else 0", IN("isinf_isnan")) \
  X(isinf, SLOT, FLOATS, SIMPLE, "y = 1 if x is infinite, else 0", IN("isinf_isnan")) \
  X(isnan, SLOT, FLOATS, SIMPLE, "y = 1 if x is NaN, else 0", IN("isinf_isnan")) \
  X(isneginf, SLOT, FLOATS, SIMPLE, "y = 1 if x is -inf, else 0", IN("isinf_isnan")) \
  X(isposinf, SLOT, FLOATS, SIMPLE, "y = 1 if x is +inf, else 0", IN("isinf_isnan")) \
  X(lez, SLOT, BOTH, SIMPLE, "y = 1 if x <= 0, else 0", IN("comp")) \
  X(log, SLOT, FLOATS, COUNTED(48), "y = log(x)", MODES(PRECISE), LOADS(LOG), ROUNDS(AWAY)) \
  X(log1p, SLOT, FLOATS, COUNTED(59), "y = log(1 + x)", IN("log1p"), MODES(PRECISE), LOADS(LOG), ROUNDS(AWAY)) \
  X(logical_not, SLOT, BOTH, SIMPLE, "y = 0 if x != 0, else 1", AS("logical_not_unary"), IN("logical_not_noti")) \
  X(ltz, SLOT, BOTH, SIMPLE, "y = 1 if x < 0, else 0", IN("comp")) \
  X(negative, SLOT, BOTH, SIMPLE, "y = -x", IN("negative"), SMALL) \
  X(nez, SLOT, BOTH, SIMPLE, "y = 1 if x != 0, else 0", IN("comp")) \
  X(recip, SLOT, FLOATS, COUNTED(39), "y = 1/x", IN("recip"), MODES(LEGACY), LOADS(RECIPROCAL), BY_OPTION, ROUNDS(AWAY), QUICK) \
  X(relu, SLOT, BOTH, SIMPLE, "y = 0 if x < 0, else x", IN("relu"), SWAPS) \
  X(round, SLOT, FLOATS, SERIES, "y = x rounded to the nearest whole number, with ties to even", INIT("rounding_op"), IN("rounding"), QUICK) \
  X(rsqrt, SLOT, FLOATS, COUNTED(32), "y = 1/sqrt(x)", IN("rsqrt"), MODES(PRECISE), LOADS(ROOT), BY_OPTION, ROUNDS(AWAY)) \
  X(sigmoid, SLOT, FLOATS, COUNTED(44), "y = 1/(1+exp(-x))", MODES(PRECISE), LOADS(RECIPROCAL), ROUNDS(AWAY)) \
  X(sign, SLOT, BOTH, SIMPLE, "y = -1 if x < 0, 1 if x > 0, 0 if x == 0", ) \
  X(signbit, SLOT, BOTH, SIMPLE, "y = 1 if the sign bit of x is set, else 0", ) \
  X(silu, SLOT, FLOATS, 1387, "y = x/(1+exp(-x))", LOADS(RECIPROCAL), ROUNDS(AWAY)) \
  X(sin, SLOT, FLOATS, 838, "y = sin(x)", IN("trigonometry"), BY_OPTION) \
  X(sqrt, SLOT, FLOATS, COUNTED(30), "y = sqrt(x)", IN("sqrt"), MODES(PRECISE), LOADS(ROOT), BY_OPTION, ROUNDS(AWAY), QUICK) \
  X(square, SLOT, BOTH, SIMPLE, "y = x^2", SMALL) \
  X(tan, SLOT, FLOATS, COUNTED(97), "y = tan(x)", IN("trigonometry"), BY_OPTION) \
  X(tanh, SLOT, FLOATS, 767, "y = tanh(x)", MODES(PRECISE), CONSTANTS, ROUNDS(AWAY)) \
  X(trunc, SLOT, FLOATS, COUNTED(11), "y = x rounded towards 0", INIT("rounding_op"), IN("rounding"), QUICK) \
  X(acosh, SLOT, FLOATS, SERIES, "y = acosh(x)", METAL_ONLY, LOADS(ROOT), BY_OPTION) \
  X(asinh, SLOT, FLOATS, SERIES, "y = asinh(x)", METAL_ONLY, LOADS(ROOT), BY_OPTION) \
  X(atanh, SLOT, FLOATS, SERIES, "y = atanh(x)", METAL_ONLY, LOADS(RECIPROCAL), BY_OPTION) \
  X(cbrt, SLOT, FLOATS, SERIES, "y = the cube root of x", METAL_ONLY, LOADS(POWER), ROUNDS(AWAY)) \
  X(cosh, SLOT, FLOATS, SERIES, "y = cosh(x)", METAL_ONLY, LOADS(RECIPROCAL), UNREAD, BY_OPTION) \
  X(frac, SLOT, FLOATS, SERIES, "y = x - trunc(x)", INIT("rounding_op"), METAL_ONLY, QUICK) \
  X(hardmish, SLOT, FLOATS, SERIES, "y = x * clamp(x + 2.8, 0, 5) / 5", METAL_ONLY, SWAPS) \
  X(hardsigmoid, SLOT, FLOATS, SERIES, "y = clamp(x + 3, 0, 6) / 6", METAL_ONLY, CONSTANTS) \
  X(sinh, SLOT, FLOATS, SERIES, "y = sinh(x)", METAL_ONLY, LOADS(RECIPROCAL), UNREAD, BY_OPTION) \
  X(softsign, SLOT, FLOATS, SERIES, "y = x / (1 + |x|)", METAL_ONLY, LOADS(RECIPROCAL), BY_OPTION) \
  X(add_scalar, SCALAR, FLOATS, SIMPLE, "y = x + param", BINOP("add")) \
  X(sub_scalar, SCALAR, FLOATS, SIMPLE, "y = x - param", BINOP("sub")) \
  X(rsub_scalar, SCALAR, FLOATS, SIMPLE, "y = param - x", BINOP("rsub")) \
  X(mul_scalar, SCALAR, FLOATS, SIMPLE, "y = x * param", BINOP("mul")) \
  X(div_scalar, SCALAR, FLOATS, DIVISION, "y = x / param", TANTO_ONLY("div_unary"), INIT("binop_with_scalar"), QUICK) \
  X(elu, SCALAR, FLOATS, COUNTED(36), "y = param * (exp(x) - 1) if x <= 0, else x", IN("elu"), ROUNDS(BELOW_ZERO)) \
  X(fill, SCALAR, FLOATS, SIMPLE, "y = param", .metal = "fill_tile_bitcast", .only_writes = true, IN("fill"), SMALL) \
  X(heaviside, SCALAR, FLOATS, SIMPLE, "y = 0 if x < 0, 1 if x > 0, param if x == 0", ) \
  X(leaky_relu, SCALAR, FLOATS, SIMPLE, "y = param * x if x <= 0, else x", IN("relu")) \
  X(log_with_base, SCALAR, FLOATS, COUNTED(48), "y = log(x) / log(param)", TANTO_ONLY("log_with_base"), MODES(PRECISE), LOADS(LOG), ROUNDS(AWAY)) \
  X(relu_max, SCALAR, FLOATS, SIMPLE, "y = param if x > param, 0 if x < 0, else x", IN("relu")) \
  X(relu_min, SCALAR, FLOATS, SIMPLE, "y = 0 if x < param, else x", TANTO_ONLY("relu_min")) \
  X(power, EXPONENT, FLOATS, SERIES, "y = x^n", LOADS(POWER), ROUNDS(AWAY)) \
  X(scaled_log, SCALAR, FLOATS, COUNTED(48), "y = log(x) * param", AS("log_with_base"), METAL_ONLY, MODES(PRECISE), LOADS(LOG), ROUNDS(AWAY)) \
  X(at_least, SCALAR, FLOATS, SIMPLE, "y = param if x < param, else x", AS("relu_min"), METAL_ONLY, SWAPS) \
  X(by_inverse, SCALAR, FLOATS, SIMPLE, "y = x * param, the divisor's inverse", BINOP("div"), METAL_ONLY) \
  X(max_scalar, SCALAR, FLOATS, SIMPLE, "y = max(x, param)", AS("unary_max"), METAL_ONLY, SPOILS(CONSTANTS), SWAPS) \
  X(min_scalar, SCALAR, FLOATS, SIMPLE, "y = min(x, param)", AS("unary_min"), METAL_ONLY, SPOILS(CONSTANTS), SWAPS) \
  X(eq_scalar, SCALAR, FLOATS, SIMPLE, "y = 1 if x == param, else 0", AS("unary_eq"), METAL_ONLY) \
  X(ne_scalar, SCALAR, FLOATS, SIMPLE, "y = 1 if x != param, else 0", AS("unary_ne"), METAL_ONLY) \
  X(lt_scalar, SCALAR, FLOATS, SIMPLE, "y = 1 if x < param, else 0", AS("unary_lt"), METAL_ONLY) \
  X(le_scalar, SCALAR, FLOATS, SIMPLE, "y = 1 if x <= param, else 0", AS("unary_le"), METAL_ONLY) \
  X(gt_scalar, SCALAR, FLOATS, SIMPLE, "y = 1 if x > param, else 0", AS("unary_gt"), METAL_ONLY) \
  X(ge_scalar, SCALAR, FLOATS, SIMPLE, "y = 1 if x >= param, else 0", AS("unary_ge"), METAL_ONLY) \
  X(celu, SCALAR, FLOATS, SERIES, "y = param * (exp(x / param) - 1) if x <= 0, else x", METAL_ONLY, OWN_ROW, ROUNDS(BELOW_ZERO)) \
  X(fmod, SCALAR, FLOATS, SERIES, "y = x modulo param, with the sign of x", METAL_ONLY, OWN_ROW, LOADS(DIVISOR)) \
  X(remainder, SCALAR, FLOATS, SERIES, "y = x modulo param, with the sign of param", METAL_ONLY, OWN_ROW, LOADS(DIVISOR)) \
  X(rpow, SCALAR, FLOATS, SERIES, "y = param^x", METAL_ONLY, LOADS(POWER), ROUNDS(AWAY)) \
  X(softshrink, SCALAR, FLOATS, SERIES, "y = x - clamp(x, -param, param)", METAL_ONLY) \
  X(add_dst, PAIR, BOTH, SIMPLE, "y = a + b", BINARY("add"), SMALL) \
  X(sub_dst, PAIR, BOTH, SIMPLE, "y = a - b", BINARY("sub"), SMALL) \
  X(rsub_dst, PAIR, BOTH, SIMPLE, "y = b - a", BINARY("rsub"), SMALL) \
  X(mul_dst, PAIR, BOTH, SIMPLE, "y = a * b", BINARY("mul"), ROUNDS(TO_EVEN)) \
  X(div_dst, PAIR, FLOATS, DIVISION, "y = a / b", BINARY("div"), LOADS(RECIPROCAL), ROUNDS(TO_EVEN)) \
  X(power_dst, PAIR, FLOATS, COUNTED(107), "y = a^b", AS("power_binary"), IN_BINARY, LOADS(POWER), ROUNDS(AWAY)) \
  X(max_dst, PAIR, BOTH, SIMPLE, "y = max(a, b)", AS("max"), .metal = "binary_max_tile", INIT("binary_max"), .header = "binary_max_min.h", SWAPS, SMALL) \
  X(min_dst, PAIR, BOTH, SIMPLE, "y = min(a, b)", AS("min"), .metal = "binary_min_tile", INIT("binary_min"), .header = "binary_max_min.h", SWAPS, SMALL) \
  X(xlogy, PAIR, FLOATS, SERIES, "y = a * log(b)", BINARY("xlogy"), METAL_ONLY, CONSTANTS) \
  X(logsigmoid, PAIR, FLOATS, SERIES, "y = log(sigmoid(a)), for which the chip needs b = exp(-a)", METAL_ONLY) \
  X(real_power, OTHER, FLOATS, SERIES, "y = x^param", AS("power"), METAL_ONLY, LOADS(POWER), ROUNDS(AWAY)) \
  X(rdiv, SCALARS, FLOATS, DIVISION, "y = param / x", METAL_ONLY, LOADS(RECIPROCAL), BY_OPTION, QUICK) \
  X(threshold, SCALARS, FLOATS, SIMPLE, "y = value if x <= threshold, else x", IN("threshold"), METAL_ONLY) \
  X(clamp, SCALARS, FLOATS, SIMPLE, "y = low if x < low, else min(x, high)", METAL_ONLY, SPOILS(CONSTANTS), SWAPS) \
  X(selu, SCALARS, FLOATS, SERIES, "y = scale * alpha * (exp(x) - 1) if x <= 0, else scale * x", METAL_ONLY, ROUNDS(BELOW_ZERO)) \
  X(softplus, SCALARS, FLOATS, SERIES, "y = x if beta * x > threshold, else log(1 + exp(beta * x)) / beta", METAL_ONLY, OWN_ROW) \
  X(mask, MASK, BOTH, SIMPLE, "y = 0 where the next slot is 0, else x", METAL_ONLY, ANY_BITS) \
  X(mask_posinf, MASK, FLOATS, SIMPLE, "y = +inf where the next slot is 0, else x", INIT("mask"), METAL_ONLY) \
  SIM_SFPU_INTEGER(X)

/* These each have code of their own. */
#define SIM_SFPU_OTHERS(X) \
  X(copy, OTHER, BOTH, SIMPLE, "y = x", .metal = "copy_dest_values", .init = "copy_dest_values_init", .family = "copy_dest", ANY_BITS, SMALL) \
  X(fill_int, OTHER, BOTH, SIMPLE, "y = value", .metal = "fill_tile_int", .only_writes = true, INIT("fill"), IN("fill"), ANY_BITS, OWN_ROW, SMALL) \
  X(where, OTHER, BOTH, SIMPLE, "y = a if c != 0, else b", ANY_BITS, MACROS, SPOILS(REPLAY)) \
  X(typecast, SCALARS, BOTH, SIMPLE, "y = x", IN("typecast"), ANY_BITS, OWN_ROW, OWN_INIT) \
  X(dropout, SEEDED, FLOATS, SERIES, "y = x * mask * scale", .init = "dropout_kernel_init", .family = "dropout_rng", IN("dropout")) \
  X(rand, SEEDED, FLOATS, SERIES, "y = least + range * uniform", .only_writes = true, OWN_ROW) \
  X(addcmul, OTHER, FLOATS, SERIES, "y = a + value * b * c", ROUNDS(TO_TF32)) \
  X(hardtanh, OTHER, FLOATS, SIMPLE, "y = min(max(x, low), high)", INIT("clamp"), SWAPS) \
  X(i1, OTHER, FLOATS, SERIES, "y = 2 * I1(x) - x / 2, which is the chip's series for the modified Bessel function I1", ) \
  X(identity, OTHER, BOTH, SIMPLE, "y = x", ANY_BITS, SMALL) \
  X(stochastic_round, OTHER, FLOATS, SIMPLE, "y = one of the two bfloat16s around x, drawn so that its mean is x", INIT("rounding_op"), .draws = true) \
  SIM_SFPU_INTEGER_CALLS(X) \
  SIM_SFPU_ACROSS(X)
/* clang-format on */

#define SIM_SFPU_ENUMERATOR(name, ...) SIM_SFPU_##name,
typedef enum sim_sfpu_id {
  SIM_SFPU_ELEMENTWISE(SIM_SFPU_ENUMERATOR) SIM_SFPU_OTHERS(SIM_SFPU_ENUMERATOR) SIM_SFPU_OP_COUNT
} sim_sfpu_id;

/* What an op works on. The first four shapes get generated rows and C++ wrappers. */
typedef enum sim_sfpu_shape {
  SIM_SHAPE_SLOT,
  SIM_SHAPE_SCALAR,   /* a slot and a float */
  SIM_SHAPE_EXPONENT, /* a slot and an integer, for which Metal also takes a float */
  SIM_SHAPE_PAIR,     /* two slots */
  SIM_SHAPE_SCALARS,  /* a slot, and numbers that its row names */
  SIM_SHAPE_MASK,     /* a slot and the next */
  SIM_SHAPE_SEEDED,   /* a slot and two numbers, after an init that takes a seed */
  SIM_SHAPE_OTHER,
} sim_sfpu_shape;

enum { SIM_TAKES_FLOATS = 1, SIM_TAKES_INTEGERS = 2, SIM_TAKES_BOTH = 3 };

/* How a call computes, as a set. Tanto's methods and the contract's forms have none of these. */
enum {
  SIM_SFPU_PRECISE = 0,
  SIM_SFPU_METAL = 1,       /* by the chip's definition, at the edges too */
  SIM_SFPU_APPROXIMATE = 2, /* by the chip's approximation */
  SIM_SFPU_FAST = 4,        /* without the tests for arguments out of range */
  SIM_SFPU_LEGACY = 8,      /* by an older algorithm, which reads no constants */
  SIM_SFPU_SCALED = 16,     /* after a multiplication by its parameter */
  SIM_SFPU_UNBOUNDED = 32,  /* without the test for overflow */
};
enum { SIM_SFPU_MODE_BITS = 6 };

/* Where an init leaves what its op needs. */
typedef enum sim_sfpu_store {
  SIM_IN_CONSTANTS, /* the programmable constants, which last until others are loaded */
  SIM_IN_MACROS,    /* the instruction sequences of SFPLOADMACRO, likewise */
  SIM_IN_TABLE,     /* working registers, which any other op or any load overwrites */
  SIM_IN_LANE_MODE, /* the lanes' configuration, which every init resets */
  SIM_IN_REPLAY,    /* recorded instructions, which last until others are recorded */
  SIM_IN_REGISTER,  /* one working register, which a table or any but a small op overwrites */
  SIM_SFPU_STORES,
} sim_sfpu_store;

/* Joins a mode, where a call's formats decide that its init also loads this store. */
#define SIM_SFPU_LOADING(store) (1U << (SIM_SFPU_MODE_BITS + (store)))

/* What it leaves there, where other inits leave the same or the mode decides. */
typedef enum sim_sfpu_content {
  SIM_ITS_OWN,
  SIM_FOR_APPROXIMATION, /* its own, for the approximate mode */
  SIM_FOR_FAST_EXP,
  SIM_FOR_DIVISOR,
  SIM_FOR_GCD,
  SIM_FOR_LOG,
  SIM_FOR_POWER,
  SIM_FOR_RECIPROCAL,
  SIM_FOR_ROOT,
  SIM_FOR_ROUGH_ROOT,
} sim_sfpu_content;

typedef struct sim_sfpu_setup {
  unsigned stores; /* a set of sim_sfpu_store */
  sim_sfpu_content content;
  bool is_unread; /* the init loads it, but the op can do without */
} sim_sfpu_setup;

/* A store to a 16-bit DST truncates, so some ops round first: to bfloat16, or else to 10 bits. */
typedef enum sim_sfpu_rounding {
  SIM_NOT_ROUNDED,
  SIM_ROUNDED_AWAY,
  SIM_ROUNDED_BELOW_ZERO, /* away, where the argument is negative */
  SIM_ROUNDED_TO_EVEN,
  SIM_ROUNDED_TO_TF32,
} sim_sfpu_rounding;

typedef struct sim_sfpu_op {
  sim_sfpu_id id;
  const char *name; /* of its Tanto method */
  sim_sfpu_shape shape;
  unsigned takes;
  uint32_t cycles;
  const char *effect;        /* a sentence with its formula */
  const char *method_effect; /* the same for its Tanto method, which names the slots */
  const char *stem;          /* its name in the Compute API contract */
  const char *metal, *init;
  const char *family;   /* names the state that its init leaves */
  const char *header;   /* that a translated kernel includes for it, besides compute_kernel_api.h */
  sim_sfpu_setup setup; /* in precise mode with a 16-bit DST; see sim_sfpu_setup_of */
  unsigned mode;        /* of a Metal call that names none */
  sim_sfpu_rounding rounding; /* in precise mode; see sim_sfpu_rounding_of */
  unsigned spoils;            /* the set of stores that running it overwrites */
  bool has_modes;             /* its C++ call and init take flags, and so are written by hand */
  bool by_option;             /* it approximates if the kernel has the option `approx` */
  bool is_costly;             /* a table of its results is faster, on the host */
  bool is_small;              /* it takes only the first two working registers */
  bool swaps;                 /* it orders numbers by SFPSWAP, which the lanes' mode can reverse */
  bool only_writes;           /* it does not read its slot */
  bool draws;                 /* random numbers, though its init takes no seed */
  bool any_bits; /* Metal's call takes both kinds of element; otherwise BOTH means floats */
  bool own_row, own_init; /* Metal's row, or its init's, is not made from its shape */
  bool metal_only, tanto_only;
} sim_sfpu_op;

extern const sim_sfpu_op sim_sfpu_ops[SIM_SFPU_OP_COUNT];
/* By sim_sfpu_shape. */
extern const char *const sim_sfpu_shape_names[];

#define SIM_EACH_SFPU_OP(op) \
  for (const sim_sfpu_op *op = sim_sfpu_ops; (op) < sim_sfpu_ops + SIM_SFPU_OP_COUNT; (op)++)

/* Whether no earlier op has the same init. */
bool sim_sfpu_is_first_of_family(const sim_sfpu_op *op);
/* What its init loads, in this mode and with this width of DST. */
sim_sfpu_setup sim_sfpu_setup_of(const sim_sfpu_op *op, unsigned mode, bool fp32_dst);
sim_sfpu_rounding sim_sfpu_rounding_of(const sim_sfpu_op *op, unsigned mode);
