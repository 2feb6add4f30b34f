#include "sim/base/json.h"

#include <utf8proc.h>

void sim_json_escape(FILE *file, const char *text, size_t bytes) {
  for (const char *at = text, *end = text + bytes; at < end;) {
    int32_t point;
    ssize_t length = utf8proc_iterate((const uint8_t *)at, end - at, &point);
    if (length < 0) fputs("\\ufffd", file);
    else if (point == '\n') fputs("\\n", file);
    else if (point == '"' || point == '\\') fprintf(file, "\\%c", point);
    else if (point < ' ' || point == '<' || point == 0x7F) fprintf(file, "\\u%04x", point);
    else fwrite_unlocked(at, 1, (size_t)length, file);
    at += length < 0 ? 1 : length;
  }
}
