#include "src/compile/metal/request.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "src/compile/metal/checkout.h"

static bool is_macro_head(const char *name) {
  const char *rest = name + strspn(name, METAL_NAME_CHARACTERS);
  if (rest == name || isdigit((unsigned char)*name)) return false;
  return !*rest || (*rest == '(' &&
                    strcmp(rest + 1 + strspn(rest + 1, METAL_NAME_CHARACTERS ",. "), ")") == 0);
}

tanto_status metal_check_defines(const tanto_kernel_options *options) {
  for (size_t i = 0; i < options->define_count; i++)
    if (!is_macro_head(options->defines[i].name))
      return host_fail(TANTO_BAD_ARGUMENT, "'%s' cannot be a define's name",
                       options->defines[i].name);
  return TANTO_OK;
}

static void add_literal(metal_bytes *text, const char *string) {
  metal_print(text, "\"");
  for (; *string; string++) {
    if (*string == '"' || *string == '\\') metal_print(text, "\\");
    metal_add(text, iscntrl((unsigned char)*string) ? "?" : string, 1);
  }
  metal_print(text, "\"");
}

static uint32_t packed(sim_xy place) { return place.y << 6 | place.x; }

static void add_chip(metal_bytes *text, const sim_arch *arch, bool translated) {
  metal_print(text, "#define ARCH_");
  for (const char *c = arch->name; *c; c++) metal_print(text, "%c", toupper(*c));
  metal_print(text,
              " 1\n#define NUM_DRAM_BANKS %u\n#define NUM_L1_BANKS %u\n#define DRAM_ALIGNMENT %u\n"
              "#define L1_ALIGNMENT %d\n#define MEM_L1_SIZE %u\n#define NUM_CIRCULAR_BUFFERS %u\n"
              "#define MEM_ZEROS_BASE %d\n#define MEM_ZEROS_SIZE %d\n#define TANTO_DRAM_BANKS ",
              arch->dram_banks, sim_core_count(arch), arch->dram_align, SIM_L1_ALIGN,
              arch->l1_bytes, arch->cb_count, SIM_ZEROS_BASE, SIM_ZEROS_BYTES);
  for (uint32_t bank = 0; bank < arch->dram_banks; bank++)
    metal_print(text, "%u,", packed(arch->bank_xy[bank]));
  sim_xy origin = sim_translated_xy(arch, 0);
  metal_print(text,
              "\n#define VIRTUAL_TENSIX_START_X %u\n#define VIRTUAL_TENSIX_START_Y %u\n"
              "#define TANTO_L1_BANKS ",
              origin.x, origin.y);
  for (uint32_t bank = 0; bank < sim_core_count(arch); bank++)
    metal_print(text, "%u,", packed(sim_worker_xy(arch, arch->l1_bank_core[bank], translated)));
}

static void add_kernel(metal_bytes *text, const metal_kernel *kernel) {
  static const char *const processors[] = {
      [TANTO_READER] = "NCRISC", [TANTO_WRITER] = "BRISC", [TANTO_MATH] = "TRISC"};
  const tanto_kernel_options *options = kernel->options;
  metal_print(text, "\n#define COMPILE_FOR_%s 1\n#define NOC_INDEX %u\n#define NOC_MODE %d\n",
              processors[kernel->kind], kernel->config->noc, kernel->config->dynamic_noc);
#define DEFINE(type, name) \
  metal_print(text, "#define TANTO_OPTION_" #name " %" PRIu64 "\n", (uint64_t)kernel->config->name);
  SIM_MATH_OPTIONS(DEFINE)
  metal_print(text, "#define TANTO_BUFFERS(X) ");
  for (uint32_t i = 0; i < kernel->arch->cb_count; i++)
    metal_print(text, "X(%u,%s,%u,%u)", i,
                kernel->formats->of[i] == METAL_NO_BUFFER
                    ? "Invalid"
                    : sim_formats[kernel->formats->of[i]].metal_name,
                kernel->formats->tiles[i].height, kernel->formats->tiles[i].width);
  metal_print(text, "\n#define KERNEL_COMPILE_TIME_ARGS ");
  for (size_t i = 0; i < options->compile_arg_count; i++)
    metal_print(text, "%s%u", i ? "," : "", options->compile_args[i]);
  metal_print(text, "\n#define TANTO_COMPILE_ARG_COUNT %zu", options->compile_arg_count);
}

static int by_name(const void *a, const void *b) {
  return strcmp(((const tanto_named_arg *)a)->name, ((const tanto_named_arg *)b)->name);
}

/* Sorted, since the order in which they come varies and would defeat the cache. */
static void add_named_args(metal_bytes *text, const tanto_kernel_options *options) {
  metal_bytes copy = {0};
  metal_add(&copy, options->named_args, options->named_arg_count * sizeof *options->named_args);
  tanto_named_arg *args = (tanto_named_arg *)copy.at;
  if (args) qsort(args, options->named_arg_count, sizeof *args, by_name);
  else text->failed = true;
  metal_print(text, "\n#define TANTO_NAMED_ARGS ");
  for (size_t i = 0; args && i < options->named_arg_count; i++) {
    metal_print(text, "{");
    add_literal(text, args[i].name);
    metal_print(text, ",%u},", args[i].value);
  }
  metal_free(&copy);
}

/* After our API, which a name such as T would break. A value stays on its line, whatever it holds
   or ends with. */
static void add_defines(metal_bytes *text, const tanto_kernel_options *options) {
  metal_print(text, "#line 1 \"<defines>\"\n");
  for (size_t i = 0; i < options->define_count; i++) {
    metal_print(text, "#define %s ", options->defines[i].name);
    for (const char *c = options->defines[i].value; *c; c++)
      metal_add(text, *c == '\n' || *c == '\r' ? " " : c, 1);
    metal_print(text, "\n\n");
  }
}

static void add_source(metal_bytes *text, const host_source *source) {
  metal_print(text, "#line 1 ");
  add_literal(text, source->path);
  metal_print(text, "\n");
  metal_add(text, source->text, source->bytes);
}

static void add_folder(metal_bytes *list, const char *folder, size_t length) {
  while (length > 1 && folder[length - 1] == '/') length--;
  if (length > 0) metal_add_string(list, "%.*s", (int)length, folder);
}

static void add_folders(metal_bytes *list, const metal_kernel *kernel, const char *home) {
  static const char *const roots[] = {"",          "/ttnn",         "/ttnn/cpp",
                                      "/tt_metal", "/tt_metal/api", "/tt_metal/hostdevcommon/api"};
  metal_add_string(list, "%s", metal_folder_of(kernel->source->path).text);
  for (size_t i = 0; i < kernel->options->include_folder_count; i++)
    add_folder(list, kernel->options->include_folders[i],
               strlen(kernel->options->include_folders[i]));
  for (size_t i = 0; home && *home && i < SIM_COUNT(roots); i++) {
    size_t length = strlen(home);
    metal_add_string(list, "%.*s%s", (int)(length - (length > 1 && home[length - 1] == '/')), home,
                     roots[i]);
  }
}

tanto_status metal_request_make(const metal_kernel *kernel, metal_request *request) {
  const host_source *source = kernel->source;
  *request = (metal_request){source->path, .is_compute = kernel->kind == TANTO_MATH,
                             .needs_symbols = kernel->needs_symbols};
  if (request->needs_symbols) metal_print(&request->prologue, "#define TANTO_UNOPTIMISED 1\n");
  const char *home = getenv("TT_METAL_HOME");
  if (request->is_compute && kernel->checkout_sfpu) {
    HOST_TRY(metal_find_checkout(home, kernel->arch, &request->checkout));
    home = request->checkout.at;
    metal_print(&request->prologue, "#define TANTO_CHECKOUT 1\n");
  }
  add_chip(&request->prologue, kernel->arch, kernel->translated);
  add_kernel(&request->prologue, kernel);
  add_named_args(&request->prologue, kernel->options);
  metal_print(&request->prologue, "\n#line 1 \"<tanto>\"\n#include <tanto/metal/%s.h>\n",
              kernel->kind == TANTO_MATH ? "compute" : "dataflow");
  request->defines_at = request->prologue.size;
  add_defines(&request->prologue, kernel->options);
  if (kernel->kind == TANTO_MATH)
    metal_print(&request->prologue, "#include <tanto/metal/after_defines.h>\n");
  add_source(&request->source, source);
  add_folders(&request->folders, kernel, home);
  if (request->checkout.at) metal_add_checkout_folders(home, &request->folders);
  HOST_TRY(metal_check(&request->prologue));
  HOST_TRY(metal_check(&request->source));
  return metal_check(&request->folders);
}

void metal_request_free(metal_request *request) {
  metal_free(&request->prologue);
  metal_free(&request->source);
  metal_free(&request->folders);
  metal_free(&request->checkout);
}
