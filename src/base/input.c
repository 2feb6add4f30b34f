#include "src/base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/base/file.h"

enum { STEP = 1 << 20, MOMENT_MS = 10 };

/* Opened anew, a FIFO on standard input would wait for another writer, and a socket would fail. */
static int open_to_read(const char *path) {
  int own;
  if (host_is_open_file(path, &own) && own >= 0 && (fcntl(own, F_GETFL) & O_ACCMODE) != O_WRONLY)
    return fcntl(own, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

tanto_status host_input_open(host_input *input, const char *path) {
  *input = (host_input){.file = -1};
  HOST_TRY(host_may_open(path, TANTO_FILE_READ));
  input->file = open_to_read(path);
  struct stat about;
  if (input->file < 0 || fstat(input->file, &about) != 0)
    return host_fail(TANTO_IO, "cannot read %s: %s", path, strerror(errno));
  if (S_ISFIFO(about.st_mode) || S_ISSOCK(about.st_mode)) return TANTO_OK;
  if (!S_ISREG(about.st_mode))
    return host_fail(TANTO_IO, "cannot read %s: it is not a regular file or a pipe", path);
  input->is_whole = true;
  input->bytes = (uint64_t)about.st_size;
  return TANTO_OK;
}

static tanto_status make_room(host_input *input, size_t end) {
  size_t held = end - input->forgotten;
  HOST_TRY(host_charge_memory(held - sim_min(held, input->charge.bytes), &input->charge));
  if (end <= input->room) return TANTO_OK;
  uint8_t *kept = realloc(input->kept, end + end / 4);
  if (!kept) return host_fail(TANTO_OUT_OF_MEMORY, "no host memory for %zu bytes of a pipe", end);
  input->kept = kept;
  input->room = end + end / 4;
  return TANTO_OK;
}

tanto_status host_input_await(host_input *input, uint64_t end) {
  if (poll(&(struct pollfd){input->file, POLLIN}, 1, MOMENT_MS) <= 0) return TANTO_OK;
  size_t wanted = sim_min(end - input->bytes, STEP);
  HOST_TRY(make_room(input, input->bytes + wanted));
  ssize_t got = read(input->file, input->kept + input->bytes, wanted);
  if (got < 0 && errno != EINTR && errno != EAGAIN)
    return host_fail(TANTO_IO, "%s", strerror(errno));
  input->is_whole = got == 0;
  if (got > 0) input->bytes += (uint64_t)got;
  return TANTO_OK;
}

tanto_status host_input_read(const host_input *input, uint64_t offset, void *into, size_t bytes) {
  if (offset > input->bytes || bytes > input->bytes - offset)
    return host_fail(TANTO_IO, "it is truncated");
  if (input->kept) memcpy(into, input->kept + offset, bytes);
  for (size_t done = 0; !input->kept && done < bytes;) {
    ssize_t got = pread(input->file, (char *)into + done, bytes - done, (off_t)(offset + done));
    if (got > 0) done += (size_t)got;
    else if (got == 0) return host_fail(TANTO_IO, "it was truncated while it was being read");
    else if (errno != EINTR) return host_fail(TANTO_IO, "%s", strerror(errno));
  }
  return TANTO_OK;
}

void host_input_forget(host_input *input, uint64_t *first, uint64_t end) {
  if (!input->kept || end > input->bytes) return;
  size_t page = (size_t)sysconf(_SC_PAGESIZE), skew = (uintptr_t)input->kept % page;
  size_t from = sim_round_up(*first + skew, page), to = (end + skew) / page * page;
  if (from >= to || madvise(input->kept + (from - skew), to - from, MADV_DONTNEED) != 0) return;
  *first = to - skew;
  input->forgotten = sim_min(input->forgotten + (to - from), input->bytes);
  host_refund_down_to(&input->charge, input->bytes - input->forgotten);
}

void host_input_close(host_input *input) {
  if (input->file >= 0) close(input->file);
  free(input->kept);
  host_refund(&input->charge);
  *input = (host_input){.file = -1};
}
