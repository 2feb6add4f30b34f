/* The instructions of Wormhole's SFPU. The machine in sim/engine/machine/ and the kernels' TT_ and
   TTI_ macros both come from here. */
#pragma once

/* X(name, opcode, layout, the unit that runs it, the operands that it can read). The last six
   steer the SFPU from outside. */
/* clang-format off */
#define SIM_SFPU_WORDS(X) \
  X(SFPLOAD,       0x70, MOVE,   LOAD,   NONE) \
  X(SFPLOADI,      0x71, LOADI,  LOAD,   B) \
  X(SFPSTORE,      0x72, MOVE,   STORE,  B) \
  X(SFPLUT,        0x73, LOADI,  MAD,    NONE) \
  X(SFPMULI,       0x74, IMM16,  MAD,    C) \
  X(SFPADDI,       0x75, IMM16,  MAD,    C) \
  X(SFPDIVP2,      0x76, IMM12,  SIMPLE, C) \
  X(SFPEXEXP,      0x77, IMM12,  SIMPLE, C) \
  X(SFPEXMAN,      0x78, IMM12,  SIMPLE, C) \
  X(SFPIADD,       0x79, IMM12,  SIMPLE, BC) \
  X(SFPSHFT,       0x7A, IMM12,  SIMPLE, BC) \
  X(SFPSETCC,      0x7B, IMM12,  SIMPLE, C) \
  X(SFPMOV,        0x7C, IMM12,  SIMPLE, C) \
  X(SFPABS,        0x7D, IMM12,  SIMPLE, C) \
  X(SFPAND,        0x7E, IMM12,  SIMPLE, BC) \
  X(SFPOR,         0x7F, IMM12,  SIMPLE, BC) \
  X(SFPNOT,        0x80, IMM12,  SIMPLE, C) \
  X(SFPLZ,         0x81, IMM12,  SIMPLE, C) \
  X(SFPSETEXP,     0x82, IMM12,  SIMPLE, BC) \
  X(SFPSETMAN,     0x83, IMM12,  SIMPLE, BC) \
  X(SFPMAD,        0x84, THREE,  MAD,    ABC) \
  X(SFPADD,        0x85, THREE,  MAD,    ABC) \
  X(SFPMUL,        0x86, THREE,  MAD,    ABC) \
  X(SFPPUSHC,      0x87, IMM12,  SIMPLE, NONE) \
  X(SFPPOPC,       0x88, IMM12,  SIMPLE, NONE) \
  X(SFPSETSGN,     0x89, IMM12,  SIMPLE, BC) \
  X(SFPENCC,       0x8A, IMM12,  SIMPLE, NONE) \
  X(SFPCOMPC,      0x8B, IMM12,  SIMPLE, NONE) \
  X(SFPTRANSP,     0x8C, IMM12,  SIMPLE, NONE) \
  X(SFPXOR,        0x8D, IMM12,  SIMPLE, BC) \
  X(SFP_STOCH_RND, 0x8E, ROUND,  ROUND,  BC) \
  X(SFPNOP,        0x8F, BARE,   LOAD,   NONE) \
  X(SFPCAST,       0x90, CAST,   SIMPLE, C) \
  X(SFPCONFIG,     0x91, IMM16,  SIMPLE, C) \
  X(SFPSWAP,       0x92, IMM12,  SIMPLE, BC) \
  X(SFPLOADMACRO,  0x93, MOVE,   LOAD,   NONE) \
  X(SFPSHFT2,      0x94, IMM12,  ROUND,  BC) \
  X(SFPLUTFP32,    0x95, TABLE,  MAD,    NONE) \
  X(NOP,           0x02, BARE,   OTHER,  NONE) \
  X(REPLAY,        0x04, REPLAY, OTHER,  NONE) \
  X(SETRWC,        0x37, SETRWC, OTHER,  NONE) \
  X(INCRWC,        0x38, INCRWC, OTHER,  NONE) \
  X(STALLWAIT,     0xA2, STALL,  OTHER,  NONE) \
  X(SETC16,        0xB2, SETC16, OTHER,  NONE)

/* X(layout, the lowest bit of each of a macro's arguments) */
#define SIM_SFPU_LAYOUTS(X) \
  X(BARE, ) X(MOVE, 20, 16, 14, 0) X(LOADI, 20, 16, 0) X(IMM16, 8, 4, 0) X(IMM12, 12, 8, 4, 0) \
  X(THREE, 16, 12, 8, 4, 0) X(ROUND, 21, 16, 12, 8, 4, 0) X(CAST, 8, 4, 0) X(TABLE, 4, 0) \
  X(REPLAY, 14, 4, 1, 0) X(SETRWC, 22, 18, 14, 10, 6, 0) X(INCRWC, 18, 14, 10, 6) X(STALL, 15, 0) \
  X(SETC16, 16, 0)

/* What SFPI and Lua can say besides, and a compiler would turn into those instructions.
   X(name, the operands that it can read). machine/instruction.h says what each does. */
#define SIM_SFPU_NOTIONS(X) \
  X(CONSTANT, NONE) X(READ, C) X(WRITE, C) X(ASSIGN, BC) X(SELECT, ABC) X(TEST, C) \
  X(COMPARE, BC) X(BOTH, BC) X(EITHER, BC) X(OPPOSITE, C) X(LEAST, BC) X(MOST, BC) \
  X(POSITION, NONE)
/* clang-format on */

#define SIM_SFPU_OP(name, ...) SIM_I_##name,
typedef enum sim_sfpu_opcode {
  SIM_I_UNKNOWN,
  SIM_SFPU_WORDS(SIM_SFPU_OP) SIM_SFPU_NOTIONS(SIM_SFPU_OP) SIM_I_COUNT
} sim_sfpu_opcode;
#undef SIM_SFPU_OP

#define SIM_SFPU_LAYOUT(name, ...) SIM_LAYOUT_##name,
typedef enum sim_sfpu_layout { SIM_SFPU_LAYOUTS(SIM_SFPU_LAYOUT) } sim_sfpu_layout;
#undef SIM_SFPU_LAYOUT

/* X(name, value): the numbers that kernels' headers and the machine must agree on.
   Registers: the chip has those up to 16, which only load macros reach. SFPI's instructions that
   need their operands in certain registers get a bank of eight SPARE ones. UNSET has no value.
   A constant's mod says what a compiler knows of it, and a test's is a set of signs. */
/* clang-format off */
#define SIM_SFPU_NUMBERS(X) \
  X(L_ZERO, 9) X(L_ONE, 10) X(L_MINUS_ONE, 11) X(L_LANE, 15) X(L_MACRO, 16) X(L_SPARE, 17) \
  X(L_UNSET, 25) \
  X(ANY_BITS, 0) X(VARIABLE_FLOAT, 1) X(LITERAL_FLOAT, 2) X(HALF_WORD, 3) \
  X(NEGATIVE, 1) X(ZERO, 2) X(POSITIVE, 4) \
  X(OFFSET_REGISTER, 1) X(STEP_BASE_REGISTER, 2) X(SOURCE_STEP_REGISTERS, 7) \
  X(STEP_REGISTERS, 23) X(BIAS_REGISTERS, 48)
/* clang-format on */

#define SIM_SFPU_NUMBER(name, value) SIM_##name = (value),
enum { SIM_SFPU_NUMBERS(SIM_SFPU_NUMBER) };
#undef SIM_SFPU_NUMBER
