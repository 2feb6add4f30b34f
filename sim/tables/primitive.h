/* A primitive is something that a kernel can ask of the chip. Each is one row beside its function
   under sim/api/, and sim/api/catalogue.h has them all. */
#pragma once

#include "sim/tables/sfpu_ops.h"

typedef struct sim_kernel sim_kernel;

/* How a primitive or a stretch of a kernel ended. */
typedef enum sim_step {
  SIM_OK,        /* go on */
  SIM_BLOCKED,   /* nothing was done: retry later */
  SIM_PREEMPTED, /* the fuel ran out, or the launch was cancelled */
  SIM_RETURNED,
  SIM_FAILED, /* the launch has the report */
} sim_step;

#define SIM_TRY(call)                    \
  do {                                   \
    sim_step tried_ = (call);            \
    if (tried_ != SIM_OK) return tried_; \
  } while (0)

enum { SIM_MAX_PRIMITIVES = 1024, SIM_MAX_CALL_WORDS = 10 };

enum {
  SIM_IN_DATAFLOW = 1 << TANTO_READER | 1 << TANTO_WRITER,
  SIM_IN_MATH = 1 << TANTO_MATH,
  SIM_IN_ANY = SIM_IN_DATAFLOW | SIM_IN_MATH,
};

/* Who calls it by name. Only the first two are public. The contract's rows are SFPU calls under
   Metal's names that keep Tanto's meaning: they are precise, and choose by what a slot holds. */
typedef enum sim_api {
  SIM_FOR_TANTO,
  SIM_FOR_METAL,
  SIM_FOR_HEADERS,
  SIM_FOR_CONTRACT,
  SIM_FOR_COMPILERS,
} sim_api;

/* Bits, so that a parameter can accept several. */
typedef enum sim_arg_type {
  SIM_ARG_NUMBER = 1,
  SIM_ARG_GLOBAL = 2,
  SIM_ARG_LOCAL = 4,
  SIM_ARG_PIPE = 8,
  SIM_ARG_SEMAPHORE = 16,
  SIM_ARG_MATH = 32, /* only ever a receiver, and passes no word */
} sim_arg_type;

/* X(its enumerator, its name in a signature, its words). A float is passed as its bits, a slot is a
   uint32 that numbers one of DST's, an element has the receiver's format, and an exponent is an
   integer or a float's bits. */
/* clang-format off */
#define SIM_TYPES(X) \
  X(VOID, "void", 0) X(BOOL, "bool", 1) X(UINT16, "uint16", 1) X(UINT32, "uint32", 1) \
  X(INT32, "int32", 1) X(UINT64, "uint64", 2) X(INT64, "int64", 2) X(FLOAT, "float", 1) \
  X(DOUBLE, "double", 2) X(SLOT, "slot", 1) X(ELEMENT, "element", 1) X(EXPONENT, "exponent", 1) \
  X(OBJECT, "object", 1)
/* clang-format on */

#define SIM_TYPE_ENUMERATOR(upper, ...) SIM_TYPE_##upper,
typedef enum sim_type { SIM_TYPES(SIM_TYPE_ENUMERATOR) } sim_type;

typedef struct sim_parameter {
  char name[16], type_name[20];
  sim_type type;
  uint32_t words;
  unsigned objects; /* a set of sim_arg_type */
  enum { SIM_REQUIRED, SIM_DEFAULTS_TO_0, SIM_DEFAULTS_TO_OWN_NOC } fallback; /* in a Lua kernel */
} sim_parameter;

/* What a routine of the compilers' library does with 32-bit floats. ORDER gives -1, 0 or 1. */
/* clang-format off */
typedef enum sim_float_op {
  SIM_FLOAT_ADD = 1, SIM_FLOAT_SUBTRACT, SIM_FLOAT_MULTIPLY, SIM_FLOAT_DIVIDE,
  SIM_FLOAT_ORDER, SIM_FLOAT_IS_UNORDERED,
  SIM_FLOAT_TO_INT32, SIM_FLOAT_TO_UINT32, SIM_FLOAT_OF_INT32, SIM_FLOAT_OF_UINT32,
} sim_float_op;
/* clang-format on */

/* What a call does in a loop that polls. Any other call that has an effect ends such a loop. */
typedef enum sim_poll_role {
  SIM_GIVES_CONSTANT = 1, /* its result depends only on its arguments, the core and the launch */
  SIM_FINDS_ARGUMENT,
  SIM_FINDS_COMMON_ARGUMENT,
  SIM_STARTS_UNICAST,
  SIM_AWAITS_TRANSFERS,
} sim_poll_role;

typedef struct sim_primitive {
  /* A method is declared as "pipe.f" or "pipe|local.f", and the catalogue keeps the "f". Rows may
     share a name if they differ in their number of parameters. */
  const char *name;
  /* "TYPE name, ...", then " -> TYPE" if it returns one. A TYPE is one of SIM_TYPES, or object
     types joined by "|". A name may be followed by " = 0" or " = noc_index". */
  const char *signature;
  unsigned kinds;
  /* `words` holds a method's receiver, then the arguments, 64-bit ones low word first. The result
     replaces the first one or two. One that returns SIM_BLOCKED must have had no effect. */
  sim_step (*run)(sim_kernel *kernel, uint32_t *words);
  const char *effect; /* what it does, for `help` and the manual */
  uint32_t variant;   /* tells apart the rows that share a function */

  /* The rest is optional. */
  const sim_sfpu_op *sfpu;      /* the op that it runs or prepares, whose init is then its own */
  const char *after;            /* the init that must come before it */
  bool undoes;                  /* it ends the mode of that init */
  bool is_pure;                 /* all that it does is to give a result */
  bool traces;                  /* it adds to the SFPU code that has yet to run */
  bool indexes;                 /* it loads or stores one element of its receiver */
  bool moves_rows;              /* it converts between rows and tiles, by way of DST */
  bool width_varies;            /* the compiler's form of that, for a width that is no constant */
  uint32_t cycles;              /* modelled, of the library's routine that it stands for */
  sim_float_op on_floats;       /* translated code does that by itself, for ordinary values */
  sim_poll_role in_poll;        /* for the profiler's analysis of polling loops */
  const char *needs, *produces; /* states for the reference, joined by ", " */
  const char *deprecation;

  /* The catalogue fills these in. */
  uint32_t number; /* for an ecall; it may change from release to release */
  sim_api api;
  unsigned receivers; /* a set of sim_arg_type; none for a function */
  const sim_parameter *parameters;
  uint32_t parameter_count;
  sim_parameter result;
  const struct sim_primitive *init;     /* the row that `after` names */
  const struct sim_primitive *overload; /* the next with the same name and receivers */
} sim_primitive;

#define SIM_SFPU(name) .sfpu = &sim_sfpu_ops[SIM_SFPU_##name]

typedef void sim_add_row(sim_api api, sim_primitive row);

/* At the start of a line: the build lists each such function in groups.def. */
#define SIM_GROUP(group) void sim_list_##group(sim_add_row *add)
#define SIM_ADD_ROWS(api, rows) \
  for (size_t i_ = 0; i_ < SIM_COUNT(rows); i_++) add(api, (rows)[i_])
