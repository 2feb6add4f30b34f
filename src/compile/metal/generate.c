#include "src/compile/metal/generate.h"

#include <stdio.h>

#include "sim/api/catalogue.h"
#include "sim/engine/machine/instruction.h"

enum { REGISTER_WORDS = 8 };

static bool is_declared(const sim_primitive *row) {
  return row->api != SIM_FOR_TANTO && row->api != SIM_FOR_COMPILERS;
}

static const char *cxx_type(const sim_parameter *parameter) {
  static const char *const by_words[] = {"void", "uint32_t", "uint64_t"};
  return parameter->type == SIM_TYPE_BOOL ? "bool" : by_words[parameter->words];
}

static void declare(metal_bytes *text, const sim_primitive *row) {
  metal_print(text, "[[clang::nomerge]] %s %s(", cxx_type(&row->result), row->name);
  for (uint32_t i = 0; i < row->parameter_count; i++)
    metal_print(text, "%s%s", i ? ", " : "", cxx_type(&row->parameters[i]));
  metal_print(text, ") __asm__(\"%s.%u\");\n", row->name, row->number);
}

static bool has_plain_init(const sim_sfpu_op *op) {
  return sim_sfpu_is_first_of_family(op) && op->shape != SIM_SHAPE_SEEDED && !op->own_init &&
         !op->has_modes;
}

/* For each shape, macros that call X(row, stem, init): TANTO_SFPU_ with each op of the contract,
   and TANTO_PLAIN_ with those whose Metal call has nothing but the shape's parameters. */
static void list_sfpu(metal_bytes *text, const char *prefix, bool only_plain) {
  for (sim_sfpu_shape shape = 0; shape < SIM_SHAPE_OTHER; shape++) {
    metal_print(text, "#define TANTO_%s_%s(X)", prefix, sim_sfpu_shape_names[shape]);
    SIM_EACH_SFPU_OP(op) {
      if (op->shape == shape && !op->tanto_only && !(only_plain && (op->own_row || op->has_modes)))
        metal_print(text, " X(%s, %s, %s)", op->metal, op->stem, op->init);
    }
    metal_print(text, "\n");
  }
}

void metal_generate_declarations(metal_bytes *text) {
  metal_print(text, "#pragma once\nnamespace _sim {\n");
  SIM_EACH_PRIMITIVE(row)
    if (is_declared(row) && row->api != SIM_FOR_CONTRACT) declare(text, row);
  metal_print(text, "}\nnamespace _contract {\nusing namespace _sim;\n");
  SIM_EACH_PRIMITIVE(row)
    if (row->api == SIM_FOR_CONTRACT) declare(text, row);
  metal_print(text, "}\n");
  list_sfpu(text, "SFPU", false);
  list_sfpu(text, "PLAIN", true);
  metal_print(text, "#define TANTO_PLAIN_INITS(X)");
  SIM_EACH_SFPU_OP(op) {
    if (has_plain_init(op)) metal_print(text, " X(%s)", op->init);
  }
  metal_print(text, "\n");
}

/* The loader replaces a call of the short form with its ecall. */
static void add_stub(metal_bytes *text, const sim_primitive *row) {
  char symbol[96];
  snprintf(symbol, sizeof symbol, is_declared(row) ? "%s.%u" : "%s", row->name, row->number);
  uint32_t words = 0;
  for (uint32_t i = 0; i < row->parameter_count; i++) words += row->parameters[i].words;
  bool spills = words > REGISTER_WORDS;
  metal_print(text, ".section .text.%s,\"ax\"\n.p2align 2\n.weak %s\n%s:\n", symbol, symbol,
              symbol);
  if (spills) metal_print(text, "mv t1, s2\nmv t2, s3\nlw s2, 0(sp)\nlw s3, 4(sp)\n");
  metal_print(text, "lui t0, %%hi(%u)\naddi t0, t0, %%lo(%u)\necall\n", row->number, row->number);
  metal_print(text, "%sret\n", spills ? "mv s2, t1\nmv s3, t2\n" : "");
}

void metal_generate_stubs(metal_bytes *text) {
  SIM_EACH_PRIMITIVE(row)
    if (row->api != SIM_FOR_TANTO && !row->width_varies) add_stub(text, row);
}

/* `bits` lists the lowest bit of each argument. */
static void add_word(metal_bytes *text, const char *name, unsigned opcode, const char *bits,
                     bool is_sfpus) {
  char arguments[32] = "", fields[128] = "";
  for (char argument = 'a'; *bits; argument++, bits += strspn(bits, ", ")) {
    int digits = (int)strcspn(bits, ",");
    sprintf(strchr(fields, 0), " + ((%c) << %.*s)", argument, digits, bits);
    bits += digits;
    sprintf(strchr(arguments, 0), "%c%c%s", argument == 'a' ? '(' : ',', argument,
            *bits ? "" : ")");
  }
  metal_print(text, "#define TT_OP_%s%s TT_OP(%u, 0%s)\n", name, arguments, opcode, fields);
  for (const char *const *prefix = (const char *const[]){"TT", "TTI", NULL}; *prefix; prefix++)
    metal_print(text, "#define %s_%s%s %s(TT_OP_%s%s)\n", *prefix, name, arguments,
                is_sfpus ? "TANTO_SFPU_WORD" : "INSTRUCTION_WORD", name, arguments);
}

void metal_generate_words(metal_bytes *text) {
#define BITS(layout, ...) #__VA_ARGS__,
  static const char *const layouts[] = {SIM_SFPU_LAYOUTS(BITS)};
#define OP(name, ...) #name ", "
  metal_print(text, "#pragma once\nnamespace _sim {\nenum Op : uint32_t { UNKNOWN, %s };\n",
              SIM_SFPU_WORDS(OP) SIM_SFPU_NOTIONS(OP));
#define NUMBER(name, value) "constexpr uint32_t " #name " = " #value ";\n"
  metal_print(text, "%s}\n", SIM_SFPU_NUMBERS(NUMBER));
#define WORD(name, opcode, layout, unit, ...) \
  add_word(text, #name, opcode, layouts[SIM_LAYOUT_##layout], SIM_ON_##unit != SIM_ON_OTHER);
  SIM_SFPU_WORDS(WORD)
}
