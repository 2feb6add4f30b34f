#include "sim/api/metal/messages.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/chip/fault.h"
#include "sim/chip/print.h"

enum { LINE_BYTES = 4096, MAX_DIGITS = 64 };

typedef struct sim_messages {
  char line[LINE_BYTES];
  size_t length;
} messages;

static sim_step open_messages(sim_kernel *kernel) {
  if (!kernel->messages) kernel->messages = calloc(1, sizeof(messages));
  if (kernel->messages) return SIM_OK;
  sim_fail(kernel, TANTO_OUT_OF_MEMORY, "no host memory for the kernel's messages");
  return SIM_FAILED;
}

static sim_step add_character(sim_kernel *kernel, char character) {
  messages *m = kernel->messages;
  m->line[m->length++] = character;
  if (character != '\n' && m->length < LINE_BYTES) return SIM_OK;
  size_t length = m->length;
  m->length = 0;
  return sim_print(kernel, m->line, length);
}

void sim_messages_end(sim_kernel *kernel) {
  const messages *m = kernel->messages;
  if (m && m->length > 0) sim_send_lines(kernel, m->line, m->length);
  free(kernel->messages);
  kernel->messages = NULL;
}

static sim_step print_text(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(open_messages(kernel));
  for (uint32_t i = 0; i < words[1]; i++) {
    uint8_t *character;
    SIM_TRY(sim_bytes_at(kernel, words[0] + i, 1, &character));
    if (!*character) break;
    SIM_TRY(add_character(kernel, (char)*character));
  }
  return SIM_OK;
}

static sim_step print_number(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(open_messages(kernel));
  uint64_t bits = (uint64_t)words[1] << 32 | words[0];
  int width = (int)sim_min(words[3], MAX_DIGITS), precision = (int)sim_min(words[4], MAX_DIGITS);
  double real;
  memcpy(&real, &bits, sizeof real);
  char text[512];
  switch (words[2]) {
  case 'd': snprintf(text, sizeof text, "%*" PRId64, width, (int64_t)bits); break;
  case 'x': snprintf(text, sizeof text, "%*" PRIx64, width, bits); break;
  case 'o': snprintf(text, sizeof text, "%*" PRIo64, width, bits); break;
  case 'e': snprintf(text, sizeof text, "%*.*e", width, precision, real); break;
  case 'f': snprintf(text, sizeof text, "%*.*f", width, precision, real); break;
  case 'g': snprintf(text, sizeof text, "%*.*g", width, precision, real); break;
  default: snprintf(text, sizeof text, "%*" PRIu64, width, bits);
  }
  for (const char *c = text; *c; c++) SIM_TRY(add_character(kernel, *c));
  return SIM_OK;
}

static sim_step fail_assertion(sim_kernel *kernel, uint32_t *words) {
  char text[512] = "";
  for (uint32_t i = 0; i + 1 < sizeof text; i++) {
    uint8_t *character;
    SIM_TRY(sim_bytes_at(kernel, words[0] + i, 1, &character));
    if (!*character) break;
    text[i] = (char)*character;
  }
  kernel->primitive = NULL;
  return sim_fail(kernel, TANTO_ASSERTION, "%s", text);
}

static const sim_primitive rows[] = {
    {"print_text", "uint32 address, uint32 limit", SIM_IN_ANY, print_text,
     "Adds a C string to the kernel's output."},
    {"print_number", "uint64 bits, uint32 letter, uint32 width, uint32 precision", SIM_IN_ANY,
     print_number, "Adds a number to the kernel's output, as printf's letter would."},
    {"fail_assertion", "uint32 text", SIM_IN_ANY, fail_assertion, "Fails the launch."},
};
SIM_GROUP(metal_messages) { SIM_ADD_ROWS(SIM_FOR_HEADERS, rows); }
