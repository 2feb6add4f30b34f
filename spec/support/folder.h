/* A temporary folder, for C tests that make files. */
#pragma once

#include <ftw.h>
#include <limits.h>
#include <unistd.h>

#include "spec/support/check.h"

/* Makes an empty folder the current one. Returns its real path, which lasts until the next call. */
static inline char *enter_new_folder(void) {
  static char path[PATH_MAX];
  char draft[] = "/tmp/tanto-test-XXXXXX";
  CHECK(mkdtemp(draft) && chdir(draft) == 0 && getcwd(path, sizeof path));
  return path;
}

static inline int remove_entry(const char *path, const struct stat *about, int kind,
                               struct FTW *walk) {
  (void)about, (void)kind, (void)walk;
  return remove(path);
}

static inline void remove_folder(const char *path) {
  CHECK(nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
}
