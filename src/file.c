#include "file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool append(char *real, const char *name, size_t length) {
  size_t end = strcmp(real, "/") == 0 ? 0 : strlen(real);
  return (size_t)snprintf(real + end, PATH_MAX - end, "/%.*s", (int)length, name) < PATH_MAX - end;
}

bool host_real_path(const char *path, char *real) {
  char known[PATH_MAX];
  if (snprintf(known, sizeof known, "%s%s", path[0] == '/' ? "" : "./", path) >= PATH_MAX)
    return false;
  size_t whole = strlen(known);
  while (!realpath(known[0] ? known : "/", real)) {
    char *slash = strrchr(known, '/');
    if (!slash) return false;
    *slash = '\0';
  }
  for (const char *name = known + strlen(known) + 1; name < known + whole; name += strlen(name) + 1)
    if (strcmp(name, "..") == 0 || (*name && !append(real, name, strlen(name)))) return false;
  return true;
}

static tanto_status cannot(const char *verb, const char *path, const char *reason) {
  return host_fail(TANTO_IO, "cannot %s %s: %s", verb, path, reason);
}

tanto_status host_file_open(const char *path, int *file, size_t *bytes) {
  *bytes = 0;
  *file = -1;
  HOST_TRY(host_may_open(path, TANTO_FILE_READ));
  /* Without O_NONBLOCK, opening a FIFO would hang. */
  *file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (*file < 0) return cannot("read", path, strerror(errno));
  struct stat about;
  if (fstat(*file, &about) == 0 && S_ISREG(about.st_mode)) {
    *bytes = (size_t)about.st_size;
    return TANTO_OK;
  }
  close(*file);
  *file = -1;
  return cannot("read", path, "it is not a regular file");
}

tanto_status host_file_read(const char *path, int file, void *into, size_t *bytes) {
  size_t wanted = *bytes;
  for (*bytes = 0; *bytes < wanted;) {
    ssize_t got = read(file, (char *)into + *bytes, wanted - *bytes);
    if (got == 0) break;
    if (got > 0) *bytes += (size_t)got;
    else if (errno != EINTR) return cannot("read", path, strerror(errno));
  }
  return TANTO_OK;
}

/* These return an errno, or 0. */
static int write_and_close(int file, const struct iovec *parts, size_t count) {
  int failure = 0;
  for (size_t i = 0; i < count; i++) {
    for (size_t done = 0; done < parts[i].iov_len && !failure;) {
      ssize_t put = write(file, (const char *)parts[i].iov_base + done, parts[i].iov_len - done);
      if (put >= 0) done += (size_t)put;
      else if (errno != EINTR) failure = errno;
    }
  }
  return close(file) != 0 && !failure ? errno : failure;
}

static int replace(const char *path, const struct stat *old, const struct iovec *parts,
                   size_t count) {
  static atomic_uint drafts;
  char real[PATH_MAX], draft[PATH_MAX + 40];
  if (old ? !realpath(path, real) || access(real, W_OK) != 0 : !host_real_path(path, real))
    return errno;
  int file;
  do {
    snprintf(draft, sizeof draft, "%.*s/.tanto-%d-%u", (int)(strrchr(real, '/') - real), real,
             (int)getpid(), atomic_fetch_add(&drafts, 1));
    file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  } while (file < 0 && errno == EEXIST);
  if (file < 0) return errno;
  if (old) fchmod(file, old->st_mode & 0777);
  int failure = write_and_close(file, parts, count);
  if (!failure && rename(draft, real) != 0) failure = errno;
  if (failure) unlink(draft);
  return failure;
}

/* A terminal or a pipe cannot be replaced. A FIFO that nobody reads fails, and does not hang. */
static int write_in_place(const char *path, const struct iovec *parts, size_t count) {
  int file = open(path, O_WRONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (file < 0) return errno;
  fcntl(file, F_SETFL, 0);
  return write_and_close(file, parts, count);
}

tanto_status host_file_write(const char *path, const struct iovec *parts, size_t count) {
  HOST_TRY(host_may_open(path, TANTO_FILE_WRITE));
  if (!*path) return cannot("write", "''", "the name is empty");
  struct stat old;
  bool exists = stat(path, &old) == 0;
  int failure = exists && !S_ISREG(old.st_mode) ? write_in_place(path, parts, count)
                                                : replace(path, exists ? &old : NULL, parts, count);
  return failure ? cannot("write", path, strerror(failure)) : TANTO_OK;
}
