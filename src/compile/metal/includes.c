/* What a Metal kernel includes: who may read it, and whether it has changed. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/base/caller.h"
#include "src/compile/metal/checkout.h"

/* The result of __has_include depends on files that clang does not list. */
static bool asks_for_files(const metal_bytes *text) {
  static const char question[] = "__has_include";
  return memmem(text->at, text->size, question, strlen(question));
}

static bool changed_since(const char *path, struct timespec start) {
  struct stat about;
  return stat(path, &about) != 0 || about.st_ctim.tv_sec > start.tv_sec ||
         (about.st_ctim.tv_sec == start.tv_sec && about.st_ctim.tv_nsec > start.tv_nsec);
}

static tanto_status note_file(metal_build *build, const char *path) {
  HOST_TRY(host_may_open(path, TANTO_FILE_READ));
  metal_bytes text = {0};
  if (!metal_read(path, &text) || asks_for_files(&text) || changed_since(path, build->started))
    build->unrepeatable = true;
  /* A checkout's SFPU calls are the math thread's alone, as ours are. */
  if (metal_is_of_checkout(build, path)) build->names |= METAL_NAMES_SFPI;
  else if (build->request->is_compute && text.at)
    build->names |= metal_find_names(text.at, text.at + text.size);
  metal_add_string(&build->binary->parts[METAL_INCLUDES], "%016" PRIx64 " %s",
                   XXH3_64bits(text.at, text.size), path);
  metal_free(&text);
  return TANTO_OK;
}

/* If `path` was found by searching `folder`, the same name in any of `places` might come first. */
static void note_rivals(metal_build *build, const char *path, const char *folder,
                        const metal_bytes *places) {
  const char *name = metal_within(folder, path);
  if (!name) return;
  METAL_EACH_STRING(place, places) {
    metal_path rival = metal_join(place, name);
    if (access(rival.text, F_OK) != 0)
      metal_intern(&build->binary->parts[METAL_ABSENT], rival.text);
  }
}

/* clang writes a path to a line, escaped as in a string literal. */
static void read_list(const char *list, metal_bytes *paths) {
  metal_bytes text = {0};
  metal_read(list, &text);
  char *lines = NULL;
  for (char *line = text.at ? strtok_r(text.at, "\n", &lines) : NULL; line;
       line = strtok_r(NULL, "\n", &lines)) {
    char *to = line;
    for (const char *from = line; *from; from++) {
      bool escaped = *from == '\\' && from[1];
      from += escaped;
      *to++ = escaped && *from == 'n' ? '\n' : *from;
    }
    *to = 0;
    metal_intern(paths, line);
  }
  paths->failed |= text.failed;
  metal_free(&text);
}

static tanto_status note_all(metal_build *build, const metal_bytes *paths, metal_bytes *places) {
  const metal_bytes *folders = &build->request->folders;
  METAL_EACH_STRING(folder, folders) metal_intern(places, folder);
  METAL_EACH_STRING(path, paths) {
    if (metal_is_installed(build, path)) continue;
    HOST_TRY(note_file(build, path));
    metal_intern(places, metal_folder_of(path).text);
  }
  METAL_EACH_STRING(path, paths) {
    note_rivals(build, path, build->kit.text, places);
    METAL_EACH_STRING(folder, folders) note_rivals(build, path, folder, places);
  }
  HOST_TRY(metal_check(paths));
  return metal_check(places);
}

tanto_status metal_note_includes(metal_build *build, const char *list) {
  metal_bytes paths = {0}, places = {0};
  metal_free(&build->binary->parts[METAL_INCLUDES]);
  metal_free(&build->binary->parts[METAL_ABSENT]);
  build->unrepeatable |=
      asks_for_files(&build->request->source) || asks_for_files(&build->request->prologue);
  read_list(list, &paths);
  tanto_status status = note_all(build, &paths, &places);
  metal_free(&paths);
  metal_free(&places);
  return status;
}

tanto_status metal_check_includes(const metal_binary *binary, bool *same) {
  *same = false;
  METAL_EACH_STRING(path, &binary->parts[METAL_ABSENT]) {
    if (access(path, F_OK) == 0) return TANTO_OK;
  }
  METAL_EACH_STRING(record, &binary->parts[METAL_INCLUDES]) {
    char *path;
    uint64_t hash = strtoull(record, &path, 16);
    if (*path++ != ' ' || access(path, F_OK) != 0) return TANTO_OK;
    HOST_TRY(host_may_open(path, TANTO_FILE_READ));
    metal_bytes text = {0};
    bool unchanged = metal_read(path, &text) && XXH3_64bits(text.at, text.size) == hash;
    metal_free(&text);
    if (!unchanged) return TANTO_OK;
  }
  *same = true;
  return TANTO_OK;
}
