#include "sim/tables/sfpu_ops.h"

const char *const sim_sfpu_shape_names[] = {"slot", "scalar", "exponent", "pair", "scalars",
                                            "mask", "seeded", "other",    NULL};

/* An instruction takes 32 cycles for a tile. The first two are estimates: a load, a store and a few
   instructions, or else a polynomial. */
enum { SIMPLE = 5 * 32, SERIES = 26 * 32, DIVISION = 1475 };
/* The instructions that upstream's code runs for a vector of bfloat16, in its default mode. */
#define COUNTED(instructions) ((instructions)*32)

#define INIT(name) .init = name "_tile_init", .family = name
#define AS(name) .stem = name, .metal = name "_tile", INIT(name)
#define IN(name) .header = "eltwise_unary/" name ".h"
#define IN_BINARY .header = "eltwise_binary_sfpu.h"
#define BINARY(name) AS(name "_binary"), .stem = name, IN_BINARY
#define BINOP(name) AS(name "_unary"), INIT("binop_with_scalar"), IN("binop_with_scalar")
#define CONSTANTS .setup.stores = 1 << SIM_IN_CONSTANTS
#define MACROS .setup.stores = 1 << SIM_IN_MACROS
#define LANE_MODE .setup.stores = 1 << SIM_IN_LANE_MODE
#define REPLAY .setup.stores = 1 << SIM_IN_REPLAY
#define REGISTER .setup.stores = 1 << SIM_IN_REGISTER
#define LOADS(what) CONSTANTS, .setup.content = SIM_FOR_##what
#define UNREAD .setup.is_unread = true
#define MODES(usual) .has_modes = true, .mode = SIM_SFPU_##usual
#define BY_OPTION .by_option = true
#define SPOILS(store) .spoils = 1 << SIM_IN_##store
#define ROUNDS(how) .rounding = SIM_ROUNDED_##how
#define QUICK .is_costly = false
#define SMALL .is_small = true
#define SWAPS .swaps = true
#define ANY_BITS .any_bits = true
#define OWN_ROW .own_row = true
#define OWN_INIT .own_init = true
#define METAL_ONLY .metal_only = true
/* Metal has given the name another meaning. Ronin's kernels reach Tanto's through our headers. */
#define TANTO_ONLY(name) .metal = "tanto_" name "_tile", .tanto_only = true

#define OF_SLOT(formula) "Replaces each element x of DST slot `idst` with " formula "."
#define OF_PAIR(formula) \
  "Replaces each element a of DST slot `idst0` with " formula ", where b is from slot `idst1`."

#pragma GCC diagnostic ignored "-Woverride-init"
#define ROW(name, shape, takes, cycles, formula, ...)                         \
  {SIM_SFPU_##name,                                                           \
   #name,                                                                     \
   SIM_SHAPE_##shape,                                                         \
   SIM_TAKES_##takes,                                                         \
   cycles,                                                                    \
   "Computes " formula ".",                                                   \
   SIM_SHAPE_##shape == SIM_SHAPE_PAIR ? OF_PAIR(formula) : OF_SLOT(formula), \
   .is_costly = (cycles) > SIMPLE,                                            \
   AS(#name),                                                                 \
   __VA_ARGS__},
const sim_sfpu_op sim_sfpu_ops[] = {SIM_SFPU_ELEMENTWISE(ROW) SIM_SFPU_OTHERS(ROW)};

bool sim_sfpu_is_first_of_family(const sim_sfpu_op *op) {
  const sim_sfpu_op *first = sim_sfpu_ops;
  while (strcmp(first->init, op->init) != 0) first++;
  return first == op;
}

sim_sfpu_setup sim_sfpu_setup_of(const sim_sfpu_op *op, unsigned mode, bool fp32_dst) {
  enum { CONSTANT = 1 << SIM_IN_CONSTANTS, MACRO = 1 << SIM_IN_MACROS, TABLE = 1 << SIM_IN_TABLE };
  const sim_sfpu_setup reciprocal = {CONSTANT, SIM_FOR_RECIPROCAL};
  const sim_sfpu_setup table = {TABLE, SIM_FOR_APPROXIMATION};
  bool approximates = mode & SIM_SFPU_APPROXIMATE;
  if ((mode & SIM_SFPU_METAL ? mode : op->mode) & SIM_SFPU_LEGACY) return (sim_sfpu_setup){0};
  if (op->setup.content == SIM_FOR_ROOT && approximates)
    return (sim_sfpu_setup){CONSTANT, SIM_FOR_ROUGH_ROOT};
  switch (op->id) {
  case SIM_SFPU_exp:
    if (!approximates) return op->setup;
    return mode & SIM_SFPU_FAST ? (sim_sfpu_setup){CONSTANT | MACRO, SIM_FOR_FAST_EXP}
                                : (sim_sfpu_setup){CONSTANT, SIM_FOR_APPROXIMATION};
  case SIM_SFPU_cosh:
  case SIM_SFPU_sinh:
    return approximates ? (sim_sfpu_setup){CONSTANT, SIM_FOR_APPROXIMATION, true} : op->setup;
  case SIM_SFPU_expm1:
    return approximates || !fp32_dst ? (sim_sfpu_setup){CONSTANT, SIM_FOR_APPROXIMATION, true}
                                     : op->setup;
  case SIM_SFPU_gelu: return (sim_sfpu_setup){CONSTANT | TABLE, SIM_ITS_OWN, !approximates};
  case SIM_SFPU_sigmoid: return approximates ? table : op->setup;
  case SIM_SFPU_tanh: return approximates ? table : fp32_dst ? reciprocal : op->setup;
  case SIM_SFPU_log:
  case SIM_SFPU_log1p:
  case SIM_SFPU_log_with_base:
  case SIM_SFPU_scaled_log: return fp32_dst ? reciprocal : op->setup;
  default:
    return (sim_sfpu_setup){op->setup.stores | mode >> SIM_SFPU_MODE_BITS, op->setup.content,
                            op->setup.is_unread};
  }
}

sim_sfpu_rounding sim_sfpu_rounding_of(const sim_sfpu_op *op, unsigned mode) {
  bool approximates = mode & SIM_SFPU_APPROXIMATE, is_legacy = mode & SIM_SFPU_LEGACY;
  switch (op->id) {
  case SIM_SFPU_exp:
  case SIM_SFPU_recip:
  case SIM_SFPU_sigmoid:
  case SIM_SFPU_tanh: return approximates ? SIM_NOT_ROUNDED : op->rounding;
  case SIM_SFPU_rsqrt: return approximates && is_legacy ? SIM_NOT_ROUNDED : op->rounding;
  /* Tanto's is a product too, as the legacy call is. */
  case SIM_SFPU_power: return is_legacy || !mode ? SIM_NOT_ROUNDED : op->rounding;
  default: return op->rounding;
  }
}
