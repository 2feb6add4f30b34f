/* Reports. They have a fixed size, so that running out of memory can be reported too. */
#pragma once

#include <stdarg.h>

#include "sim/base/basics.h"

#define SIM_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

enum { SIM_TEXT_BYTES = 8192, SIM_PATH_BYTES = 1024 };

/* Text that ends in "..." once it is full. */
typedef struct sim_text {
  size_t length;
  char chars[SIM_TEXT_BYTES];
} sim_text;

typedef struct sim_error {
  tanto_status code;
  sim_text message;          /* starts with the code's name */
  char file[SIM_PATH_BYTES]; /* empty when no source is to blame */
  uint32_t line;
  const char *kernel; /* the kind's name, or NULL when no kernel ran */
  uint32_t core_x, core_y;
  const char *limit; /* the name of the one that a `denied` error met, else NULL */
} sim_error;

/* By tanto_status, and ended by NULL like every list of names here. */
extern const char *const sim_status_names[];

void sim_text_clear(sim_text *text);
void sim_text_add(sim_text *text, const char *format, ...) SIM_PRINTF(2, 3);
void sim_text_vadd(sim_text *text, const char *format, va_list args) SIM_PRINTF(2, 0);

/* Starts a report afresh, and returns its code. */
tanto_status sim_error_set(sim_error *error, tanto_status code, const char *format, ...)
    SIM_PRINTF(3, 4);
tanto_status sim_error_vset(sim_error *error, tanto_status code, const char *format, va_list args)
    SIM_PRINTF(3, 0);
void sim_error_place(sim_error *error, const char *file, uint32_t line);

/* The position of `name` in a list of names, or -1. */
int sim_name_index(const char *const *names, const char *name);

static inline const char *sim_plural(uint64_t count) { return count == 1 ? "" : "s"; }
