#include "src/objects/kernel_options.h"

#include <string.h>

enum { MAX_ENTRIES = 4096 };

/* Runs twice: first without a block, to measure. */
typedef struct copier {
  char *block;
  size_t used;
} copier;

static void *copy_bytes(copier *c, const void *from, size_t bytes) {
  void *to = c->block ? c->block + c->used : NULL;
  if (to && bytes > 0) memcpy(to, from, bytes);
  c->used += sim_round_up(bytes, sizeof(void *));
  return to;
}

static const char *copy_string(copier *c, const char *text) {
  return copy_bytes(c, text, strlen(text) + 1);
}

static void copy_all(copier *c, tanto_kernel *kernel, const char *path,
                     const tanto_kernel_options *from) {
  tanto_define *defines = copy_bytes(c, from->defines, from->define_count * sizeof *defines);
  tanto_named_arg *named = copy_bytes(c, from->named_args, from->named_arg_count * sizeof *named);
  const char **folders =
      copy_bytes(c, from->include_folders, from->include_folder_count * sizeof *folders);
  for (size_t i = 0; i < from->define_count; i++) {
    const char *name = copy_string(c, from->defines[i].name);
    const char *value = copy_string(c, from->defines[i].value);
    if (defines) defines[i] = (tanto_define){name, value};
  }
  for (size_t i = 0; i < from->named_arg_count; i++) {
    const char *name = copy_string(c, from->named_args[i].name);
    if (named) named[i].name = name;
  }
  for (size_t i = 0; i < from->include_folder_count; i++) {
    const char *folder = copy_string(c, from->include_folders[i]);
    if (folders) folders[i] = folder;
  }
  kernel->path = copy_string(c, path);
  tanto_kernel_options *to = &kernel->options;
  *to = *from;
  to->compile_args = copy_bytes(c, from->compile_args, from->compile_arg_count * sizeof(uint32_t));
  to->defines = defines;
  to->named_args = named;
  to->include_folders = folders;
  to->source = to->folder = NULL;
}

static tanto_status check_list(const void *list, size_t count, const char *what) {
  if (count > MAX_ENTRIES)
    return host_fail(TANTO_BAD_ARGUMENT, "a kernel takes at most %d %s, not %zu", MAX_ENTRIES, what,
                     count);
  if (count > 0 && !list)
    return host_fail(TANTO_BAD_ARGUMENT, "there are %zu %s, but their list is NULL", count, what);
  return TANTO_OK;
}

static tanto_status check_options(const tanto_kernel_options *options) {
  HOST_KNOWN(options, "tanto_kernel_options");
  if ((unsigned)options->noc > TANTO_NOC_1)
    return host_fail(TANTO_BAD_ARGUMENT, "%u is not a tanto_noc", options->noc);
  if ((unsigned)options->fidelity > TANTO_HIFI4)
    return host_fail(TANTO_BAD_ARGUMENT, "%u is not a tanto_fidelity", options->fidelity);
  HOST_TRY(check_list(options->compile_args, options->compile_arg_count, "compile arguments"));
  HOST_TRY(check_list(options->defines, options->define_count, "defines"));
  HOST_TRY(check_list(options->named_args, options->named_arg_count, "named arguments"));
  HOST_TRY(check_list(options->include_folders, options->include_folder_count, "include folders"));
  for (size_t i = 0; i < options->define_count; i++) {
    HOST_NEED(options->defines[i].name);
    HOST_NEED(options->defines[i].value);
  }
  for (size_t i = 0; i < options->named_arg_count; i++) HOST_NEED(options->named_args[i].name);
  for (size_t i = 0; i < options->include_folder_count; i++) HOST_NEED(options->include_folders[i]);
  return TANTO_OK;
}

static tanto_status check_kind(tanto_kernel_kind kind, const tanto_kernel_options *options) {
  if (kind == TANTO_MATH && (options->noc != TANTO_DEFAULT_NOC || options->dynamic_noc))
    return host_fail(TANTO_BAD_ARGUMENT,
                     "a math kernel has no NoC: give %s to a reader or a writer",
                     options->dynamic_noc ? "dynamic_noc" : "noc");
  const char *for_math = NULL;
#define NOTE(type, name) for_math = options->name ? #name : for_math;
  SIM_MATH_OPTIONS(NOTE)
  if (kind == TANTO_MATH || !for_math) return TANTO_OK;
  return host_fail(TANTO_BAD_ARGUMENT, "a %s has no DST or engines: give %s to the math kernel",
                   sim_kind_names[kind], for_math);
}

tanto_status host_copy_kernel_options(tanto_kernel *kernel, const char *path,
                                      const tanto_kernel_options *options) {
  HOST_TRY(check_options(options));
  HOST_TRY(check_kind(kernel->kind, options));
  uint32_t cb_count = host_arch(kernel)->cb_count;
  if (options->unpack_to_dest >> (cb_count - 1) > 1)
    return host_fail(TANTO_BAD_ARGUMENT, "unpack_to_dest names a buffer index past the last, %u",
                     cb_count - 1);
  bool on_noc_1 = options->noc == TANTO_NOC_1 ||
                  (options->noc == TANTO_DEFAULT_NOC && kernel->kind == TANTO_WRITER);
  kernel->config = (sim_kernel_config){.noc = on_noc_1,
                                       .dynamic_noc = options->dynamic_noc,
                                       .metalium_names = options->metalium_names};
#define COPY(type, name) kernel->config.name = (type)options->name;
  SIM_MATH_OPTIONS(COPY)
  if (options->fidelity == TANTO_DEFAULT_FIDELITY) kernel->config.fidelity = SIM_HIFI4;
  copier measure = {0};
  copy_all(&measure, kernel, path, options);
  HOST_TRY(host_program_charge(host_program_of(kernel), measure.used));
  kernel->strings = host_allocate(1, measure.used);
  if (!kernel->strings) return TANTO_OUT_OF_MEMORY;
  copy_all(&(copier){kernel->strings}, kernel, path, options);
  return TANTO_OK;
}
