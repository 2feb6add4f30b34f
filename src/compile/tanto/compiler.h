/* Runs the Tanto compiler, which is Lua, in a private state. */
#pragma once

#include "sim/chip/code.h"
#include "src/base/source.h"

/* By tanto_arg_type. */
extern const char *const host_arg_type_names[];

typedef struct host_parameter {
  char *name;
  char type[48]; /* as the language spells it */
  tanto_arg_type accepts;
  int format;        /* a buffer's or pipe's tanto_data_format, else -1 */
  bool in_l1;        /* a global's type says that it is */
  uint32_t words;    /* that it takes among the arguments */
  int64_t low, high; /* an integer's range */
} host_parameter;

typedef struct host_compiled {
  atomic_uint references;
  sim_code *code;
  bool fp32_dst;
  char file[SIM_PATH_BYTES]; /* where `kernel` is */
  uint32_t line;
  host_parameter *parameters;
  size_t parameter_count;
  host_source *includes; /* every file that was looked for, found or not */
  size_t include_count;
  struct host_compiled *_Atomic for_debugger; /* the same with symbols, once that is needed */
} host_compiled;

/* Uses only the compile arguments, defines and include folders of the options. */
tanto_status host_compile(const host_source *source, tanto_kernel_kind kind,
                          const tanto_kernel_options *options, host_compiled **out);
/* The code with symbols, from the same text and includes. It lasts as long as `plain` does. */
tanto_status host_compile_for_debugger(const host_source *source, tanto_kernel_kind kind,
                                       const tanto_kernel_options *options, host_compiled *plain,
                                       sim_code **out);
void host_compiled_release(host_compiled *compiled);
/* Closes the states that are kept for the next compilation. */
void host_compilers_shut_down(void);
