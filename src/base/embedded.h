/* The files that the build compiles in, by their paths in the checkout: the Lua modules, the stock
   kernels, and the page of concepts that `help` prints. */
#pragma once

#include <stddef.h>

typedef struct host_embedded {
  const char *path;
  const char *text;
  size_t bytes;
  const char *bytecode; /* of a Lua module: each state would otherwise take ms to parse them */
  size_t bytecode_bytes;
} host_embedded;

/* Ended by a row without a path. */
extern const host_embedded host_embedded_files[];
