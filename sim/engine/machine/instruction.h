/* One step of the SFPU machine: a word of the chip's, decoded, or a node of SFPI or Lua.

   A word writes the enabled lanes of one of the chip's registers. A node makes a new value, whose
   other lanes are undefined. It sets no flags on the side, and has no indirect operands. Most nodes
   are the chip's instructions, with any value for each of the operands b and c. The rest are:

     CONSTANT  imm in every lane            TEST      all ones where c's sign is in the set mod
     READ      all lanes of register imm    BOTH, EITHER, OPPOSITE  of such results
     WRITE     all lanes of c to it         SELECT    b where the result a holds, and else c
     ASSIGN    c if enabled, and else b     LEAST, MOST  of b and c, in SFPSWAP's order
     POSITION  each lane's row in its tile, or with mod 1 its column, as an integer
     COMPARE   a TEST of b less c as exact numbers, where mod also says of which kinds they are

   A node SFPADD or SFPMUL is of b and c. SFPLUT, SFPLUTFP32 and SFPTRANSP use the spare registers.
   SFPCONFIG sets register imm from c. */
#pragma once

#include "sim/base/basics.h"
#include "sim/tables/sfpu_instructions.h"

enum { SIM_LANES = 32, SIM_GENERAL_REGISTERS = 8 };

/* After the registers that have names come those for values that outlive their trace, and then
   those that a plan deals out. In a trace, SIM_FIRST_NODE + n stands for the value of node n. */
enum { SIM_L_KEPT = SIM_L_UNSET + 1, SIM_KEPT_VALUES = 64 };
enum { SIM_L_DEALT = SIM_L_KEPT + SIM_KEPT_VALUES, SIM_REGISTERS = 256 };
enum { SIM_FIRST_NODE = SIM_REGISTERS, SIM_MAX_NODES = 1 << 14 };

static inline bool sim_is_kept(uint32_t reg) { return reg - SIM_L_KEPT < SIM_KEPT_VALUES; }

/* Whether SFPI takes a register never to change. */
static inline bool sim_is_fixed(uint32_t reg) {
  return (reg >= SIM_GENERAL_REGISTERS && reg <= SIM_L_MINUS_ONE) || reg == SIM_L_LANE;
}

/* It has no padding, so traces can be hashed as bytes. */
typedef struct sim_instruction {
  uint8_t op; /* sim_sfpu_opcode */
  uint8_t mod;
  bool is_word;
  uint8_t cycles; /* a node's, once it is planned */
  uint16_t a, b, c, d;
  uint32_t imm; /* as the instruction uses it: with its sign extended, or as a float's bits */
  uint32_t word;
  uint32_t site;
} sim_instruction;

/* A load's or a store's mod is a format, then two bits that choose how its address steps. */
enum {
  SIM_AS_DST_FLOAT,
  SIM_AS_FP16,
  SIM_AS_BF16,
  SIM_AS_FP32,
  SIM_AS_INT32,
  SIM_AS_INT8,
  SIM_AS_U16,
  SIM_AS_HI16,
  SIM_AS_INT16,
  SIM_AS_LO16,
  SIM_AS_INT32_ALL,
  SIM_AS_ZERO,
  SIM_AS_INT32_SM,
  SIM_AS_INT8_COMP,
  SIM_AS_LO16_ONLY,
  SIM_AS_HI16_ONLY,
  SIM_FORMAT_BITS = 15,
  SIM_STEP_SHIFT = 4,
  SIM_NO_STEP = 3 << SIM_STEP_SHIFT, /* within a wrapper */
};

/* Bits of mod. A rounding's mod is one of its eight kinds, and the last two. */
enum { SIM_BY_IMM = 1, SIM_NEGATES = 1, SIM_INDIRECT_A = 4, SIM_INDIRECT_D = 8 };
enum { SIM_FROM_SPECIAL = 8, SIM_SHIFTS_BY_IMM = 8, SIM_STOCHASTIC = 16 };
/* A comparison's mod has these beside its signs. The first is what NaN has for a sign. */
enum { SIM_UNORDERED = 8, SIM_OF_FLOATS = 16, SIM_UNSIGNED_B = 32, SIM_UNSIGNED_C = 64 };

/* A load macro has a byte for each of the first four. */
typedef enum sim_sub_unit {
  SIM_ON_SIMPLE,
  SIM_ON_MAD,
  SIM_ON_ROUND,
  SIM_ON_STORE,
  SIM_ON_LOAD,
  SIM_ON_OTHER,
} sim_sub_unit;

sim_sub_unit sim_unit_of(const sim_instruction *instruction);

/* With every operand as its word names it. Its op is SIM_I_UNKNOWN if the machine lacks it. */
sim_instruction sim_decode_fully(uint32_t word, uint32_t site);
/* Points the operands that it does not read at the register of zeroes. */
void sim_drop_unread(sim_instruction *instruction);
/* Both. */
sim_instruction sim_decode(uint32_t word, uint32_t site);

/* Whether a trace may have this as a node, whatever its operands. */
bool sim_is_valid_node(const sim_instruction *node);
bool sim_has_value(const sim_instruction *node);
bool sim_draws(const sim_instruction *instruction);
