/* Translates RV32IM to x86-64. Translated code handles only the ordinary cases. Before anything
   else, such as a fault, the end of its fuel or code that has never run, it stores every register,
   counts every instruction and returns. The interpreter then makes that one step. */
#pragma once

#include <stddef.h>

#include "sim/rv32/plan.h"
#include "sim/rv32/x86.h"

/* The code starts with a word for each instruction: the offset at which to enter there, or 0.
   This function follows, at `rv32_entrance_of`. It returns the site at which it left, with
   RV32_IN_DOUBT if that was for an array. */
#define RV32_IN_DOUBT 0x80000000U
typedef sim_site rv32_entrance(rv32_hart *hart, const uint8_t *entry);

static inline size_t rv32_entrance_of(uint32_t instructions) {
  return sim_round_up(sizeof(uint32_t) * (instructions + 1), 64);
}

/* Returns false without memory. Either way, the caller frees the bytes. */
bool rv32_translate(const rv32_image *image, const atomic_uchar *notes, x86_code *code);

/* The rest is for the rules, each of which translates one form of instruction. A rule may overwrite
   rax and rcx. */

/* RV32_OVERRUN counts the instructions that have run, minus the fuel. */
#define RV32_HART_POINTER X86_RBX
#define RV32_L1_POINTER X86_R15
#define RV32_OVERRUN X86_R14
#define RV32_FIELD(field) x86_at(RV32_HART_POINTER, offsetof(rv32_hart, field))

typedef struct rv32_translator {
  x86_code *code;
  const rv32_image *image;
  rv32_plan plan;
  sim_site site;
  const rv32_instruction *at;
  rv32_stand stand;

  /* Where control goes after the rule's code: the next instruction, unless the rule changes
     this. */
  sim_site onward;
  bool stops;

  struct rv32_routines {
    uint32_t leave, call;
  } * routines; /* offsets, for each map */
  /* Jumps whose targets are yet to be written. */
  struct rv32_detour {
    uint32_t end;
    sim_site site;
    rv32_stand from;
    bool leaves;
  } * detours;
  size_t detour_count, detour_room;
} rv32_translator;

typedef void rv32_rule(rv32_translator *t);
#define RV32_DECLARE_RULE(name, form) rv32_rule rv32_translate_##form;
RV32_OPS(RV32_DECLARE_RULE) // NOLINT(readability-redundant-declaration)
/* For the ecall of a routine on floats. */
void rv32_translate_floats(rv32_translator *t, sim_float_op op);

/* Where a register is now. For a pointer that the map lacks, this is memory, but means nothing. */
x86_operand rv32_home(const rv32_translator *t, uint32_t reg);
/* The host register that holds `reg`. If none does, this loads `scratch` and returns it. */
x86_register rv32_fetch(rv32_translator *t, uint32_t reg, x86_register scratch);
/* The best host register in which to compute a new value of `reg`. rv32_assign then stores it. */
x86_register rv32_work_for(const rv32_translator *t, uint32_t reg);
void rv32_assign(rv32_translator *t, uint32_t reg, x86_register value);

/* Hands this instruction to the interpreter, so the rule must have changed nothing yet. */
void rv32_leave_if(rv32_translator *t, x86_condition condition);
/* Jumps to a label. The rule must have added this instruction to the lag. */
void rv32_go_if(rv32_translator *t, x86_condition condition, sim_site label);
/* Changes to another map and lag, without checking arrays. It clobbers the flags, not rax or
   rcx. */
void rv32_change_stand(rv32_translator *t, rv32_stand to);

/* The instruction `distance` after this one, or NULL unless control passes straight from here to
   there. A rule that also translates those instructions adds their number to `onward`. */
const rv32_instruction *rv32_ahead(const rv32_translator *t, uint32_t distance);
/* Sets the flags to "above" unless the array lies in its memory, and is aligned. */
void rv32_check_array(rv32_translator *t, const rv32_array *array);
/* If this shift is followed by an addition, and perhaps by a load from the sum, translates them
   together and returns true. */
bool rv32_translate_indexing(rv32_translator *t);
