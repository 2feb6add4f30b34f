#include "src/compile/metal/bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/base/atomic_file.h"

enum { MAX_BYTES = 256 << 20 };

/* Where `size` more bytes and a NUL can go, or NULL. */
static char *room(metal_bytes *bytes, size_t size) {
  if (size > MAX_BYTES - bytes->size) bytes->failed = true;
  if (!bytes->failed && bytes->size + size >= bytes->capacity) {
    size_t capacity = 2 * (bytes->size + size) + 256;
    char *grown = realloc(bytes->at, capacity);
    if (grown) *bytes = (metal_bytes){grown, bytes->size, capacity};
    else bytes->failed = true;
  }
  return bytes->failed ? NULL : bytes->at + bytes->size;
}

void metal_add(metal_bytes *bytes, const void *from, size_t size) {
  char *to = room(bytes, size);
  if (!to) return;
  if (size > 0) memcpy(to, from, size);
  to[size] = 0;
  bytes->size += size;
}

SIM_PRINTF(2, 0) static void add_formatted(metal_bytes *bytes, const char *format, va_list args) {
  char *text;
  int size = vasprintf(&text, format, args);
  if (size < 0) {
    bytes->failed = true;
    return;
  }
  metal_add(bytes, text, (size_t)size);
  free(text);
}

void metal_print(metal_bytes *bytes, const char *format, ...) {
  va_list args;
  va_start(args, format);
  add_formatted(bytes, format, args);
  va_end(args);
}

void metal_add_string(metal_bytes *list, const char *format, ...) {
  va_list args;
  va_start(args, format);
  add_formatted(list, format, args);
  va_end(args);
  metal_add(list, "", 1);
}

tanto_status metal_check(const metal_bytes *bytes) {
  if (!bytes->failed) return TANTO_OK;
  host_fail(TANTO_OUT_OF_MEMORY, "no host memory to compile a Metal kernel");
  return TANTO_OUT_OF_MEMORY;
}

void metal_free(metal_bytes *bytes) {
  free(bytes->at);
  *bytes = (metal_bytes){0};
}

uint32_t metal_intern(metal_bytes *list, const char *string) {
  uint32_t position = 0;
  METAL_EACH_STRING(known, list) {
    if (strcmp(known, string) == 0) return position;
    position++;
  }
  metal_add(list, string, strlen(string) + 1);
  return position;
}

const char **metal_strings(const metal_bytes *list, size_t *count) {
  if (metal_check(list) != TANTO_OK) return NULL;
  *count = 0;
  METAL_EACH_STRING(string, list) *count += 1;
  const char **strings = host_allocate(*count + 1, sizeof *strings), **next = strings;
  if (strings)
    METAL_EACH_STRING(string, list) *next++ = string;
  return strings;
}

metal_path metal_join(const char *folder, const char *name) {
  metal_path path;
  if (!*folder || snprintf(path.text, sizeof path.text, "%s/%s", folder, name) >= PATH_MAX)
    path.text[0] = 0;
  return path;
}

metal_path metal_folder_of(const char *path) {
  metal_path folder = {"."};
  const char *slash = strrchr(path, '/');
  if (slash)
    snprintf(folder.text, sizeof folder.text, "%.*s", (int)(slash - path) + (slash == path), path);
  return folder;
}

const char *metal_within(const char *folder, const char *path) {
  size_t length = strlen(folder);
  return strncmp(folder, path, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

bool metal_make_folders(const char *path) {
  metal_path partial;
  snprintf(partial.text, sizeof partial.text, "%s", path);
  if (access(path, F_OK) == 0) return true;
  for (char *slash = strchr(partial.text, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = 0;
    mkdir(partial.text, S_IRWXU);
    *slash = '/';
  }
  return mkdir(path, S_IRWXU) == 0 || errno == EEXIST;
}

static int remove_one(const char *path, const struct stat *about, int type, struct FTW *walk) {
  (void)about, (void)type, (void)walk;
  remove(path);
  return 0;
}

void metal_remove_tree(const char *path) { nftw(path, remove_one, 8, FTW_DEPTH | FTW_PHYS); }

bool metal_read(const char *path, metal_bytes *bytes) {
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return false;
  struct stat about;
  char *to = fstat(file, &about) == 0 && S_ISREG(about.st_mode) ? room(bytes, (size_t)about.st_size)
                                                                : NULL;
  bool whole = to && read(file, to, (size_t)about.st_size) == about.st_size;
  if (whole) bytes->size += (size_t)about.st_size;
  if (to) bytes->at[bytes->size] = 0;
  close(file);
  return whole;
}

tanto_status metal_write(const char *path, const metal_bytes *bytes) {
  HOST_TRY(metal_check(bytes));
  metal_make_folders(metal_folder_of(path).text);
  host_draft draft = {0};
  HOST_TRY(host_draft_open_ours(&draft, path));
  host_draft_add(&draft, bytes->at, bytes->size);
  return host_draft_publish(&draft);
}
