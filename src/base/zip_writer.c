#include "src/base/zip_writer.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/base/libzip.h"

enum { BYTES_FOR_A_MEMBER = 768, DEFLATE_LEVEL = 6, FIRST_DOS_DATE = 1 << 5 | 1 };
#define READABLE_FILE (0100644U << 16)

typedef struct member {
  host_zip_writer *writer;
  uint64_t bytes, done;
} member;

/* If none of our callbacks has failed, libzip has run out of memory. */
static tanto_status fail(host_zip_writer *w) {
  if (w->failure == TANTO_OK)
    w->failure = host_fail(TANTO_OUT_OF_MEMORY, "no host memory to write a zip archive");
  return w->failure;
}

static tanto_status hold(host_zip_writer *w, const void *data, size_t bytes) {
  size_t offset = w->at - w->sent, end = offset + bytes;
  if (end > w->room) {
    size_t room = end + end / 8;
    HOST_TRY(host_charge_memory(room - w->room, &w->charge));
    uint8_t *held = realloc(w->held, room);
    if (!held) return fail(w);
    w->held = held;
    w->room = room;
  }
  memcpy(w->held + offset, data, bytes);
  return TANTO_OK;
}

static tanto_status write_on(host_zip_writer *w, const void *data, size_t bytes) {
  HOST_TRY(w->draft->real ? host_draft_write(w->draft, data, bytes) : hold(w, data, bytes));
  w->at += bytes;
  w->end = sim_max(w->end, w->at);
  return TANTO_OK;
}

/* When libzip seeks back to the end, it has finished a member, which can then go to a pipe. */
static tanto_status move(host_zip_writer *w, zip_int64_t to) {
  if (to < (zip_int64_t)w->sent) return fail(w);
  w->at = (uint64_t)to;
  if (w->draft->real) return lseek(fileno(w->draft->file), to, SEEK_SET) < 0 ? fail(w) : TANTO_OK;
  if (w->at < w->end) return TANTO_OK;
  size_t bytes = w->end - w->sent;
  w->sent = w->end;
  return host_draft_write(w->draft, w->held, bytes);
}

static zip_int64_t answer(host_zip_writer *w, tanto_status status, uint64_t success) {
  if (w->failure == TANTO_OK) w->failure = status;
  return w->failure == TANTO_OK ? (zip_int64_t)success : -1;
}

static zip_int64_t serve_archive(void *writer, void *data, zip_uint64_t bytes,
                                 zip_source_cmd_t command) {
  host_zip_writer *w = writer;
  zip_int64_t to;
  switch (command) {
  case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_WRITABLE;
  case ZIP_SOURCE_WRITE: return answer(w, write_on(w, data, bytes), bytes);
  case ZIP_SOURCE_TELL_WRITE: return (zip_int64_t)w->at;
  case ZIP_SOURCE_SEEK_WRITE:
    to = host_libzip.source_seek_compute_offset(w->at, w->end, data, bytes, &(zip_error_t){0});
    return answer(w, move(w, to), 0);
  case ZIP_SOURCE_COMMIT_WRITE: return answer(w, move(w, (zip_int64_t)w->end), 0);
  default: return host_libzip_answer(command, data, 0);
  }
}

static zip_int64_t serve_member(void *own, void *data, zip_uint64_t bytes,
                                zip_source_cmd_t command) {
  member *m = own;
  switch (command) {
  case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_READABLE;
  case ZIP_SOURCE_FREE: free(m); return 0;
  case ZIP_SOURCE_READ:
    if (m->writer->failure != TANTO_OK) return -1;
    bytes = sim_min(bytes, m->bytes - m->done);
    m->done += bytes;
    return answer(m->writer, m->writer->supply(m->writer->data, data, bytes), bytes);
  default: return host_libzip_answer(command, data, m->bytes);
  }
}

/* Gives its index, or -1. */
static zip_int64_t add_source(host_zip_writer *w, const char *name, uint64_t bytes) {
  member *m = malloc(sizeof *m);
  if (!m) return -1;
  *m = (member){w, bytes};
  zip_source_t *source = host_libzip.source_function_create(serve_member, m, &(zip_error_t){0});
  if (!source) {
    free(m);
    return -1;
  }
  zip_int64_t index = host_libzip.file_add(w->archive, name, source, ZIP_FL_ENC_UTF_8);
  if (index < 0) host_libzip.source_free(source);
  return index;
}

tanto_status host_zip_add(host_zip_writer *writer, const char *name, uint64_t bytes,
                          bool compresses) {
  HOST_TRY(host_charge_memory(BYTES_FOR_A_MEMBER + strlen(name), &writer->charge));
  if (!writer->archive)
    HOST_TRY(host_libzip_open(serve_archive, writer, ZIP_TRUNCATE, &writer->archive, &(int){0}));
  zip_t *archive = writer->archive;
  zip_int64_t added = archive ? add_source(writer, name, bytes) : -1;
  zip_uint64_t index = (zip_uint64_t)added;
  zip_int32_t method = compresses ? ZIP_CM_DEFLATE : ZIP_CM_STORE;
  if (added < 0 || host_libzip.set_file_compression(archive, index, method, DEFLATE_LEVEL) != 0 ||
      host_libzip.file_set_dostime(archive, index, 0, FIRST_DOS_DATE, 0) != 0 ||
      host_libzip.file_set_external_attributes(archive, index, 0, ZIP_OPSYS_UNIX, READABLE_FILE) !=
          0)
    return fail(writer);
  return TANTO_OK;
}

tanto_status host_zip_write(host_zip_writer *writer) {
  if (host_libzip.close(writer->archive) != 0) return fail(writer);
  writer->archive = NULL;
  return writer->failure;
}

void host_zip_writer_close(host_zip_writer *writer) {
  if (writer->archive) host_libzip.discard(writer->archive);
  free(writer->held);
  host_refund(&writer->charge);
  *writer = (host_zip_writer){0};
}
