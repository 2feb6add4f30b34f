/* Users' files, under the caller's limits. */
#ifndef HOST_FILE_H
#define HOST_FILE_H

#include <sys/uio.h>

#include "object.h"

/* Opens a regular file to read. */
tanto_status host_file_open(const char *path, int *file, size_t *bytes);
/* Reads up to `*bytes`, and says how many there were. */
tanto_status host_file_read(const char *path, int file, void *into, size_t *bytes);
/* Replaces a file whole, or fails and leaves it as it was. */
tanto_status host_file_write(const char *path, const struct iovec *parts, size_t count);

/* Like realpath into PATH_MAX bytes, but the end of the path need not exist. */
bool host_real_path(const char *path, char *real);

#endif
