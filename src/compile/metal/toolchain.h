/* The outside programs and headers that Metal kernels need. */
#pragma once

#include "src/compile/metal/bytes.h"

typedef struct metal_tools {
  metal_path clang, linker, symbolizer;
  metal_path dwarf_reader; /* empty if it is missing, since only a debugger needs it */
  metal_path cxx_headers, c_headers;
  metal_path own_headers; /* where clang keeps stddef.h and its like */
  uint64_t identity;      /* changes when any program or header is replaced or edited */
} metal_tools;

/* Runs no program. If anything is missing, the error names the packages to install. */
tanto_status metal_find_tools(metal_tools *tools);

/* The start of every clang command, as a list of strings. `kit` is the folder of our headers. */
void metal_add_clang(metal_bytes *command, const metal_tools *tools, const char *kit);
/* Hashes the flags that `metal_add_clang` adds on every machine. */
uint64_t metal_hash_flags(uint64_t hash);

/* Runs a list of strings, with no shell, and frees it. `input` is a file's path. What the program
   prints is added to `output`. If the program fails, the code is TANTO_COMPILE and the report
   holds nothing that it printed. */
tanto_status metal_run(metal_bytes *command, const char *input, metal_bytes *output);
