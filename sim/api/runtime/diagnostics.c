/* A Tanto kernel's messages: print, assert, and the checks that its compiler adds. */
#include <inttypes.h>

#include "sim/api/runtime/words.h"
#include "sim/chip/fault.h"
#include "sim/chip/print.h"

typedef struct item {
  uint32_t kind;
  uint32_t words[2]; /* of a text: its address and its bytes */
} item;

enum { TEXT, SIGNED, UNSIGNED, HEX, BOOL, FLOAT, DOUBLE };

static sim_step add_item(sim_kernel *kernel, item it, sim_text *text) {
  uint64_t wide = sim_wide_in(it.words);
  uint8_t *chars;
  switch (it.kind) {
  case TEXT:
    SIM_TRY(sim_bytes_at(kernel, it.words[0], it.words[1], &chars));
    sim_text_add(text, "%.*s", (int)it.words[1], (const char *)chars);
    break;
  case SIGNED: sim_text_add(text, "%" PRId64, (int64_t)wide); break;
  case UNSIGNED: sim_text_add(text, "%" PRIu64, wide); break;
  case HEX: sim_text_add(text, "0x%" PRIx64, wide); break;
  case BOOL: sim_text_add(text, "%s", wide ? "true" : "false"); break;
  case FLOAT: sim_print_number(text, sim_float_of(it.words[0]), true); break;
  default: sim_print_number(text, sim_double_in(it.words), false);
  }
  return SIM_OK;
}

enum { PRINTS, FAILS };

static sim_step say(sim_kernel *kernel, uint32_t *words) {
  uint32_t count = (uint32_t)sim_min(words[1], SIM_TEXT_BYTES);
  uint8_t *items;
  SIM_TRY(sim_bytes_at(kernel, words[0], count * (uint32_t)sizeof(item), &items));
  sim_text text;
  sim_text_clear(&text);
  for (size_t i = 0; i < count; i++) {
    item it;
    memcpy(&it, items + i * sizeof it, sizeof it);
    if (i > 0) sim_text_add(&text, " ");
    SIM_TRY(add_item(kernel, it, &text));
  }
  if (kernel->primitive->variant == FAILS) {
    kernel->primitive = NULL; /* the kernel's author did not call it by this name */
    return sim_fail(kernel, TANTO_ASSERTION, "%s", text.chars);
  }
  return sim_print(kernel, text.chars, strlen(text.chars));
}

static sim_step bad_index(sim_kernel *kernel, uint32_t *words) {
  kernel->primitive = NULL;
  return sim_fail(kernel, TANTO_OUT_OF_BOUNDS, "index %" PRId64 " is outside an array of %u",
                  (int64_t)sim_wide_in(words), words[2]);
}

static sim_step no_result(sim_kernel *kernel, uint32_t *words) {
  (void)words;
  kernel->primitive = NULL;
  return sim_fail(kernel, TANTO_ILLEGAL_INSTRUCTION, "the function ends without returning a value");
}

static const sim_primitive rows[] = {
    {"tanto_print", "uint32 items, uint32 count", SIM_IN_ANY, say, "Prints a line.", PRINTS},
    {"tanto_assert", "uint32 items, uint32 count", SIM_IN_ANY, say, "Fails with a message.", FAILS},
    {"tanto_bad_index", "int64 index, uint32 length", SIM_IN_ANY, bad_index,
     "Fails for an index outside its array."},
    {"tanto_no_result", "", SIM_IN_ANY, no_result, "Fails for a missing return."},
};
SIM_GROUP(runtime_report) { SIM_ADD_ROWS(SIM_FOR_COMPILERS, rows); }
