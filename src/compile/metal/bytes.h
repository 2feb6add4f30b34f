/* Growing byte strings, and the files that hold them. */
#pragma once

#include <limits.h>
#include <string.h>
#include <xxhash.h>

#include "sim/tables/arch.h"
#include "src/base/object.h"

/* Running out of memory is noted in `failed`, so that a writer checks once, at its end. */
typedef struct metal_bytes {
  char *at; /* with a NUL after it; NULL until something is added */
  size_t size, capacity;
  bool failed;
} metal_bytes;

void metal_add(metal_bytes *bytes, const void *from, size_t size);
void metal_print(metal_bytes *bytes, const char *format, ...) SIM_PRINTF(2, 3);
tanto_status metal_check(const metal_bytes *bytes);
void metal_free(metal_bytes *bytes);

/* A list of strings is bytes in which each string keeps its NUL. */
void metal_add_string(metal_bytes *list, const char *format, ...) SIM_PRINTF(2, 3);
/* The position of a string, which is added if it is new. */
uint32_t metal_intern(metal_bytes *list, const char *string);
/* Pointers to the strings, and a NULL, for the caller to free. NULL, reported, on failure. */
const char **metal_strings(const metal_bytes *list, size_t *count);

#define METAL_EACH_STRING(string, list)                                                   \
  for (const char *string = (list)->at; (string) && (string) < (list)->at + (list)->size; \
       (string) += strlen(string) + 1)

typedef struct metal_path {
  char text[PATH_MAX];
} metal_path;

/* Empty, and so the name of no file, if it would be too long. */
metal_path metal_join(const char *folder, const char *name);
metal_path metal_folder_of(const char *path);
/* What follows `folder` and its slash in `path`, or NULL. */
const char *metal_within(const char *folder, const char *path);
bool metal_make_folders(const char *path);
void metal_remove_tree(const char *path);

/* Adds a regular file's content. False, with nothing reported, if it cannot. */
bool metal_read(const char *path, metal_bytes *bytes);
/* Readers see the old content or the new, never a part. Makes the folders that it needs. */
tanto_status metal_write(const char *path, const metal_bytes *bytes);
