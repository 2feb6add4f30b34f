/* The members of a zip archive, through libzip. A failure's cause is reported without the path. */
#pragma once

#include "src/base/input.h"

/* It starts zeroed, but for an input that is whole. */
typedef struct host_zip_reader {
  const host_input *input;
  struct zip *archive;
  struct zip_file *member;
  uint64_t members;
  uint64_t at;          /* how far in the input it has read */
  uint64_t lowest;      /* of the offsets that it has read for this member */
  uint64_t left;        /* of the member's content */
  host_charge charge;   /* for the directory */
  tanto_status failure; /* already reported */
} host_zip_reader;

typedef struct host_zip_member {
  const char *name;
  uint64_t bytes, packed_bytes;
  unsigned method;
  bool is_encrypted;
} host_zip_member;

tanto_status host_zip_reader_open(host_zip_reader *reader);
tanto_status host_zip_describe(host_zip_reader *reader, uint64_t index, host_zip_member *member);
/* Starts on a member's content. */
tanto_status host_zip_enter(host_zip_reader *reader, uint64_t index);
/* Its checksum is tested with its last byte. */
tanto_status host_zip_read(host_zip_reader *reader, void *into, size_t bytes);
void host_zip_reader_close(host_zip_reader *reader);
