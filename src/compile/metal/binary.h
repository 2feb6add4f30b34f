/* A built Metal kernel: what the cache keeps, and what the chip's image is made from. */
#pragma once

#include "sim/chip/code.h"
#include "src/compile/metal/bytes.h"

enum metal_part {
  METAL_KEY,      /* the request that it answers */
  METAL_TOOLS,    /* the identity of the tools that built it */
  METAL_INCLUDES, /* a list: "HASH PATH" for each of the user's files */
  METAL_ABSENT,   /* a list of paths where a file would now be included instead */
  METAL_CODE,
  METAL_DATA,
  METAL_SHAPE,      /* a metal_shape */
  METAL_LINES,      /* rv32_line */
  METAL_FILES,      /* a list of files and functions, for the lines */
  METAL_THREADS,    /* not empty if the kernel names its threads, and so is also built for each */
  METAL_STATEMENTS, /* rv32_statement; these two are only for a debugger */
  METAL_SYMBOLS,    /* what llvm-dwarfdump says */
  METAL_PARTS
};

typedef struct metal_shape {
  uint32_t entry, zeroed_bytes, extra_bytes, has_large_stack;
} metal_shape;

typedef struct metal_binary {
  metal_bytes parts[METAL_PARTS];
} metal_binary;

/* Takes the code, data and shape from an executable, and trusts nothing in it. */
tanto_status metal_binary_read_elf(metal_binary *binary, const metal_bytes *elf, const char *path);
tanto_status metal_binary_load(const metal_binary *binary, sim_code **code);
void metal_binary_free(metal_binary *binary);
