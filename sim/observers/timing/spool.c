#include "sim/observers/timing/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define CHUNK_BYTES (SIM_CHUNK_ACTIONS * sizeof(sim_action))
#define CHUNKS_IN_MEMORY ((UINT64_C(16) << 20) / CHUNK_BYTES)
#define CHUNKS_IN_ALL ((UINT64_C(2) << 30) / CHUNK_BYTES)

void sim_store_init(sim_store *store) {
  *store = (sim_store){.lock = PTHREAD_MUTEX_INITIALIZER, .file = -1};
}

void sim_store_destroy(sim_store *store) {
  if (store->file >= 0) close(store->file);
}

void sim_spool_destroy(sim_spool *spool) {
  for (size_t i = 0; i < spool->chunk_count; i++) free(spool->chunks[i].actions);
  free(spool->chunks);
  free(spool->actions);
}

static bool fail(sim_store *store, int failure) {
  atomic_store(&store->failure, failure);
  return false;
}

static int file_of(sim_store *store) {
  pthread_mutex_lock(&store->lock);
  if (store->file < 0) {
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/tanto-XXXXXX", folder && *folder ? folder : "/tmp");
    store->file = mkostemp(path, O_CLOEXEC);
    if (store->file >= 0) unlink(path);
    else fail(store, errno);
  }
  int file = store->file;
  pthread_mutex_unlock(&store->lock);
  return file;
}

static bool add_chunk(sim_spool *spool, sim_store *store, bool in_memory, uint64_t offset) {
  if (spool->chunk_count == spool->chunk_capacity) {
    size_t capacity = 2 * spool->chunk_capacity + 4;
    struct sim_chunk *chunks = realloc(spool->chunks, capacity * sizeof *chunks);
    if (!chunks) return fail(store, ENOMEM);
    spool->chunks = chunks;
    spool->chunk_capacity = capacity;
  }
  spool->chunks[spool->chunk_count++] =
      (struct sim_chunk){in_memory ? spool->actions : NULL, offset, spool->count};
  if (in_memory) spool->actions = NULL;
  spool->count = 0;
  return true;
}

static bool put_away(sim_spool *spool, sim_store *store) {
  uint64_t number = atomic_fetch_add(&store->chunks, 1);
  if (number < CHUNKS_IN_MEMORY) return add_chunk(spool, store, true, 0);
  if (number >= CHUNKS_IN_ALL) return fail(store, EFBIG);
  int file = file_of(store);
  if (file < 0) return false;
  uint64_t offset = (number - CHUNKS_IN_MEMORY) * CHUNK_BYTES;
  ssize_t written = pwrite(file, spool->actions, CHUNK_BYTES, (off_t)offset);
  if (written != (ssize_t)CHUNK_BYTES) return fail(store, written < 0 ? errno : ENOSPC);
  return add_chunk(spool, store, false, offset);
}

bool sim_spool_make_room(sim_spool *spool, sim_store *store) {
  if (atomic_load(&store->failure) || (spool->actions && !put_away(spool, store))) return false;
  if (!spool->actions) spool->actions = malloc(CHUNK_BYTES);
  return spool->actions || fail(store, ENOMEM);
}

void sim_spool_rewind(sim_spool *spool, sim_store *store) {
  if (spool->count > 0) add_chunk(spool, store, true, 0);
}

bool sim_spool_load(sim_spool *spool, sim_store *store) {
  if (spool->next_chunk == spool->chunk_count) return false;
  struct sim_chunk *chunk = &spool->chunks[spool->next_chunk++];
  if (chunk->actions) {
    free(spool->actions);
    spool->actions = chunk->actions;
    chunk->actions = NULL;
  } else {
    if (!spool->actions) spool->actions = malloc(CHUNK_BYTES);
    if (!spool->actions) return fail(store, ENOMEM);
    ssize_t got = pread(store->file, spool->actions, CHUNK_BYTES, (off_t)chunk->offset);
    if (got != (ssize_t)CHUNK_BYTES) return fail(store, got < 0 ? errno : EIO);
  }
  spool->next = 0;
  spool->count = chunk->count;
  return true;
}
