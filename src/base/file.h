/* Users' files, under the caller's limits. To write one, see atomic_file.h. */
#pragma once

#include "src/base/object.h"

/* Opens a regular file to read. */
tanto_status host_file_open(const char *path, int *file, size_t *bytes);
/* Reads up to `*bytes`, and says how many there were. */
tanto_status host_file_read(const char *path, int file, void *into, size_t *bytes);

/* Like realpath into PATH_MAX bytes, but the end of the path, or of its links, need not exist. */
bool host_real_path(const char *path, char *real);
/* Whether a path, such as /dev/stdout, stands for a file that a process has open. Then `descriptor`
   is this process's own for it, or -1. */
bool host_is_open_file(const char *path, int *descriptor);
