#include "src/base/atomic_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/base/file.h"

/* A write can raise these signals, which would end the host. While they are blocked, the write
   fails instead. */
static sigset_t write_signals(void) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  sigaddset(&signals, SIGXFSZ);
  return signals;
}

static sigset_t hold(sigset_t signals) {
  sigset_t before;
  pthread_sigmask(SIG_BLOCK, &signals, &before);
  return before;
}

static void let_through(sigset_t before, const host_draft *draft) {
  sigset_t raised = write_signals();
  while (draft->failure && sigtimedwait(&raised, NULL, &(struct timespec){0}) > 0) {}
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void note(host_draft *draft, bool succeeded) {
  if (!succeeded && !draft->failure) draft->failure = errno;
}

typedef struct hidden_name {
  char text[PATH_MAX + 40];
} hidden_name;

static int folder_length(const char *real) { return (int)(strrchr(real, '/') + 1 - real); }

static void name_beside(hidden_name *name, const char *real) {
  static atomic_uint names;
  snprintf(name->text, sizeof name->text, "%.*s.tanto-%d-%u", folder_length(real), real,
           (int)getpid(), atomic_fetch_add(&names, 1));
}

static int create_beside(hidden_name *name, const char *real) {
  int file;
  do {
    name_beside(name, real);
    file = open(name->text, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  } while (file < 0 && errno == EEXIST);
  return file;
}

/* Some file systems, such as NFS, make a file only with a name. */
static int open_unnamed(const char *real) {
  hidden_name name;
  snprintf(name.text, sizeof name.text, "%.*s", folder_length(real), real);
  int file = open(name.text, O_RDWR | O_TMPFILE | O_CLOEXEC, 0666);
  if (file < 0 && (file = create_beside(&name, real)) >= 0) unlink(name.text);
  return file;
}

/* Without O_NONBLOCK, opening a FIFO that nobody reads would hang. */
static int open_in_place(const char *path) {
  int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (file >= 0) fcntl(file, F_SETFL, O_APPEND);
  return file;
}

static int open_target(host_draft *draft, const char *path) {
  int own;
  if (host_is_open_file(path, &own))
    return own >= 0 ? fcntl(own, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : open_in_place(path);
  struct stat old;
  draft->has_old = stat(path, &old) == 0;
  bool names_a_folder = path[strlen(path) - 1] == '/';
  if (draft->has_old ? !S_ISREG(old.st_mode) : names_a_folder) return open_in_place(path);
  if (draft->has_old ? access(path, W_OK) != 0 : errno != ENOENT) return -1;
  char real[PATH_MAX];
  if (!host_real_path(path, real)) return -1;
  draft->real = strdup(real);
  return draft->real ? open_unnamed(real) : -1;
}

static tanto_status cannot_write(const char *path, int failure) {
  return host_fail(TANTO_IO, "cannot write %s: %s", path, strerror(failure));
}

tanto_status host_draft_open(host_draft *draft, const char *path) {
  HOST_TRY(host_may_open(path, TANTO_FILE_WRITE));
  return host_draft_open_ours(draft, path);
}

tanto_status host_draft_open_ours(host_draft *draft, const char *path) {
  if (!*path) return host_fail(TANTO_IO, "cannot write '': the name is empty");
  draft->path = strdup(path);
  int file = draft->path ? open_target(draft, path) : -1;
  draft->has_old &= draft->real != NULL;
  draft->file = file >= 0 ? fdopen(file, "w") : NULL;
  if (draft->file) return TANTO_OK;
  cannot_write(path, errno);
  if (file >= 0) close(file);
  host_draft_discard(draft);
  return TANTO_IO;
}

/* The draft may be the host's standard output, where what was printed must come first. */
static void flush(host_draft *draft) {
  if (!draft->real) fflush(stdout);
  note(draft, fflush(draft->file) == 0);
  if (ferror(draft->file) && !draft->failure) draft->failure = EIO;
}

void host_draft_add(host_draft *draft, const void *data, size_t bytes) {
  sigset_t before = hold(write_signals());
  flush(draft);
  for (size_t done = 0; done < bytes && !draft->failure;) {
    ssize_t put = write(fileno(draft->file), (const char *)data + done, bytes - done);
    if (put >= 0) done += (size_t)put;
    else note(draft, errno == EINTR);
  }
  let_through(before, draft);
}

/* A pipe that polls as ready takes PIPE_BUF bytes without blocking. */
tanto_status host_draft_write(host_draft *draft, const void *data, size_t bytes) {
  enum { STRETCH = 4 << 20, MOMENT_MS = 10 };
  for (size_t done = 0; done < bytes && !draft->failure;) {
    if (host_interrupted()) return host_report_stop(host_current_caller, "the script");
    struct pollfd ready = {fileno(draft->file), POLLOUT};
    if (!draft->real && poll(&ready, 1, MOMENT_MS) <= 0) continue;
    size_t step = sim_min(bytes - done, draft->real ? STRETCH : PIPE_BUF);
    host_draft_add(draft, (const char *)data + done, step);
    done += step;
  }
  return draft->failure ? cannot_write(draft->path, draft->failure) : TANTO_OK;
}

static bool link_as(int file, const char *name) {
  char link[32];
  snprintf(link, sizeof link, "/proc/self/fd/%d", file);
  return linkat(AT_FDCWD, link, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

static void copy_beside(host_draft *draft, hidden_name *name) {
  int copy = create_beside(name, draft->real);
  note(draft, copy >= 0);
  if (copy < 0) return;
  off_t done = 0;
  ssize_t sent;
  while ((sent = sendfile(copy, fileno(draft->file), &done, INT32_MAX / 2)) > 0) {}
  note(draft, sent == 0);
  note(draft, close(copy) == 0);
}

/* A link cannot replace a file, so for a moment the draft needs a name of its own. */
static void replace(host_draft *draft) {
  int file = fileno(draft->file);
  if (link_as(file, draft->real)) return;
  hidden_name name;
  name_beside(&name, draft->real);
  if (!link_as(file, name.text)) copy_beside(draft, &name);
  struct stat old;
  if (stat(draft->real, &old) == 0) chmod(name.text, old.st_mode & 0777);
  if (!draft->failure) note(draft, rename(name.text, draft->real) == 0);
  if (draft->failure) unlink(name.text);
}

static tanto_status close_draft(host_draft *draft, bool publishes) {
  tanto_status status = TANTO_OK;
  if (draft->file) {
    sigset_t signals = write_signals();
    if (draft->real) sigfillset(&signals); /* a signal must not leave the hidden name behind */
    sigset_t before = hold(signals);
    flush(draft);
    if (publishes && draft->real && !draft->failure) replace(draft);
    note(draft, fclose(draft->file) == 0);
    let_through(before, draft);
    if (publishes && draft->failure) status = cannot_write(draft->path, draft->failure);
  }
  free(draft->path);
  free(draft->real);
  *draft = (host_draft){0};
  return status;
}

tanto_status host_draft_publish(host_draft *draft) { return close_draft(draft, true); }
void host_draft_discard(host_draft *draft) { close_draft(draft, false); }
