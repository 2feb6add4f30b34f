#include "sim/base/error.h"

#include <stdio.h>
#include <string.h>

#define STATUS_NAME(upper, lower) #lower,
const char *const sim_status_names[] = {TANTO_STATUS_MAP(STATUS_NAME) NULL};

void sim_text_clear(sim_text *text) {
  text->length = 0;
  text->chars[0] = '\0';
}

void sim_text_vadd(sim_text *text, const char *format, va_list args) {
  size_t room = sizeof text->chars - text->length;
  int wanted = vsnprintf(text->chars + text->length, room, format, args);
  if (wanted >= 0 && (size_t)wanted < room) {
    text->length += (size_t)wanted;
    return;
  }
  text->length = sizeof text->chars - 1;
  memcpy(text->chars + text->length - 3, "...", 4);
}

void sim_text_add(sim_text *text, const char *format, ...) {
  va_list args;
  va_start(args, format);
  sim_text_vadd(text, format, args);
  va_end(args);
}

tanto_status sim_error_vset(sim_error *error, tanto_status code, const char *format, va_list args) {
  error->code = code;
  error->file[0] = '\0';
  error->line = 0;
  error->kernel = error->limit = NULL;
  error->core_x = error->core_y = 0;
  sim_text_clear(&error->message);
  sim_text_add(&error->message, "%s: ", sim_status_names[code]);
  sim_text_vadd(&error->message, format, args);
  return code;
}

tanto_status sim_error_set(sim_error *error, tanto_status code, const char *format, ...) {
  va_list args;
  va_start(args, format);
  sim_error_vset(error, code, format, args);
  va_end(args);
  return code;
}

void sim_error_place(sim_error *error, const char *file, uint32_t line) {
  snprintf(error->file, sizeof error->file, "%s", file);
  error->line = line;
}

int sim_name_index(const char *const *names, const char *name) {
  for (int i = 0; names[i]; i++)
    if (strcmp(names[i], name) == 0) return i;
  return -1;
}
