#include "sim/chip/print.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/chip/fault.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

int sim_send_lines(const sim_kernel *kernel, const char *text, size_t bytes) {
  enum { LONGEST_LINE = SIM_TEXT_BYTES / 2 };
  const sim_launch *launch = kernel->chip->launch;
  if (!launch->print) return 0;
  sim_xy at = sim_logical_xy(kernel->chip->arch, kernel->core->index);
  sim_text line;
  pthread_mutex_lock(&lock);
  size_t done = 0;
  int failure;
  do {
    size_t length = sim_min(bytes - done, LONGEST_LINE);
    const char *end = memchr(text + done, '\n', length);
    if (end) length = (size_t)(end - text) - done;
    sim_text_clear(&line);
    sim_text_add(&line, "(%u,%u) %s: %.*s", at.x, at.y, sim_kernel_name(kernel), (int)length,
                 text + done);
    failure = launch->print(launch->print_data, line.chars);
    done += length + (end != NULL);
  } while (done < bytes && !failure);
  pthread_mutex_unlock(&lock);
  return failure;
}

sim_step sim_print(sim_kernel *kernel, const char *text, size_t bytes) {
  int failure = sim_send_lines(kernel, text, bytes);
  if (!failure) return SIM_OK;
  return sim_fail(kernel, TANTO_IO, "cannot write standard output: %s", strerror(failure));
}

void sim_print_number(sim_text *text, double value, bool is_float) {
  char digits[32];
  for (int precision = 6; precision <= 17; precision++) {
    snprintf(digits, sizeof digits, "%.*g", precision, value);
    double back = is_float ? strtof(digits, NULL) : strtod(digits, NULL);
    if (back == value) break;
  }
  /* The host may have a locale with a decimal comma. */
  char *comma = strchr(digits, ',');
  if (comma) *comma = '.';
  sim_text_add(text, "%s", digits);
}
