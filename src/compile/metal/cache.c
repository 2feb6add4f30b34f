#include "src/compile/metal/cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/rv32/image.h"
#include "src/base/caller.h"
#include "src/base/stack.h"
#include "src/compile/metal/build.h"
#include "src/compile/metal/kit.h"
#include "src/compile/metal/together.h"

/* Raise it when the build's steps or an entry's parts change. */
enum { VERSION = 4 };
enum { KEPT_SECONDS = 30 * 24 * 3600, BUILDS_PER_SWEEP = 64 };

static bool try_folder(const char *root, const char *name, metal_path *folder) {
  metal_path path = metal_join(root, name);
  return metal_make_folders(path.text) && access(path.text, W_OK | X_OK) == 0 &&
         realpath(path.text, folder->text);
}

/* As the XDG specification asks, a relative path counts as none. */
static const char *absolute_path_in(const char *variable) {
  const char *path = getenv(variable);
  return path && *path == '/' ? path : NULL;
}

static bool try_variable(const char *variable, const char *name, metal_path *folder) {
  const char *root = absolute_path_in(variable);
  return root && try_folder(root, name, folder);
}

/* For a user without a home. Anyone could have made it, so it must be ours alone. */
static bool try_temporary_folder(metal_path *folder) {
  char name[32];
  snprintf(name, sizeof name, "tanto-%u", (unsigned)geteuid());
  const char *root = absolute_path_in("TMPDIR");
  metal_path path = metal_join(root ? root : P_tmpdir, name);
  mkdir(path.text, S_IRWXU);
  struct stat about;
  return lstat(path.text, &about) == 0 && S_ISDIR(about.st_mode) && about.st_uid == geteuid() &&
         !(about.st_mode & (S_IWGRP | S_IWOTH)) && try_folder(path.text, "metal", folder);
}

static tanto_status find_folder(metal_path *folder) {
  const char *chosen = getenv("TANTO_CACHE_DIR");
  if (chosen && *chosen)
    return try_folder(chosen, "metal", folder)
               ? TANTO_OK
               : host_fail(TANTO_IO, "cannot write to TANTO_CACHE_DIR, which is %s: %s", chosen,
                           strerror(errno));
  if (try_variable("XDG_CACHE_HOME", "tanto/metal", folder) ||
      try_variable("HOME", ".cache/tanto/metal", folder) || try_temporary_folder(folder))
    return TANTO_OK;
  return host_fail(TANTO_IO, "there is no folder to build Metal kernels in: set TANTO_CACHE_DIR");
}

/* Removes what we made and nobody has used for long. */
static void sweep(const char *cache) {
  static const char *const prefixes[] = {"kernel-", "kit-", "work-", ".tanto-"};
  DIR *folder = opendir(cache);
  if (!folder) return;
  for (const struct dirent *item; (item = readdir(folder));) {
    metal_path path = metal_join(cache, item->d_name);
    struct stat about;
    if (lstat(path.text, &about) != 0 || time(NULL) - about.st_mtime < KEPT_SECONDS) continue;
    for (size_t i = 0; i < SIM_COUNT(prefixes); i++)
      if (strstr(item->d_name, prefixes[i]) == item->d_name) metal_remove_tree(path.text);
  }
  closedir(folder);
}

/* An entry is the binary's parts, each after its size, and then the hash of all that. */
static void add_part(metal_bytes *entry, const metal_bytes *part) {
  uint64_t size = part->size;
  metal_add(entry, &size, sizeof size);
  metal_add(entry, part->at, part->size);
}

static bool parse_entry(const metal_bytes *entry, metal_binary *binary) {
  uint64_t word;
  if (entry->size < sizeof word) return false;
  size_t end = entry->size - sizeof word, at = 0;
  memcpy(&word, entry->at + end, sizeof word);
  if (word != XXH3_64bits(entry->at, end)) return false;
  for (int part = 0; part < METAL_PARTS; part++, at += word) {
    if (end - at < sizeof word) return false;
    memcpy(&word, entry->at + at, sizeof word);
    at += sizeof word;
    if (word > end - at) return false;
    metal_add(&binary->parts[part], entry->at + at, word);
  }
  return true;
}

static void store(const char *path, const metal_binary *binary) {
  metal_bytes entry = {0};
  for (int part = 0; part < METAL_PARTS; part++) add_part(&entry, &binary->parts[part]);
  uint64_t hash = XXH3_64bits(entry.at, entry.size);
  metal_add(&entry, &hash, sizeof hash);
  /* A full disk only costs the next run its time. */
  metal_write(path, &entry);
  metal_free(&entry);
}

static bool part_is(const metal_binary *binary, int part, const void *content, size_t size) {
  return binary->parts[part].size == size && memcmp(binary->parts[part].at, content, size) == 0;
}

/* If the tools are not installed, an entry that any version of them built is accepted. */
static tanto_status look_up(const char *path, const metal_bytes *key, const metal_tools *tools,
                            metal_binary *binary, bool *found) {
  metal_bytes entry = {0};
  *found = metal_read(path, &entry) && parse_entry(&entry, binary) &&
           part_is(binary, METAL_KEY, key->at, key->size) &&
           (!tools || part_is(binary, METAL_TOOLS, &tools->identity, sizeof tools->identity));
  metal_free(&entry);
  return *found ? metal_check_includes(binary, found) : TANTO_OK;
}

static tanto_status make_key(const metal_request *request, metal_bytes *key) {
  uint64_t kit;
  HOST_TRY(metal_kit_identity(&kit));
  metal_print(key, "%d %" PRIx64 " %d", VERSION, kit, metal_files_are_guarded());
  add_part(key, &request->prologue);
  add_part(key, &request->source);
  add_part(key, &request->folders);
  return metal_check(key);
}

static tanto_status compile(metal_build *build, const metal_bytes *key, sim_code **code) {
  metal_path cache;
  HOST_TRY(find_folder(&cache));
  uint64_t hash = XXH3_64bits(key->at, key->size);
  char name[32];
  snprintf(name, sizeof name, "kernel-%016" PRIx64, hash);
  metal_path path = metal_join(cache.text, name);

  metal_binary *binary = build->binary;
  bool has_tools = metal_find_tools(&build->tools) == TANTO_OK, found;
  HOST_TRY(look_up(path.text, key, has_tools ? &build->tools : NULL, binary, &found));
  if (found) {
    utimensat(AT_FDCWD, path.text, NULL, 0);
    return metal_binary_load(binary, code);
  }

  HOST_TRY(metal_find_tools(&build->tools));
  metal_binary_free(binary);
  metal_add(&binary->parts[METAL_KEY], key->at, key->size);
  metal_add(&binary->parts[METAL_TOOLS], &build->tools.identity, sizeof build->tools.identity);
  HOST_TRY(metal_build_run(build, cache.text));
  HOST_TRY(metal_binary_load(binary, code));
  if (!build->unrepeatable) store(path.text, binary);
  if (hash % BUILDS_PER_SWEEP == 0) sweep(cache.text);
  return TANTO_OK;
}

/* Not inlined, so that the caller checks the stack before this large frame is on it. */
__attribute__((noinline)) static tanto_status find_or_build(const metal_request *request,
                                                            sim_code **code, bool *names_threads) {
  metal_bytes key = {0};
  metal_binary binary = {0};
  metal_build build = {.request = request, .binary = &binary};
  tanto_status status = make_key(request, &key);
  if (status == TANTO_OK) status = compile(&build, &key, code);
  *names_threads = binary.parts[METAL_THREADS].size > 0;
  metal_binary_free(&binary);
  metal_free(&key);
  return status;
}

typedef struct thread_builds {
  const metal_request *whole;
  sim_code *codes[SIM_PACK - SIM_UNPACK + 1];
} thread_builds;

/* Each thread's build is a kernel of its own to the cache, since it may include other files. */
static tanto_status build_thread(void *data, size_t index) {
  thread_builds *builds = data;
  const metal_request *whole = builds->whole;
  metal_request request = {whole->path,
                           .source = whole->source,
                           .folders = whole->folders,
                           .checkout = whole->checkout,
                           .is_compute = true,
                           .needs_symbols = whole->needs_symbols,
                           .thread = SIM_UNPACK + index};
  metal_print(&request.prologue, "#define TANTO_THREAD %zu\n", index);
  request.defines_at = request.prologue.size + whole->defines_at;
  metal_add(&request.prologue, whole->prologue.at, whole->prologue.size);
  tanto_status status = metal_check(&request.prologue);
  if (status == TANTO_OK) status = find_or_build(&request, &builds->codes[index], &(bool){0});
  metal_free(&request.prologue);
  return status;
}

static tanto_status add_threads(const metal_request *whole, sim_code *code) {
  thread_builds builds = {whole};
  tanto_status status = metal_run_together(SIM_COUNT(builds.codes), build_thread, &builds);
  for (size_t i = 0; i < SIM_COUNT(builds.codes); i++)
    if (status == TANTO_OK) rv32_image_add_thread(code, SIM_UNPACK + i, builds.codes[i]);
    else sim_code_release(builds.codes[i]);
  return status;
}

tanto_status metal_compile_cached(const metal_request *request, sim_code **out) {
  HOST_TRY(host_check_stack(HOST_STACK_FOR_METAL, "building a Metal kernel"));
  sim_code *code = NULL;
  bool names_threads;
  HOST_TRY(find_or_build(request, &code, &names_threads));
  tanto_status status = names_threads ? add_threads(request, code) : TANTO_OK;
  if (status == TANTO_OK) *out = code;
  else sim_code_release(code);
  return status;
}
