#include "src/compile/tanto/cache.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ENTRIES = 256, MAX_BYTES = 32 << 20 };

typedef struct entry {
  char *key;
  size_t key_bytes;
  size_t bytes; /* of its sources and its code */
  host_compiled *compiled;
} entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards all below */
static entry entries[MAX_ENTRIES];                       /* the least recently used first */
static size_t entry_count, total_bytes;

static tanto_status make_key(const host_source *source, tanto_kernel_kind kind,
                             const tanto_kernel_options *options, entry *e) {
  FILE *key = open_memstream(&e->key, &e->key_bytes);
  if (key) {
    fprintf(key, "%d%s%c", kind, source->path, 0);
    for (size_t i = 0; i < options->compile_arg_count; i++)
      fprintf(key, "P%u%c", options->compile_args[i], 0);
    for (size_t i = 0; i < options->named_arg_count; i++)
      fprintf(key, "N%u=%s%c", options->named_args[i].value, options->named_args[i].name, 0);
    for (size_t i = 0; i < options->define_count; i++)
      fprintf(key, "D%s%c%s%c", options->defines[i].name, 0, options->defines[i].value, 0);
    for (size_t i = 0; i < options->include_folder_count; i++)
      fprintf(key, "I%s%c", options->include_folders[i], 0);
    bool whole = fputc('S', key) != EOF &&
                 fwrite(source->text, 1, source->bytes, key) == source->bytes && !ferror(key);
    if (fclose(key) == 0 && whole && e->key) return TANTO_OK;
    free(e->key);
  }
  host_fail(TANTO_OUT_OF_MEMORY, "no host memory to compile %s", source->path);
  return TANTO_OUT_OF_MEMORY;
}

static bool is_unchanged(const host_source *before) {
  host_source now;
  if (host_source_read(before->path, &now) != TANTO_OK) return false;
  bool same = !now.text == !before->text && now.bytes == before->bytes &&
              (!now.text || memcmp(now.text, before->text, now.bytes) == 0);
  host_source_free(&now);
  return same;
}

static bool is_fresh(const host_compiled *compiled) {
  for (size_t i = 0; i < compiled->include_count; i++)
    if (!is_unchanged(&compiled->includes[i])) return false;
  return true;
}

/* Returns the entry's reference. */
static host_compiled *remove_entry(size_t index) {
  entry removed = entries[index];
  memmove(&entries[index], &entries[index + 1], (--entry_count - index) * sizeof *entries);
  total_bytes -= removed.bytes;
  free(removed.key);
  return removed.compiled;
}

static host_compiled *take(const entry *wanted) {
  host_compiled *found = NULL;
  pthread_mutex_lock(&lock);
  for (size_t i = entry_count; !found && i-- > 0;)
    if (entries[i].key_bytes == wanted->key_bytes &&
        memcmp(entries[i].key, wanted->key, wanted->key_bytes) == 0)
      found = remove_entry(i);
  pthread_mutex_unlock(&lock);
  return found;
}

/* The cache counts against no caller's memory limit, so a limited caller may add only a little. */
static size_t most_bytes(void) {
  enum { LEAST_BYTES = 2 << 20, SHARE = 8 };
  uint64_t limit = host_current_caller ? host_current_caller->limits.memory_bytes : 0;
  return limit ? sim_min(sim_max(limit / SHARE, LEAST_BYTES), MAX_BYTES) : MAX_BYTES;
}

static void put(entry e) {
  e.bytes = e.key_bytes + e.compiled->code->bytes;
  for (size_t i = 0; i < e.compiled->include_count; i++) e.bytes += e.compiled->includes[i].bytes;
  atomic_fetch_add(&e.compiled->references, 1);
  pthread_mutex_lock(&lock);
  while (entry_count == MAX_ENTRIES || (entry_count > 0 && total_bytes + e.bytes > most_bytes()))
    host_compiled_release(remove_entry(0));
  entries[entry_count++] = e;
  total_bytes += e.bytes;
  pthread_mutex_unlock(&lock);
}

void host_compile_cache_clear(void) {
  pthread_mutex_lock(&lock);
  while (entry_count > 0) host_compiled_release(remove_entry(entry_count - 1));
  pthread_mutex_unlock(&lock);
}

tanto_status host_compile_cached(const host_source *source, tanto_kernel_kind kind,
                                 const tanto_kernel_options *options, host_compiled **out) {
  entry e = {0};
  HOST_TRY(make_key(source, kind, options, &e));
  e.compiled = take(&e);
  if (!e.compiled || !is_fresh(e.compiled)) {
    host_compiled_release(e.compiled);
    tanto_status status = host_compile(source, kind, options, &e.compiled);
    if (status != TANTO_OK) {
      free(e.key);
      return status;
    }
  }
  *out = e.compiled;
  put(e);
  return TANTO_OK;
}
