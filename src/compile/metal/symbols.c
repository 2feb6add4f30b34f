/* What a debugger needs of a Metal kernel: where its lines start, and its variables. */
#include "sim/rv32/image.h"
#include "src/compile/metal/build.h"

/* A line has one start in each copy of its function. */
static bool is_new(const metal_statements *s, uint64_t key) {
  const uint64_t *keys = (const uint64_t *)s->keys.at;
  for (size_t i = 0; i < s->keys.size / sizeof key; i++)
    if (keys[i] == key) return false;
  return true;
}

/* As at the end of a branch, in `} else if (...) {`. */
static bool jumps_away(const metal_binary *binary, uint32_t instruction) {
  enum { JUMP = 0x06F, TO_THE_NEXT = 0x0040006F };
  uint32_t word;
  memcpy(&word, binary->parts[METAL_CODE].at + sizeof word * instruction, sizeof word);
  return (word & 0xFFF) == JUMP && word != TO_THE_NEXT;
}

/* Only a function's prologue has a line and no column. */
void metal_note_statement(metal_build *build, metal_statements *s, const metal_position *at) {
  if (at->line.line == 0) return;
  uint64_t key = at->column ? at->callers ^ ((uint64_t)at->line.file << 32 | at->line.line) : 0;
  if (key == 0) s->keys.size = 0;
  metal_bytes *statements = &build->binary->parts[METAL_STATEMENTS];
  if (key != 0 && key == s->last && statements->size > 0) {
    rv32_statement *last = (rv32_statement *)(statements->at + statements->size) - 1;
    if (jumps_away(build->binary, last->instruction)) last->instruction = at->line.instruction;
  } else if (key != 0) {
    rv32_statement statement = {at->line.instruction, at->inlined, is_new(s, key)};
    metal_add(statements, &statement, sizeof statement);
    if (statement.is_first) metal_add(&s->keys, &key, sizeof key);
  }
  s->last = key;
}

/* The debugger needs to know only whether a declaration is the user's, and not its file. */
static void add_line(const metal_build *build, metal_bytes *symbols, char *line) {
  char *file = strstr(line, "DW_AT_decl_file\t(\"");
  if (file) {
    file = strchr(file, '"') + 1;
    *strrchr(file - 1, '"') = 0;
    if (metal_is_library(build, file)) metal_print(symbols, " DW_AT_library\t(true)\n");
  } else if (!strstr(line, "DW_AT_linkage_name")) {
    metal_print(symbols, "%s\n", *line == ' ' ? line + strspn(line, " ") - 1 : line);
  }
}

tanto_status metal_find_symbols(metal_build *build, const char *executable) {
  if (!build->tools.dwarf_reader.text[0])
    return host_fail(TANTO_COMPILE, "debugging a Metal kernel needs llvm-dwarfdump: run 'make "
                                    "setup-metal', or install the Debian package llvm");
  metal_bytes command = {0}, output = {0};
  metal_add_string(&command, "%s", build->tools.dwarf_reader.text);
  metal_add_string(&command, "--debug-info");
  metal_add_string(&command, "%s", executable);
  tanto_status status = metal_run(&command, "/dev/null", &output);
  char *rest, *text = status == TANTO_OK ? output.at : NULL;
  for (char *line = text ? strtok_r(text, "\n", &rest) : NULL; line;
       line = strtok_r(NULL, "\n", &rest))
    add_line(build, &build->binary->parts[METAL_SYMBOLS], line);
  metal_free(&output);
  return status;
}
