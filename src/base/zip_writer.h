/* Writes a zip archive into a draft, through libzip. The same members give the same bytes. */
#pragma once

#include "src/base/atomic_file.h"

/* Gives the next bytes of the members' contents, which follow each other in their order. */
typedef tanto_status host_zip_supply(void *data, void *into, size_t bytes);

/* It starts zeroed, except for its first three fields. The draft must be open. */
typedef struct host_zip_writer {
  host_draft *draft;
  host_zip_supply *supply;
  void *data;
  struct zip *archive;
  uint64_t at, end;
  /* A member's header is completed after its data, so a pipe gets nothing past `sent` until
     then. */
  uint64_t sent;
  uint8_t *held;
  size_t room;
  host_charge charge;
  tanto_status failure; /* already reported */
} host_zip_writer;

/* Declares a member. Its name is UTF-8. */
tanto_status host_zip_add(host_zip_writer *writer, const char *name, uint64_t bytes,
                          bool compresses);
/* Writes them all, of which there must be at least one. */
tanto_status host_zip_write(host_zip_writer *writer);
void host_zip_writer_close(host_zip_writer *writer);
