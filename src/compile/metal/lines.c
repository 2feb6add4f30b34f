/* The line table of a Metal kernel, from what llvm-symbolizer says of each instruction. */
#include <stdlib.h>

#include "sim/rv32/image.h"
#include "src/compile/metal/build.h"

static uint32_t cut_number(char *frame) {
  char *colon = strrchr(frame, ':');
  if (!colon) return 0;
  *colon = 0;
  return (uint32_t)strtoul(colon + 1, NULL, 10);
}

/* Adds a function's name, without its template arguments, to the list of files. Returns 0 for a
   name that the kernel did not write: an operator's, or that of the function behind ASSERT. */
static uint32_t intern_call(metal_build *build, char *function) {
  if (!function || *function == '?' || strcmp(function, "fail") == 0 ||
      strncmp(function, "operator", strlen("operator")) == 0)
    return 0;
  function[strcspn(function, "<")] = 0;
  return metal_intern(&build->binary->parts[METAL_FILES], function);
}

static uint64_t add_to_hash(uint64_t hash, const char *text) {
  return XXH3_64bits_withSeed(text, strlen(text), hash);
}

/* An instruction has a function and a "FILE:LINE:COLUMN" for each frame, innermost first, and then
   an empty line. One of the user's without a line goes with the instruction before it. One with no
   frame of the user's gets line 0, and is left to its caller. */
static void read_frames(metal_build *build, char *text) {
  metal_bytes *parts = build->binary->parts;
  rv32_line last = {0};
  metal_position at = {0};
  metal_statements statements = {0};
  bool is_users = false;
  for (char *function, *called = NULL; (function = strsep(&text, "\n")) && text;) {
    rv32_line *found = &at.line;
    if (*function) {
      char *frame = strsep(&text, "\n"), *inner = called;
      called = function;
      if (found->line) {
        at.callers = add_to_hash(add_to_hash(at.callers, function), frame);
        at.inlined++;
        continue;
      }
      at.column = cut_number(frame);
      uint32_t line = cut_number(frame);
      if (strcmp(frame, "??") == 0 || metal_is_library(build, frame)) continue;
      found->line = line;
      if (line) found->file = metal_intern(&parts[METAL_FILES], frame);
      if (line && !is_users) found->call = intern_call(build, inner);
      is_users = true;
      continue;
    }
    if ((found->line || !is_users) &&
        (found->line != last.line || found->file != last.file || found->call != last.call)) {
      last = *found;
      metal_add(&parts[METAL_LINES], found, sizeof *found);
    }
    if (build->request->needs_symbols && found->instruction < parts[METAL_CODE].size / 4)
      metal_note_statement(build, &statements, &at);
    at = (metal_position){{found->instruction + 1}};
    is_users = false;
    called = NULL;
  }
  parts[METAL_STATEMENTS].failed |= statements.keys.failed;
  metal_free(&statements.keys);
}

tanto_status metal_find_lines(metal_build *build, const char *executable) {
  metal_bytes addresses = {0}, command = {0}, output = {0};
  for (size_t at = 0; at < build->binary->parts[METAL_CODE].size; at += 4)
    metal_print(&addresses, "0x%zx\n", RV32_CODE_BASE + at);
  metal_path list = metal_join(build->work.text, "addresses");
  tanto_status status = metal_write(list.text, &addresses);
  metal_free(&addresses);
  HOST_TRY(status);

  metal_add_string(&command, "%s", build->tools.symbolizer.text);
  metal_add_string(&command, "--obj=%s", executable);
  metal_add_string(&command, "--functions=short");
  metal_add_string(&command, "--relativenames");
  status = metal_run(&command, list.text, &output);
  metal_intern(&build->binary->parts[METAL_FILES], build->request->path);
  if (status == TANTO_OK) read_frames(build, output.at);
  metal_free(&output);
  return status;
}
