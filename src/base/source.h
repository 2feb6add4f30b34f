/* Finding and reading kernel sources. A path that starts with "tanto:" names a stock kernel. */
#pragma once

#include "src/base/object.h"

#define HOST_STOCK_PREFIX "tanto:"

enum { HOST_MAX_SOURCE_BYTES = 4 << 20 };

typedef struct host_source {
  char *path;
  char *text; /* with a NUL after it; NULL if there is no such file */
  size_t bytes;
  bool is_forbidden; /* to the caller, who may not learn whether it exists: it has no text */
} host_source;

/* A missing or forbidden file is no failure. Free the source unless this fails. */
tanto_status host_source_read(const char *path, host_source *source);
/* The options' own text, or else the first file found along the search path. */
tanto_status host_source_of_kernel(const char *path, const tanto_kernel_options *options,
                                   host_source *source);
/* Every source goes through this. It measures UTF-8's byte order mark, and refuses UTF-16's. */
tanto_status host_source_skip_mark(const char *path, const char *text, size_t *skipped);
void host_source_free(host_source *source);

bool host_is_stock(const char *path);

/* Lua's "name:line: text". The line is 0 if the message starts with no such place. */
typedef struct host_lua_message {
  int name_bytes;
  uint32_t line;
  const char *text;
} host_lua_message;
host_lua_message host_split_lua_message(const char *message);
