/* An image is a compiled kernel: its decoded instructions, initial data and line table. */
#pragma once

#include "sim/base/error.h"
#include "sim/rv32/decode.h"
#include "sim/rv32/hart.h"

/* An entry of the line table. It applies from its instruction up to the next entry's. */
typedef struct rv32_line {
  uint32_t instruction, file, line;
  uint32_t call; /* the index in `files` of the called library function's name, or 0 */
} rv32_line;

/* Where a line's code starts, or goes on after another line's. */
typedef struct rv32_statement {
  uint32_t instruction;
  uint16_t inlined; /* how many of the user's inlined calls it lies in */
  uint16_t is_first;
} rv32_statement;

/* What a compiler made. Code goes to RV32_CODE_BASE, and data above the stack. */
typedef struct rv32_source {
  const void *code; /* little-endian words */
  size_t instruction_count;
  uint32_t entry; /* an instruction's index */
  bool has_large_stack;
  bool checks_indices; /* each bgeu inside a library call is an index check */
  const void *data;
  size_t data_bytes, zeroed_bytes; /* the zeroes follow the data */
  size_t extra_bytes; /* of the data, in messages and tables that a card would not have */
  const void *lines;  /* rv32_line, sorted, at any alignment */
  size_t line_count;
  const char *const *files; /* at least one */
  size_t file_count;
  const char *symbols;    /* NULL, unless it was built for a debugger */
  const void *statements; /* then these are rv32_statement, sorted, at any alignment */
  size_t statement_count;
} rv32_source;

/* The statement table, expanded to one entry for each instruction. */
typedef struct rv32_mark {
  uint64_t line_bit; /* 0 where no statement starts */
  uint16_t inlined;
  bool is_first;
} rv32_mark;

typedef struct rv32_image {
  sim_code code;
  rv32_instruction *instructions; /* and one more, which traps */
  rv32_instruction *fused;        /* the same after rv32_fuse, for a run without observers */
  struct rv32_native *native;
  uint32_t instruction_count, entry;
  uint8_t *data;
  uint32_t data_bytes, stack_bytes;
  tanto_kernel_sizes sizes;
  rv32_line *lines;
  size_t line_count;
  char **files;
  size_t file_count;
  rv32_statement *statements; /* these come with symbols */
  size_t statement_count;
  rv32_mark *marks;
  sim_code *threads[SIM_PROCESSORS]; /* NULL, unless it is a compute kernel that names them */
} rv32_image;

static inline const rv32_image *rv32_image_of(const sim_kernel *kernel) {
  return (const rv32_image *)kernel->config->code;
}

/* Line 0 in a library's code. */
sim_place rv32_place_of(const rv32_image *image, sim_site site);

/* Copies everything that it needs from `source`. No code can make the image unsafe to run. */
tanto_status rv32_image_create(const rv32_source *source, sim_code **out, sim_error *error);

/* Takes ownership of the image of one of the kernel's threads. A launch needs all three. */
void rv32_image_add_thread(sim_code *code, sim_processor thread, sim_code *own);

/* The first call that the linker had no function for, and pointed at itself or at address 0.
   Line 0 if there is none. */
sim_place rv32_image_find_unresolved(const sim_code *code);

/* polling.c: the class's `polls`. */
bool rv32_is_in_polling_loop(const sim_kernel *kernel);
/* awaited.c: its `find_awaited`. */
bool rv32_find_awaited(const sim_kernel *kernel, uint32_t address, uint32_t bytes, sim_poll *poll);
