/* Users' files, under the caller's limits. To write one, see draft.h. */
#ifndef HOST_FILE_H
#define HOST_FILE_H

#include "object.h"

/* Opens a regular file to read. */
tanto_status host_file_open(const char *path, int *file, size_t *bytes);
/* Reads up to `*bytes`, and says how many there were. */
tanto_status host_file_read(const char *path, int file, void *into, size_t *bytes);

/* Like realpath into PATH_MAX bytes, but the end of the path, or of its links, need not exist. */
bool host_real_path(const char *path, char *real);
/* The process's descriptor that a path such as /dev/stdout stands for, or -1. */
int host_descriptor_at(const char *path);

#endif
