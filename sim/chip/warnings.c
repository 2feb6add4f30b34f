#include "sim/chip/warnings.h"

#include <stdlib.h>
#include <string.h>

#include "sim/chip/fault.h"

typedef struct sim_warning {
  const char *format;
  uint32_t core;
  uint64_t count;
  sim_error error;
} sim_warning;

sim_error *sim_warnings_count(sim_warnings *warnings, const sim_kernel *kernel, tanto_status code,
                              const char *format) {
  sim_place place = sim_locate(kernel, kernel->site);
  uint32_t core = kernel->core->index;
  for (size_t i = 0; i < warnings->count; i++) {
    sim_warning *known = warnings->items[i];
    if (known->format != format || known->error.code != code || known->error.line != place.line ||
        strncmp(known->error.file, place.file, SIM_PATH_BYTES - 1) != 0)
      continue;
    known->count++;
    if (core >= known->core) return NULL;
    known->core = core;
    return &known->error;
  }
  sim_warning *fresh = warnings->count < SIM_MAX_WARNINGS ? malloc(sizeof *fresh) : NULL;
  if (!fresh) return NULL;
  *fresh = (sim_warning){format, core, 1};
  warnings->items[warnings->count++] = fresh;
  return &fresh->error;
}

const sim_error *sim_warning_at(const sim_warnings *warnings, size_t index) {
  return &warnings->items[index]->error;
}

static int by_place(const void *left, const void *right) {
  const sim_error *a = &(*(sim_warning *const *)left)->error;
  const sim_error *b = &(*(sim_warning *const *)right)->error;
  int order = strcmp(a->file, b->file);
  if (order == 0) order = (a->line > b->line) - (a->line < b->line);
  return order ? order : strcmp(a->message.chars, b->message.chars);
}

static const char *keep(char **room, const char *text) {
  char *kept = *room;
  *room = stpcpy(kept, text) + 1;
  return kept;
}

/* One block, with the texts after the list. */
static tanto_warning *publish(const sim_warnings *warnings) {
  size_t bytes = warnings->count * sizeof(tanto_warning);
  for (size_t i = 0; i < warnings->count; i++)
    bytes += warnings->items[i]->error.message.length + strlen(warnings->items[i]->error.file) + 2;
  tanto_warning *list = malloc(bytes);
  if (!list) return NULL;
  char *room = (char *)(list + warnings->count);
  for (size_t i = 0; i < warnings->count; i++) {
    const sim_error *error = &warnings->items[i]->error;
    const char *message = keep(&room, error->message.chars), *file = keep(&room, error->file);
    list[i] =
        (tanto_warning){error->code,   message,       file,          error->line,
                        error->kernel, error->core_x, error->core_y, warnings->items[i]->count};
  }
  return list;
}

void sim_warnings_hand_over(sim_warnings *warnings, const sim_launch *launch) {
  if (warnings->count == 0) return;
  qsort(warnings->items, warnings->count, sizeof(sim_warning *), by_place);
  launch->report->warnings = publish(warnings);
  launch->report->warning_count = launch->report->warnings ? warnings->count : 0;
  for (size_t i = 0; i < warnings->count; i++) {
    if (launch->warn) launch->warn(launch->warn_data, &warnings->items[i]->error);
    free(warnings->items[i]);
  }
  warnings->count = 0;
}

void sim_warnings_free(tanto_report *report) { free((void *)report->warnings); }
