/* One run of the outside tools over a Metal kernel. */
#pragma once

#include <time.h>

#include "sim/rv32/image.h"
#include "src/base/caller.h"
#include "src/compile/metal/binary.h"
#include "src/compile/metal/request.h"
#include "src/compile/metal/toolchain.h"

typedef struct metal_build {
  const metal_request *request;
  metal_tools tools;
  metal_path kit, work; /* `work` is a folder of its own */
  struct timespec started;
  metal_binary *binary;
  bool unrepeatable; /* the cache could not tell when the result goes stale */
  unsigned names;    /* of a compute kernel and the includes so far: see metal_find_names */
} metal_build;

/* Needs the request, the tools and an empty binary. */
tanto_status metal_build_run(metal_build *build, const char *cache);

/* Whether the caller wants a say in which files are read. */
static inline bool metal_files_are_guarded(void) {
  return host_current_caller && host_current_caller->limits.allow_file;
}

/* Whether a file is ours or the standard library's. */
bool metal_is_installed(const metal_build *build, const char *path);
/* Whether reports pass over a file: one of those, or of a checkout's SFPU code. */
bool metal_is_library(const metal_build *build, const char *path);

/* Fills the binary's includes from clang's list of them, if the caller may read them all. */
tanto_status metal_note_includes(metal_build *build, const char *list);
/* Whether the kernel would include the same as when it was built. */
tanto_status metal_check_includes(const metal_binary *binary, bool *same);

/* The set of these that a part of a NUL-terminated text names, outside comments and literals. */
enum { METAL_NAMES_THREADS = 1, METAL_NAMES_SFPI = 2 };
unsigned metal_find_names(const char *at, const char *end);

/* Whether clang has refused something that a patch would mend. */
bool metal_wants_patches(const metal_bytes *messages);
/* Mends the text in place, and returns whether it has changed. */
bool metal_patch(metal_bytes *text);
/* Makes a mended copy of a file that needs one, and adds "FILE;COPY" to the list `remaps`. */
tanto_status metal_patch_file(const metal_build *build, const char *path, metal_bytes *remaps);
/* The same for each of the binary's includes. */
tanto_status metal_patch_includes(const metal_build *build, metal_bytes *remaps);

/* Fills the binary's lines and files. An instruction belongs to the user's innermost line. */
tanto_status metal_find_lines(metal_build *build, const char *executable);

/* Where an instruction comes from. */
typedef struct metal_position {
  rv32_line line;
  uint32_t column;
  uint16_t inlined; /* how many calls deep that line is */
  uint64_t callers; /* a hash of those calls */
} metal_position;

typedef struct metal_statements {
  uint64_t last;
  metal_bytes keys; /* of the lines of this function so far */
} metal_statements;

/* For a debugger. The first takes each instruction in turn, and adds to the binary's statements. */
void metal_note_statement(metal_build *build, metal_statements *so_far, const metal_position *at);
tanto_status metal_find_symbols(metal_build *build, const char *executable);
