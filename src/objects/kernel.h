#pragma once

#include "src/base/source.h"
#include "src/objects/args.h"

/* What differs between kernel formats. */
typedef struct host_backend {
  /* Sets the kernel's `config.code`, and its `compiled` if there is more to keep. */
  tanto_status (*load)(tanto_kernel *kernel, const host_source *source);
  /* Checks the arguments of set_args, and lays them out. */
  tanto_status (*bind)(const tanto_kernel *kernel, const tanto_arg *args, size_t count,
                       host_args **out);
  /* Frees `compiled`. */
  void (*unload)(void *compiled);
  /* Optional, for code that depends on the settings or the program's pipes: gives a core a config
     with its code, which lasts as long as the kernel. Runs at each enqueue, under the program's
     lock. */
  tanto_status (*specialize)(tanto_kernel *kernel, uint32_t core, const sim_settings *settings,
                             const sim_kernel_config **config);
  /* Optional: checks a number, and puts it in place of an argument in a list that `bind` made. */
  tanto_status (*change)(const tanto_kernel *kernel, host_args *list, uint32_t position,
                         const tanto_arg *number);
} host_backend;

extern const host_backend host_tanto_backend;
extern const host_backend host_metal_backend;
/* By format. The bindings enter Lua's when the library is loaded. */
extern const host_backend *host_backends[];

struct tanto_kernel {
  host_object object;
  tanto_grid *grid;
  tanto_kernel_kind kind;
  tanto_kernel_format format;
  const char *path;
  tanto_kernel_options options; /* its own copy, without the source */
  void *strings;                /* what `path` and `options` point into */

  host_source source; /* for the profiler to show */
  const host_backend *backend;
  void *compiled;
  const char *file; /* where it starts, for reports; NULL if the backend does not say */
  uint32_t line;
  sim_kernel_config config;
  sim_kernel_config with_symbols; /* a Tanto kernel's, once a debugger has needed it */
  host_args *args[SIM_MAX_CORES];
  host_args *no_args; /* stands in for unset arguments, if the kernel can run without any */
};

extern const char *const host_kernel_format_names[];

/* As tanto_kernel_create. A backend that is not NULL replaces the format's own. */
tanto_status host_kernel_create(const host_backend *backend, tanto_program *program,
                                tanto_grid *grid, tanto_kernel_kind kind,
                                tanto_kernel_format format, const char *path,
                                const tanto_kernel_options *options, tanto_kernel **out);
tanto_status host_kernel_set_args(tanto_kernel *kernel, const sim_cores *cores,
                                  const tanto_arg *args, size_t count);

/* The core `like` already has the same arguments, except for those at these positions. */
typedef struct host_likeness {
  uint32_t like;
  const uint32_t *positions;
  size_t count;
} host_likeness;

/* As host_kernel_set_args for arguments by position, but much faster if only numbers differ. */
tanto_status host_kernel_set_similar_args(tanto_kernel *kernel, const sim_cores *cores,
                                          const tanto_arg *args, size_t count,
                                          const host_likeness *likeness);

/* The caller of these two has the program's lock. */
void host_kernel_clear_args(tanto_kernel *kernel);
/* What some kernel on the core calls the pipe, or NULL. */
const char *host_name_of_pipe(const tanto_pipe *pipe, uint32_t core);
