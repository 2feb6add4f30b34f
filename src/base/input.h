/* A file or a pipe that can be read at any offset. What comes from a pipe is kept in memory, which
   counts against the caller's limit. */
#pragma once

#include "src/base/object.h"

typedef struct host_input {
  int file;
  bool is_whole;  /* no more will arrive */
  uint64_t bytes; /* of a file, or that a pipe has given so far */
  uint8_t *kept;  /* the bytes that have been read from a pipe */
  size_t room, forgotten;
  host_charge charge;
} host_input;

/* Under the caller's limits. It must be closed even after a failure. */
tanto_status host_input_open(host_input *input, const char *path);
/* Reads more from a pipe, but not past `end`. It waits only briefly, so that the caller can be
   stopped. */
tanto_status host_input_await(host_input *input, uint64_t end);
/* Reads bytes that have arrived. This and host_input_await report a failure without the path. */
tanto_status host_input_read(const host_input *input, uint64_t offset, void *into, size_t bytes);
/* Frees what is kept from `*first` to `end`, and moves `*first` past that. */
void host_input_forget(host_input *input, uint64_t *first, uint64_t end);
void host_input_close(host_input *input);
