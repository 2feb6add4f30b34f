#include "src/base/zip_reader.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/libzip.h"

/* More than libzip allocates for each byte of a directory. */
enum { BYTES_FOR_A_BYTE = 16 };
enum { BYTES_BEFORE_A_NAME = 30 }; /* in a member's own header */

/* Any amount of compressed data can give no output, so only here can an inflation be stopped. */
static tanto_status read_on(host_zip_reader *r, void *into, size_t bytes) {
  if (host_interrupted()) return host_report_stop(host_current_caller, "the script");
  if (!r->archive) HOST_TRY(host_charge_memory(BYTES_FOR_A_BYTE * bytes, &r->charge));
  r->lowest = sim_min(r->lowest, r->at);
  r->at += bytes;
  return host_input_read(r->input, r->at - bytes, into, bytes);
}

static zip_int64_t serve(void *reader, void *data, zip_uint64_t bytes, zip_source_cmd_t command) {
  host_zip_reader *r = reader;
  uint64_t size = r->input->bytes;
  zip_int64_t to;
  switch (command) {
  case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_SEEKABLE;
  case ZIP_SOURCE_TELL: return (zip_int64_t)r->at;
  case ZIP_SOURCE_SEEK:
    to = host_libzip.source_seek_compute_offset(r->at, size, data, bytes, &(zip_error_t){0});
    if (to >= 0) r->at = (uint64_t)to;
    return to < 0 ? -1 : 0;
  case ZIP_SOURCE_READ:
    bytes = sim_min(bytes, size - r->at);
    if (r->failure == TANTO_OK) r->failure = read_on(r, data, bytes);
    return r->failure == TANTO_OK ? (zip_int64_t)bytes : -1;
  default: return host_libzip_answer(command, data, size);
  }
}

static tanto_status refuse(const host_zip_reader *reader, int code, const char *otherwise) {
  if (reader->failure != TANTO_OK) return reader->failure;
  switch (code) {
  case ZIP_ER_MEMORY: return host_fail(TANTO_OUT_OF_MEMORY, "no host memory to read a zip archive");
  case ZIP_ER_NOZIP:
    return host_fail(TANTO_IO, "it is truncated or damaged: no zip directory is at its end");
  case ZIP_ER_MULTIDISK: return host_fail(TANTO_IO, "it is one part of a split zip archive");
  case ZIP_ER_CRC: return host_fail(TANTO_IO, "its data is damaged: the CRC is wrong");
  case ZIP_ER_ZLIB: return host_fail(TANTO_IO, "its compressed data is damaged");
  default: return host_fail(TANTO_IO, "%s", otherwise);
  }
}

tanto_status host_zip_reader_open(host_zip_reader *reader) {
  int code;
  host_zip_reader_close(reader);
  HOST_TRY(host_libzip_open(serve, reader, ZIP_RDONLY, &reader->archive, &code));
  if (!reader->archive) return refuse(reader, code, "its zip directory is damaged or truncated");
  reader->members = (uint64_t)host_libzip.get_num_entries(reader->archive, 0);
  return reader->failure;
}

static tanto_status refuse_member(const host_zip_reader *reader) {
  int code = host_libzip.get_error(reader->archive)->zip_err;
  return refuse(reader, code, "its zip header is damaged");
}

tanto_status host_zip_describe(host_zip_reader *reader, uint64_t index, host_zip_member *member) {
  zip_stat_t about;
  if (host_libzip.stat_index(reader->archive, index, 0, &about) != 0) return refuse_member(reader);
  *member = (host_zip_member){about.name, about.size, about.comp_size, about.comp_method,
                              about.encryption_method != ZIP_EM_NONE};
  return TANTO_OK;
}

static void leave(host_zip_reader *reader) {
  if (reader->member) host_libzip.fclose(reader->member);
  reader->member = NULL;
}

/* No checksum covers a name, but the member's own header repeats it. libzip's comparison of the
   two, ZIP_CHECKCONS, is not used, because it also refuses headers that differ harmlessly. */
static tanto_status check_name(host_zip_reader *reader, uint64_t index) {
  zip_stat_t about;
  if (host_libzip.stat_index(reader->archive, index, ZIP_FL_ENC_RAW, &about) != 0)
    return refuse_member(reader);
  size_t length = strlen(about.name);
  size_t bytes = sim_min(BYTES_BEFORE_A_NAME + length, reader->input->bytes - reader->lowest);
  void *header = malloc(bytes);
  if (!header) return refuse(reader, ZIP_ER_MEMORY, "");
  tanto_status status = host_input_read(reader->input, reader->lowest, header, bytes);
  if (status == TANTO_OK && !memmem(header, bytes, about.name, length))
    status = host_fail(TANTO_IO, "its name is damaged: its zip header gives a different name");
  free(header);
  return status;
}

tanto_status host_zip_enter(host_zip_reader *reader, uint64_t index) {
  host_zip_member member = {0};
  leave(reader);
  HOST_TRY(host_zip_describe(reader, index, &member));
  reader->left = member.bytes;
  reader->lowest = reader->input->bytes;
  reader->member = host_libzip.fopen_index(reader->archive, index, 0);
  if (!reader->member) return refuse_member(reader);
  return reader->lowest < reader->input->bytes ? check_name(reader, index) : TANTO_OK;
}

/* libzip tests the checksum when it is asked for more than there is. */
tanto_status host_zip_read(host_zip_reader *reader, void *into, size_t bytes) {
  reader->left -= bytes;
  if (host_libzip.fread(reader->member, into, bytes) == (zip_int64_t)bytes &&
      (reader->left > 0 || host_libzip.fread(reader->member, &(char){0}, 1) == 0))
    return TANTO_OK;
  return refuse(reader, host_libzip.file_get_error(reader->member)->zip_err,
                "its data is damaged: its size is not the one in the zip directory");
}

void host_zip_reader_close(host_zip_reader *reader) {
  leave(reader);
  if (reader->archive) host_libzip.discard(reader->archive);
  host_refund(&reader->charge);
  *reader = (host_zip_reader){reader->input};
}
