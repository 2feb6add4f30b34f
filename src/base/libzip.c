#include "src/base/libzip.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

struct host_libzip host_libzip;
static bool is_loaded;

static void load(void) {
  void *library = dlopen("libzip.so.5", RTLD_LAZY);
  if (!library) library = dlopen("libzip.so.4", RTLD_LAZY); /* Debian 12's name for it */
  if (!library) return;
#define FIND(name) \
  if (!(host_libzip.name = dlsym(library, "zip_" #name))) return;
  HOST_LIBZIP_FUNCTIONS(FIND)
#undef FIND
  is_loaded = true;
}

tanto_status host_libzip_open(zip_source_callback access, void *data, int flags, zip_t **archive,
                              int *code) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load);
  if (!is_loaded) return host_fail(TANTO_IO, ".npz files need libzip 1.6 or later to be installed");
  zip_error_t error = {0};
  zip_source_t *source = host_libzip.source_function_create(access, data, &error);
  *archive = source ? host_libzip.open_from_source(source, flags, &error) : NULL;
  if (!*archive) host_libzip.source_free(source);
  *code = error.zip_err;
  return TANTO_OK;
}

zip_int64_t host_libzip_answer(zip_source_cmd_t command, void *data, uint64_t size) {
  static const int error[2] = {ZIP_ER_READ};
  if (command == ZIP_SOURCE_ERROR) {
    memcpy(data, error, sizeof error);
    return sizeof error;
  }
  if (command != ZIP_SOURCE_STAT) return 0;
  zip_stat_t *about = data;
  about->size = size;
  about->valid |= ZIP_STAT_SIZE;
  return sizeof *about;
}
