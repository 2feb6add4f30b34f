/* What GCC takes and some versions of clang refuse. Such a file is compiled from a mended copy,
   under its own name and with its own lines and columns. */
#include <stdio.h>
#include <strings.h>

#include "src/compile/metal/checkout.h"

bool metal_wants_patches(const metal_bytes *messages) {
  return messages->at && (strstr(messages->at, "invalid value '0'; must be positive") ||
                          strstr(messages->at, "static_assert failed"));
}

static char *skip_blanks(char *text) { return text + strspn(text, " \t"); }

/* Outside a string, the two words can only be a pragma or a macro's part of one. */
static bool is_plain_string(const char *start, const char *at) {
  bool quoted = false;
  for (; at > start && at[-1] != '\n'; at--) {
    if (strncasecmp(at - 1, "pragma", strlen("pragma")) == 0) return false;
    quoted ^= at[-1] == '"';
  }
  return quoted;
}

/* `#pragma GCC unroll 0` may have any expression for its 0. No unrolling changes a result, so all
   such pragmas become `Unroll`, which clang does not know and ignores. */
bool metal_patch(metal_bytes *text) {
  bool patched = false;
  for (char *at = text->at; at && (at = strstr(at, "GCC"));) {
    at = skip_blanks(at + strlen("GCC"));
    if (strncmp(at, "unroll", strlen("unroll")) != 0 || is_plain_string(text->at, at)) continue;
    *at = 'U';
    patched = true;
  }
  return patched;
}

/* To GCC, `static_assert(false` in a template fails only where it is instantiated. The macro that
   replaces it is in tanto/checkout/llk.h. */
static bool defer_assertions(metal_bytes *text) {
  static const char deferred[] = "TANTO_REFUSED";
  bool patched = false;
  for (char *at = text->at; at && (at = strstr(at, "static_assert(false,")); patched = true)
    memcpy(at, deferred, sizeof deferred - 1);
  return patched;
}

static bool is_patched(const metal_bytes *remaps, const char *path) {
  METAL_EACH_STRING(remap, remaps) {
    if (strncmp(remap, path, strlen(path)) == 0 && remap[strlen(path)] == ';') return true;
  }
  return false;
}

tanto_status metal_patch_file(const metal_build *build, const char *path, metal_bytes *remaps) {
  /* clang ends the file's name at the first semicolon. */
  if (strchr(path, ';') || is_patched(remaps, path)) return TANTO_OK;
  metal_bytes text = {0};
  tanto_status status = TANTO_OK;
  bool patched = metal_read(path, &text) && metal_patch(&text);
  if (metal_is_of_checkout(build, path)) patched |= defer_assertions(&text);
  if (patched) {
    char name[32];
    snprintf(name, sizeof name, "patched-%zu", remaps->size);
    metal_path copy = metal_join(build->work.text, name);
    status = metal_write(copy.text, &text);
    metal_add_string(remaps, "%s;%s", path, copy.text);
  }
  metal_free(&text);
  return status;
}

tanto_status metal_patch_includes(const metal_build *build, metal_bytes *remaps) {
  METAL_EACH_STRING(record, &build->binary->parts[METAL_INCLUDES]) {
    HOST_TRY(metal_patch_file(build, strchr(record, ' ') + 1, remaps));
  }
  return metal_check(remaps);
}
