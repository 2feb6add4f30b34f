/* libzip is loaded when it is first needed. It brings OpenSSL, which would slow every start. */
#pragma once

#include <zip.h>

#include "src/base/object.h"

/* clang-format off */
#define HOST_LIBZIP_FUNCTIONS(X)                                                              \
  X(source_function_create) X(source_seek_compute_offset) X(source_free) X(open_from_source)  \
  X(close) X(discard) X(get_error) X(get_num_entries) X(stat_index) X(fopen_index) X(fread)   \
  X(fclose) X(file_get_error) X(file_add) X(set_file_compression) X(file_set_dostime)         \
  X(file_set_external_attributes)
/* clang-format on */

/* Set once an archive has been opened. */
extern struct host_libzip {
#define HOST_LIBZIP_FIELD(name) __typeof__(zip_##name) *name;
  HOST_LIBZIP_FUNCTIONS(HOST_LIBZIP_FIELD)
#undef HOST_LIBZIP_FIELD
} host_libzip;

/* Opens the archive that the callback gives access to. If libzip refuses it, `*archive` is NULL and
   `*code` says why. */
tanto_status host_libzip_open(zip_source_callback access, void *data, int flags, zip_t **archive,
                              int *code);

/* The answers that all our callbacks share. `size` is that of what the callback reads. */
zip_int64_t host_libzip_answer(zip_source_cmd_t command, void *data, uint64_t size);
