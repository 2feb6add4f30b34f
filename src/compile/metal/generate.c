#include "src/compile/metal/generate.h"

#include "sim/api/catalogue.h"

enum { REGISTER_WORDS = 8 };

typedef struct signature {
  const char *types[SIM_MAX_CALL_WORDS]; /* in C++ */
  uint32_t count, words;
  const char *result;
} signature;

static bool starts(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Whatever else a row calls a word, it is a uint32_t here. */
static const char *cxx_type(const char *type) {
  if (starts(type, "uint64") || starts(type, "int64") || starts(type, "double")) return "uint64_t";
  return starts(type, "bool") ? "bool" : "uint32_t";
}

static signature parse(const char *text) {
  const char *arrow = strstr(text, "-> ");
  signature s = {.result = arrow ? cxx_type(arrow + strlen("-> ")) : "void"};
  for (text += strspn(text, " "); *text && text != arrow && s.count < SIM_MAX_CALL_WORDS;) {
    const char *type = s.types[s.count++] = cxx_type(text);
    s.words += strcmp(type, "uint64_t") == 0 ? 2 : 1;
    text += strcspn(text, ",-");
    text += strspn(text, ", ");
  }
  return s;
}

typedef void row_writer(metal_bytes *text, const sim_primitive *row, uint32_t number);

static void write_rows(metal_bytes *text, const char *api, row_writer *write) {
  for (size_t group = 0; group < sim_group_count; group++)
    for (size_t row = 0; row < sim_groups[group]->count; row++)
      if (strcmp(sim_groups[group]->api, api) == 0)
        write(text, &sim_groups[group]->rows[row], sim_call_number(group, row));
}

static void declare(metal_bytes *text, const sim_primitive *row, uint32_t number) {
  signature s = parse(row->signature);
  metal_print(text, "[[clang::nomerge]] %s %s(", s.result, row->name);
  for (uint32_t i = 0; i < s.count; i++) metal_print(text, "%s%s", i ? ", " : "", s.types[i]);
  metal_print(text, ") __asm__(\"%s.%u\");\n", row->name, number);
}

extern const sim_group sim_metal_sfpu_group, sim_metal_sfpu_init_group;

/* An operation's own name: that of its row, without what only says that it works on tiles. */
static void add_operation(metal_bytes *text, const char *name) {
  if (starts(name, "binary_")) name += strlen("binary_");
  const char *end = strstr(name, "_binary_tile");
  /* There is also a power of one tile. */
  if (!end || starts(name, "power")) end = strstr(name, "_tile");
  metal_print(text, "%.*s", (int)(end ? (size_t)(end - name) : strlen(name)), name);
}

/* A macro that calls X(row, operation, init) for each operation with so many parameters. The
   masks are left out: their second parameter is a slot. */
static void list_operations(metal_bytes *text, const char *list, uint32_t parameters) {
  metal_print(text, "\n#define TANTO_SFPU_%s(X)", list);
  for (size_t i = 0; i < sim_metal_sfpu_group.count; i++) {
    const sim_primitive *row = &sim_metal_sfpu_group.rows[i], *init = sim_init_for(row);
    if (parse(row->signature).count != parameters || starts(row->name, "tanto_") ||
        starts(row->name, "mask_") || !init || parse(init->signature).count > 0)
      continue;
    metal_print(text, " X(%s, ", row->name);
    add_operation(text, row->name);
    metal_print(text, ", %s)", init->name);
  }
}

static void list_sfpu(metal_bytes *text) {
  metal_print(text, "#define TANTO_SFPU_INITS(X)");
  for (size_t i = 0; i < sim_metal_sfpu_init_group.count; i++) {
    const sim_primitive *row = &sim_metal_sfpu_init_group.rows[i];
    if (parse(row->signature).count == 0) metal_print(text, " X(%s)", row->name);
  }
  list_operations(text, "UNARY", 1);
  list_operations(text, "SCALAR", 2);
  list_operations(text, "BINARY", 3);
  metal_print(text, "\n");
}

void metal_generate_declarations(metal_bytes *text) {
  metal_print(text, "#pragma once\nnamespace _sim {\n");
  write_rows(text, "metal", declare);
  write_rows(text, "headers", declare);
  metal_print(text, "}\n");
  list_sfpu(text);
}

/* The loader replaces a call of the short form with its ecall. */
static void add_stub(metal_bytes *text, const sim_primitive *row, uint32_t number,
                     const char *symbol) {
  bool spills = parse(row->signature).words > REGISTER_WORDS;
  metal_print(text, ".section .text.%s,\"ax\"\n.p2align 2\n.weak %s\n%s:\n", symbol, symbol,
              symbol);
  if (spills) metal_print(text, "mv t1, s2\nmv t2, s3\nlw s2, 0(sp)\nlw s3, 4(sp)\n");
  metal_print(text, "lui t0, %%hi(%u)\naddi t0, t0, %%lo(%u)\necall\n", number, number);
  metal_print(text, "%sret\n", spills ? "mv s2, t1\nmv s3, t2\n" : "");
}

static void define_primitive(metal_bytes *text, const sim_primitive *row, uint32_t number) {
  metal_bytes symbol = {0};
  metal_print(&symbol, "%s.%u", row->name, number);
  if (symbol.failed) text->failed = true;
  else add_stub(text, row, number, symbol.at);
  metal_free(&symbol);
}

static void define_runtime(metal_bytes *text, const sim_primitive *row, uint32_t number) {
  add_stub(text, row, number, row->name);
}

/* Of Tanto's own methods, DPRINT borrows one. */
static void define_borrowed(metal_bytes *text, const sim_primitive *row, uint32_t number) {
  if (strcmp(row->name, "math.print") == 0) define_runtime(text, row, number);
}

void metal_generate_stubs(metal_bytes *text) {
  write_rows(text, "tanto", define_borrowed);
  write_rows(text, "metal", define_primitive);
  write_rows(text, "headers", define_primitive);
  write_rows(text, "runtime", define_runtime);
}
