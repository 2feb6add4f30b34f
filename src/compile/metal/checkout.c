#include "src/compile/metal/checkout.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/compile/metal/kit.h"

#define API "tt_metal/include"
#define WRAPPERS "tt_metal/hw/ckernels/wormhole_b0/metal/llk_api"
#define LLK "tt_metal/third_party/tt_llk/tt_llk_wormhole_b0/common/inc"

/* In the order in which they are searched. */
static const char *const include_folders[] = {API, WRAPPERS, WRAPPERS "/llk_sfpu", LLK,
                                              LLK "/sfpu"};

#define REFUSE(status, ...) host_fail(status, "the setting sfpu is checkout, but " __VA_ARGS__)

tanto_status metal_find_checkout(const char *home, const sim_arch *arch, metal_bytes *checkout) {
  static const struct {
    const char *file, *advice;
  } needs[] = {
      {API "/compute_kernel_api.h", "it must be a tt-metal with that layout"},
      {WRAPPERS "/llk_sfpu_types.h", "it must be a tt-metal with that layout"},
      {LLK "/ckernel_sfpu.h",
       "run 'git submodule update --init tt_metal/third_party/tt_llk' there"},
  };
  if (strcmp(arch->name, "wormhole") != 0)
    return REFUSE(TANTO_BAD_ARGUMENT,
                  "only Wormhole's SFPU is simulated, and this device is a %s: set sfpu to "
                  "builtin, or arch to wormhole",
                  arch->name);
  if (!home || !*home)
    return REFUSE(TANTO_BAD_ARGUMENT, "TT_METAL_HOME is not set: set it to a checkout of tt-metal");
  metal_path real;
  if (!realpath(home, real.text))
    return REFUSE(TANTO_IO, "TT_METAL_HOME, which is %s, cannot be opened: %s", home,
                  strerror(errno));
  /* clang ends a remapped file's name there. */
  if (strchr(real.text, ';'))
    return REFUSE(TANTO_BAD_ARGUMENT, "the path of TT_METAL_HOME has a semicolon: %s", real.text);
  for (size_t i = 0; i < SIM_COUNT(needs); i++)
    if (access(metal_join(real.text, needs[i].file).text, R_OK) != 0)
      return REFUSE(TANTO_IO, "TT_METAL_HOME, which is %s, has no %s: %s", home, needs[i].file,
                    needs[i].advice);
  metal_print(checkout, "%s", real.text);
  return metal_check(checkout);
}

void metal_add_checkout_folders(const char *checkout, metal_bytes *folders) {
  for (size_t i = 0; i < SIM_COUNT(include_folders); i++)
    metal_add_string(folders, "%s/%s", checkout, include_folders[i]);
}

bool metal_is_of_checkout(const metal_build *build, const char *path) {
  const char *checkout = build->request->checkout.at;
  const char *rest = checkout ? metal_within(checkout, path) : NULL;
  for (size_t i = 0; rest && i < SIM_COUNT(include_folders); i++)
    if (metal_within(include_folders[i], rest)) return !strstr(rest, "..");
  return false;
}

static tanto_status patch_folder(const metal_build *build, const char *name, metal_bytes *remaps) {
  metal_path path = metal_join(build->request->checkout.at, name);
  DIR *folder = opendir(path.text);
  if (!folder) return TANTO_OK;
  tanto_status status = TANTO_OK;
  for (const struct dirent *item; status == TANTO_OK && (item = readdir(folder));)
    status = metal_patch_file(build, metal_join(path.text, item->d_name).text, remaps);
  closedir(folder);
  return status;
}

tanto_status metal_remap_checkout(const metal_build *build, metal_bytes *remaps) {
  /* These drive the rest of the chip. Their neighbours would find them before ours. */
  static const char *const hidden[] = {LLK "/ckernel.h", LLK "/ckernel_defs.h",
                                       LLK "/ckernel_globals.h", WRAPPERS "/llk_math_common_api.h"};
  const char *checkout = build->request->checkout.at;
  if (!checkout) return TANTO_OK;
  for (size_t i = 0; i < SIM_COUNT(hidden); i++)
    metal_add_string(remaps, "%s/%s;%s/" METAL_KIT_NOTHING, checkout, hidden[i], build->kit.text);
  /* This only saves the tries that would find them, so a guard is not asked about every file. */
  if (!metal_files_are_guarded()) {
    HOST_TRY(patch_folder(build, WRAPPERS "/llk_sfpu", remaps));
    HOST_TRY(patch_folder(build, LLK "/sfpu", remaps));
  }
  return metal_check(remaps);
}
