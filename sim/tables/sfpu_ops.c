#include "sim/tables/sfpu_ops.h"

const char *const sim_sfpu_shape_names[] = {"slot", "scalar", "exponent", "pair", "scalars",
                                            "mask", "seeded", "other",    NULL};

/* An instruction takes 32 cycles for a tile. The first two are estimates: a load, a store and a few
   instructions, or else a polynomial. */
enum { SIMPLE = 5 * 32, SERIES = 26 * 32, DIVISION = 1475 };

#define INIT(name) .init = name "_tile_init", .family = name
#define AS(name) .stem = name, .metal = name "_tile", INIT(name)
#define IN(name) .header = "eltwise_unary/" name ".h"
#define IN_BINARY .header = "eltwise_binary_sfpu.h"
#define BINARY(name) AS(name "_binary"), .stem = name, IN_BINARY
#define BINOP(name) AS(name "_unary"), INIT("binop_with_scalar"), IN("binop_with_scalar")
#define CONSTANTS .loads_constants = true
#define METAL_ONLY .metal_only = true
/* Metal has given the name another meaning. Ronin's kernels reach Tanto's through our headers. */
#define TANTO_ONLY(name) .metal = "tanto_" name "_tile", .tanto_only = true

#pragma GCC diagnostic ignored "-Woverride-init"
#define ROW(name, shape, takes, cycles, formula, ...)      \
  {SIM_SFPU_##name,                                        \
   #name,                                                  \
   SIM_SHAPE_##shape,                                      \
   SIM_TAKES_##takes,                                      \
   cycles,                                                 \
   "Computes " formula ".",                                \
   "Computes " formula " from two slots, into the first.", \
   AS(#name),                                              \
   __VA_ARGS__},
const sim_sfpu_op sim_sfpu_ops[] = {SIM_SFPU_ELEMENTWISE(ROW) SIM_SFPU_OTHERS(ROW)};

bool sim_sfpu_is_first_of_family(const sim_sfpu_op *op) {
  const sim_sfpu_op *first = sim_sfpu_ops;
  while (strcmp(first->init, op->init) != 0) first++;
  return first == op;
}
