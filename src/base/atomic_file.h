/* A file that is being written. It has no name until it is whole, so however the process ends, the
   path has the old file or the new one. Terminals, pipes and the like are written in place. */
#pragma once

#include <stdio.h>

#include "src/base/object.h"

/* It starts zeroed. */
typedef struct host_draft {
  FILE *file;   /* NULL unless it is open. Only our own threads may write to it directly */
  char *path;   /* as it was given */
  char *real;   /* the file to replace; NULL for a draft that is written in place */
  bool has_old; /* that file exists */
  int failure;  /* the errno of the first write that failed */
} host_draft;

/* Under the caller's limits. Fails if the file could not be replaced. */
tanto_status host_draft_open(host_draft *draft, const char *path);
/* For the library's own files, which no limit covers. */
tanto_status host_draft_open_ours(host_draft *draft, const char *path);
void host_draft_add(host_draft *draft, const void *data, size_t bytes);
/* The same on a caller's thread. It fails at once, and stops when the caller must, even if a pipe
   is full. */
tanto_status host_draft_write(host_draft *draft, const void *data, size_t bytes);
/* These two close it, and do nothing unless it is open. */
tanto_status host_draft_publish(host_draft *draft);
void host_draft_discard(host_draft *draft);
