/* What the SFPU takes for a tile. */
#include <string.h>

#include "sim/observers/timing/costs.h"
#include "sim/observers/timing/profile.h"

/* Published for tiles of bfloat16. */
static const struct {
  const char *name;
  double cycles;
} measured[] = {{"floor", 520}, {"tanh", 767},  {"sin", 838},
                {"exp2", 863},  {"silu", 1387}, {"div", 1475}};

/* The rest are estimates: a load, a store and a few instructions, or else a polynomial. */
static const char *const simple[] = {
    "abs",      "add",      "bitwise",  "cast",     "clamp", "copy",      "eq",       "eqz",
    "fill",     "ge",       "gez",      "gt",       "gtz",   "heaviside", "identity", "isfinite",
    "isinf",    "isnan",    "isneginf", "isposinf", "le",    "leaky",     "left",     "lez",
    "logical",  "lt",       "ltz",      "max",      "min",   "mul",       "ne",       "neg",
    "negative", "nez",      "relu",     "right",    "rsub",  "sign",      "signbit",  "square",
    "sub",      "typecast", "unary",    "where",    NULL};
enum { SIMPLE_INSTRUCTIONS = 5, POLYNOMIAL_INSTRUCTIONS = 26 };

/* "math.div_scalar" and "div_binary_tile" both start with the word "div". */
static bool starts_with_word(const char *name, const char *word) {
  size_t length = strlen(word);
  return strncmp(name, word, length) == 0 && (name[length] == '\0' || name[length] == '_');
}

double sim_sfpu_cycles(const char *primitive_name) {
  for (size_t i = 0; i < SIM_COUNT(measured); i++)
    if (starts_with_word(primitive_name, measured[i].name)) return measured[i].cycles;
  for (const char *const *word = simple; *word; word++)
    if (starts_with_word(primitive_name, *word)) return SIMPLE_INSTRUCTIONS * TILE_SFPU_INSTRUCTION;
  return POLYNOMIAL_INSTRUCTIONS * TILE_SFPU_INSTRUCTION;
}
