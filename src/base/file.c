#include "src/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

static bool append(char *real, const char *name, size_t length) {
  size_t end = strcmp(real, "/") == 0 ? 0 : strlen(real);
  return (size_t)snprintf(real + end, PATH_MAX - end, "/%.*s", (int)length, name) < PATH_MAX - end;
}

/* A link in /proc stands for an open file, and not for the name that it shows. */
static bool is_in_proc(const char *link) {
  char folder[PATH_MAX];
  snprintf(folder, sizeof folder, "%.*s", (int)(strrchr(link, '/') - link), link);
  struct statfs about;
  return statfs(folder, &about) == 0 && about.f_type == PROC_SUPER_MAGIC;
}

/* Follows the links that a path ends in, into PATH_MAX bytes. One in /proc is not followed. */
static bool follow_links(const char *path, char *end, bool *is_open_file) {
  enum { MOST_LINKS = 40 };
  *is_open_file = false;
  if (snprintf(end, PATH_MAX, "%s%s", path[0] == '/' ? "" : "./", path) >= PATH_MAX) return false;
  char target[PATH_MAX];
  for (int links = 0; links <= MOST_LINKS; links++) {
    ssize_t length = readlink(end, target, sizeof target);
    if (length <= 0) return true;
    char *at = target[0] == '/' ? end : strrchr(end, '/') + 1;
    *is_open_file = is_in_proc(end);
    if (*is_open_file) return true;
    if (length >= end + PATH_MAX - at) return false;
    *(char *)mempcpy(at, target, (size_t)length) = '\0';
  }
  return false;
}

bool host_is_open_file(const char *path, int *descriptor) {
  char end[PATH_MAX];
  bool is_open_file;
  if (!follow_links(path, end, &is_open_file) || !is_open_file) return false;
  *descriptor = (int)strtol(strrchr(end, '/') + 1, NULL, 10);
  struct stat named, own;
  if (stat(end, &named) != 0 || fstat(*descriptor, &own) != 0 || named.st_dev != own.st_dev ||
      named.st_ino != own.st_ino)
    *descriptor = -1;
  return true;
}

bool host_real_path(const char *path, char *real) {
  char known[PATH_MAX];
  if (!follow_links(path, known, &(bool){false})) return false;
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

static tanto_status cannot_read(const char *path, const char *reason) {
  return host_fail(TANTO_IO, "cannot read %s: %s", path, reason);
}

tanto_status host_file_open(const char *path, int *file, size_t *bytes) {
  *bytes = 0;
  *file = -1;
  HOST_TRY(host_may_open(path, TANTO_FILE_READ));
  /* Without O_NONBLOCK, opening a FIFO would hang. */
  *file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (*file < 0) return cannot_read(path, strerror(errno));
  struct stat about;
  if (fstat(*file, &about) == 0 && S_ISREG(about.st_mode)) {
    *bytes = (size_t)about.st_size;
    return TANTO_OK;
  }
  close(*file);
  *file = -1;
  return cannot_read(path, "it is not a regular file");
}

tanto_status host_file_read(const char *path, int file, void *into, size_t *bytes) {
  size_t wanted = *bytes;
  for (*bytes = 0; *bytes < wanted;) {
    ssize_t got = read(file, (char *)into + *bytes, wanted - *bytes);
    if (got == 0) break;
    if (got > 0) *bytes += (size_t)got;
    else if (errno != EINTR) return cannot_read(path, strerror(errno));
  }
  return TANTO_OK;
}
