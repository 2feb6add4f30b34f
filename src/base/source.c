#include "src/base/source.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/base/embedded.h"
#include "src/base/file.h"

void host_source_free(host_source *source) {
  free(source->path);
  free(source->text);
  *source = (host_source){0};
}

static tanto_status make_room(host_source *source, size_t bytes) {
  if (bytes > HOST_MAX_SOURCE_BYTES)
    return host_fail(TANTO_COMPILE, "%s has %zu bytes, but a source can have at most %d",
                     source->path, bytes, HOST_MAX_SOURCE_BYTES);
  source->text = host_allocate(bytes + 1, 1);
  return source->text ? TANTO_OK : TANTO_OUT_OF_MEMORY;
}

static tanto_status take_text(host_source *source, const char *text, size_t bytes) {
  HOST_TRY(make_room(source, bytes));
  memcpy(source->text, text, bytes);
  source->bytes = bytes;
  return TANTO_OK;
}

bool host_is_stock(const char *path) {
  return strncmp(path, HOST_STOCK_PREFIX, strlen(HOST_STOCK_PREFIX)) == 0;
}

static tanto_status read_stock(host_source *source) {
  static const char folder[] = "kernels/";
  const char *name = source->path + strlen(HOST_STOCK_PREFIX);
  for (const host_embedded *file = host_embedded_files; file->path; file++)
    if (strncmp(file->path, folder, strlen(folder)) == 0 &&
        strcmp(file->path + strlen(folder), name) == 0)
      return take_text(source, file->text, file->bytes);
  return TANTO_OK;
}

static tanto_status read_file(host_source *source) {
  source->is_forbidden = !host_allows_file(source->path, TANTO_FILE_READ);
  if (source->is_forbidden) return TANTO_OK;
  if (access(source->path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR)) return TANTO_OK;
  int file;
  size_t size;
  HOST_TRY(host_file_open(source->path, &file, &size));
  tanto_status status = make_room(source, size);
  if (status == TANTO_OK) status = host_file_read(source->path, file, source->text, &size);
  source->bytes = size;
  close(file);
  return status;
}

tanto_status host_source_skip_mark(const char *path, const char *text, size_t *skipped) {
  static const char mark[] = "\xEF\xBB\xBF";
  *skipped = strncmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
  if (strncmp(text, "\xFF\xFE", 2) != 0 && strncmp(text, "\xFE\xFF", 2) != 0) return TANTO_OK;
  host_fail(TANTO_COMPILE, "%s:1: the file is UTF-16: save it as UTF-8", path);
  sim_error_place(host_error(), path, 1);
  return TANTO_COMPILE;
}

/* Reads the path, unless `text` is given. */
static tanto_status make_source(const char *path, const char *text, size_t bytes,
                                host_source *source) {
  *source = (host_source){host_allocate(strlen(path) + 1, 1)};
  if (!source->path) return TANTO_OUT_OF_MEMORY;
  memcpy(source->path, path, strlen(path) + 1);
  tanto_status status = text                  ? take_text(source, text, bytes)
                        : host_is_stock(path) ? read_stock(source)
                                              : read_file(source);
  size_t skipped = 0;
  if (status == TANTO_OK && source->text)
    status = host_source_skip_mark(path, source->text, &skipped);
  if (skipped) memmove(source->text, source->text + skipped, (source->bytes -= skipped) + 1);
  if (status != TANTO_OK) host_source_free(source);
  return status;
}

tanto_status host_source_read(const char *path, host_source *source) {
  return make_source(path, NULL, 0, source);
}

typedef struct search {
  const char *path;
  host_source *source;
  sim_text tried;
  bool met_forbidden;
} search;

static tanto_status try_in(search *s, const char *folder, size_t length, const char *separator) {
  if (s->source->text) return TANTO_OK;
  char joined[PATH_MAX];
  int needed = snprintf(joined, sizeof joined, "%.*s%s%s", (int)length, folder, separator, s->path);
  if (needed < 0 || (size_t)needed >= sizeof joined)
    return host_fail(TANTO_IO, "a kernel's path is longer than %d bytes", PATH_MAX - 1);
  sim_text_add(&s->tried, "\n  %s", joined);
  HOST_TRY(host_source_read(joined, s->source));
  s->met_forbidden |= s->source->is_forbidden;
  if (!s->source->text) host_source_free(s->source);
  return TANTO_OK;
}

static tanto_status try_variable(search *s, const char *name) {
  const char *list = getenv(name);
  while (list && *list) {
    size_t length = strcspn(list, ":");
    if (length > 0) HOST_TRY(try_in(s, list, length, "/"));
    list += length + (list[length] == ':');
  }
  return TANTO_OK;
}

tanto_status host_source_of_kernel(const char *path, const tanto_kernel_options *options,
                                   host_source *source) {
  if (options->source) {
    size_t bytes = options->source_bytes ? options->source_bytes : strlen(options->source);
    return make_source(path, options->source, bytes, source);
  }
  *source = (host_source){0};
  search s = {path, source};
  bool relative = path[0] != '/' && !host_is_stock(path);
  if (relative && options->folder && strcmp(options->folder, ".") != 0)
    HOST_TRY(try_in(&s, options->folder, strlen(options->folder), "/"));
  HOST_TRY(try_in(&s, "", 0, ""));
  if (relative) {
    HOST_TRY(try_variable(&s, "TANTO_KERNEL_PATH"));
    HOST_TRY(try_variable(&s, "TT_METAL_HOME"));
    HOST_TRY(try_in(&s, "", 0, HOST_STOCK_PREFIX));
  }
  if (source->text) return TANTO_OK;
  if (strchr(path, '{') && strchr(path, '('))
    return host_fail(TANTO_IO,
                     "this kernel's path looks like source code: give code as the option 'source'");
  if (s.met_forbidden) return host_refuse_file(path, TANTO_FILE_READ);
  return host_fail(TANTO_IO, "there is no kernel '%s'. These were tried:%s", path, s.tried.chars);
}

host_lua_message host_split_lua_message(const char *message) {
  static const char quoted[] = "[string \"";
  const char *quote_end =
      strncmp(message, quoted, strlen(quoted)) == 0 ? strstr(message, "\"]:") : NULL;
  for (const char *colon = quote_end ? quote_end : message; (colon = strchr(colon, ':')); colon++) {
    char *rest;
    unsigned long line = strtoul(colon + 1, &rest, 10);
    if (line > 0 && strncmp(rest, ": ", 2) == 0)
      return (host_lua_message){(int)(colon - message), (uint32_t)line, rest + 2};
  }
  return (host_lua_message){.text = message};
}
