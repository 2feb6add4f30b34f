#include "src/compile/metal/build.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "sim/rv32/image.h"
#include "src/base/caller.h"
#include "src/compile/metal/checkout.h"
#include "src/compile/metal/kit.h"

bool metal_is_installed(const metal_build *build, const char *path) {
  const char *folders[] = {build->kit.text, build->work.text, build->tools.cxx_headers.text,
                           build->tools.c_headers.text, build->tools.own_headers.text};
  for (size_t i = 0; i < SIM_COUNT(folders); i++) {
    const char *rest = metal_within(folders[i], path);
    if (rest) return !strstr(rest, "..");
  }
  return false;
}

bool metal_is_library(const metal_build *build, const char *path) {
  return metal_is_installed(build, path) || metal_is_of_checkout(build, path);
}

/* Blames the first place in the user's files that the tools name, from their first error on. */
static void blame(const metal_build *build, char *text) {
  sim_error_place(host_error(), build->request->path, 0);
  bool failed = false;
  char *lines;
  for (char *line = strtok_r(text, "\n", &lines); line; line = strtok_r(NULL, "\n", &lines)) {
    failed |= strstr(line, "error: ") != NULL;
    if (!failed || !(strstr(line, "error: ") || strstr(line, ": note: "))) continue;
    for (char *colon = strchr(line, ':'); colon; colon = strchr(colon + 1, ':')) {
      char *end;
      unsigned long number = strtoul(colon + 1, &end, 10);
      if (number == 0 || *end != ':') continue;
      *colon = 0;
      if (metal_is_library(build, line) || strcmp(line, "<defines>") == 0) break;
      sim_error_place(host_error(), line, (uint32_t)number);
      return;
    }
  }
}

static void explain(const metal_build *build, const char *text) {
  static const struct {
    const char *marks[10], *advice;
    enum { ALWAYS, BUILT_IN, FROM_CHECKOUT } when;
  } gaps[] = {
      {{"'ckernel_sfpu", "'sfpu'", "::sfpu'", "'sfpu/"},
       "upstream's own SFPU functions need the setting sfpu = checkout, and TT_METAL_HOME",
       BUILT_IN},
      {{"undeclared identifier '"},
       "the setting sfpu is checkout, so an SFPU call needs its header, and must be one that the "
       "checkout has",
       FROM_CHECKOUT},
      {{"'llk_", "'_llk_", "'TTI_", "'TT_", "'NOC_CMD_BUF", "'ncrisc_noc_"},
       "direct LLK and register code is not simulated, but for the SFPU's: use the compute and "
       "dataflow APIs"},
      {{"fabric/", "ethernet/", "'eth_"}, "Ethernet and the fabric are not simulated"},
      {{"socket_api.h'", "remote_circular_buffer.h'"},
       "sockets and remote circular buffers are not simulated"},
      {{"undefined symbol: kernel_main"},
       "a kernel must define kernel_main(), or MAIN in NAMESPACE"},
  };
  for (size_t gap = 0; gap < SIM_COUNT(gaps); gap++) {
    if (gaps[gap].when == (build->request->checkout.at ? BUILT_IN : FROM_CHECKOUT)) continue;
    bool met = false;
    for (const char *const *mark = gaps[gap].marks; *mark; mark++) met |= !!strstr(text, *mark);
    if (met) sim_text_add(&host_error()->message, "\n  %s", gaps[gap].advice);
  }
}

/* Turns a tool's failure into the report, and frees what the tool printed. */
static tanto_status report(const metal_build *build, tanto_status status, metal_bytes *output) {
  if (status == TANTO_COMPILE && output->size > 0) {
    host_fail(TANTO_COMPILE, "%s does not compile", build->request->path);
    sim_text *message = &host_error()->message;
    if (build->request->thread)
      sim_text_add(message, " for %s, which has only its own part of the code",
                   sim_processor_names[build->request->thread]);
    explain(build, output->at);
    if (build->request->needs_symbols && strstr(output->at, "undefined symbol"))
      sim_text_add(message, "\n  the debugger's build is unoptimised, and so makes the calls that "
                            "clang would work out itself: write such a constant as a number");
    sim_text_add(message, "\n");
    const char *rest = output->at;
    for (const char *kit; (kit = strstr(rest, build->kit.text));
         rest = kit + strlen(build->kit.text))
      sim_text_add(message, "%.*s" HOST_STOCK_PREFIX "include", (int)(kit - rest), rest);
    sim_text_add(message, "%.*s", (int)strlen(rest) - (output->at[output->size - 1] == '\n'), rest);
    blame(build, output->at);
  }
  metal_free(output);
  return status;
}

static void add_words(metal_bytes *command, const char *const *words) {
  for (; *words; words++) metal_add_string(command, "%s", *words);
}

#define ADD_WORDS(command, ...) add_words(command, (const char *const[]){__VA_ARGS__, NULL})

/* What clang is given in place of the request's texts and the user's files. */
typedef struct inputs {
  metal_bytes prologue, source, remaps;
} inputs;

static tanto_status run_clang(metal_build *build, const inputs *given, const char *object,
                              metal_bytes *output) {
  const metal_request *request = build->request;
  metal_path prologue = metal_join(build->work.text, "prologue"),
             source = metal_join(build->work.text, "source"),
             includes = metal_join(build->work.text, "includes");
  HOST_TRY(metal_write(prologue.text, &given->prologue));
  HOST_TRY(metal_write(source.text, &given->source));
  /* clang adds to this list. */
  unlink(includes.text);

  metal_bytes command = {0};
  metal_add_clang(&command, &build->tools, build->kit.text);
  METAL_EACH_STRING(folder, &request->folders) {
    ADD_WORDS(&command, folder == request->folders.at ? "-iquote" : "-I", folder);
  }
  ADD_WORDS(&command, "-include-pch", metal_join(build->kit.text, METAL_KIT_PRECOMPILED).text);
  size_t plain = command.size;
  /* The assembler can read files too, and does not list them. */
  if (metal_files_are_guarded()) ADD_WORDS(&command, "-fno-gnu-inline-asm");
  /* A variable that only another thread sets must not make this one's code undefined. */
  if (request->thread) ADD_WORDS(&command, "-ftrivial-auto-var-init=pattern");
  /* DWARF 4 gives each address directly, and not through a table. */
  if (request->needs_symbols) ADD_WORDS(&command, "-O0", "-g", "-gdwarf-4");
  /* With any of those flags, clang would reject the precompiled header as another dialect's. */
  if (command.size > plain) ADD_WORDS(&command, "-Xclang", "-fno-validate-pch");
  if (build->names & METAL_NAMES_SFPI) ADD_WORDS(&command, "-DTANTO_SFPI");
  ADD_WORDS(&command, "-include", prologue.text, "-Xclang", "-header-include-file", "-Xclang",
            includes.text, "-Xclang", "-sys-header-deps");
  METAL_EACH_STRING(remap, &given->remaps) {
    ADD_WORDS(&command, "-Xclang", "-remap-file", "-Xclang", remap);
  }
  /* By this name, no relative #include can be found beside the source's copy. */
  ADD_WORDS(&command, "-c", "-o", object, "-xc++", "/dev/fd/0");
  tanto_status status = metal_run(&command, source.text, output);

  /* Before the report, which quotes the files, and before any patch. */
  tanto_status allowed = metal_note_includes(build, includes.text);
  if (allowed != TANTO_OK) metal_free(output);
  return allowed != TANTO_OK ? allowed : status;
}

/* After many errors clang includes no more, so each try may find further files to patch, or the
   first that names SFPI. */
static tanto_status run_with_patches(metal_build *build, inputs *given, const char *object) {
  for (;;) {
    metal_bytes output = {0};
    unsigned known = build->names;
    tanto_status status = run_clang(build, given, object, &output);
    if (status == TANTO_COMPILE && build->names & ~known & METAL_NAMES_SFPI) {
      metal_free(&output);
      continue;
    }
    if (status != TANTO_COMPILE || !metal_wants_patches(&output))
      return report(build, status, &output);
    size_t remapped = given->remaps.size;
    bool patched = metal_patch(&given->prologue);
    patched |= metal_patch(&given->source);
    status = metal_patch_includes(build, &given->remaps);
    if (status == TANTO_OK && !patched && given->remaps.size == remapped)
      return report(build, TANTO_COMPILE, &output);
    metal_free(&output);
    HOST_TRY(status);
  }
}

static tanto_status compile(metal_build *build, const char *object) {
  inputs given = {0};
  metal_add(&given.prologue, build->request->prologue.at, build->request->prologue.size);
  metal_add(&given.source, build->request->source.at, build->request->source.size);
  tanto_status status = metal_remap_checkout(build, &given.remaps);
  if (status == TANTO_OK) status = run_with_patches(build, &given, object);
  metal_free(&given.prologue);
  metal_free(&given.source);
  metal_free(&given.remaps);
  return status;
}

static tanto_status link_object(const metal_build *build, const char *object,
                                const char *executable, const char *unresolved,
                                metal_bytes *output) {
  metal_bytes command = {0};
  ADD_WORDS(&command, build->tools.linker.text);
  if (build->request->needs_symbols) ADD_WORDS(&command, "--defsym=tanto_large_stack=1");
  ADD_WORDS(&command, "--gc-sections", "--no-dependent-libraries", "--threads=1", "--nmagic",
            "--unresolved-symbols", unresolved, "-T",
            metal_join(build->kit.text, METAL_KIT_LAYOUT).text, "-o", executable, object,
            metal_join(build->kit.text, METAL_KIT_RUNTIME).text);
  return metal_run(&command, "/dev/null", output);
}

static tanto_status read_executable(metal_build *build, const char *executable) {
  metal_bytes elf = {0};
  metal_read(executable, &elf);
  tanto_status status = metal_binary_read_elf(build->binary, &elf, build->request->path);
  metal_free(&elf);
  HOST_TRY(status);
  if (build->request->needs_symbols && !build->request->thread)
    HOST_TRY(metal_find_symbols(build, executable));
  return metal_find_lines(build, executable);
}

/* The linker names only the innermost line that calls a missing function, which may be ours. So
   the kernel is linked once more, without them, and the call looked up. */
static tanto_status report_link(metal_build *build, const char *object, const char *executable,
                                metal_bytes *output) {
  metal_bytes ignored = {0};
  sim_code *code = NULL;
  if (link_object(build, object, executable, "ignore-all", &ignored) == TANTO_OK &&
      read_executable(build, executable) == TANTO_OK)
    metal_binary_load(build->binary, &code);
  metal_free(&ignored);
  report(build, TANTO_COMPILE, output);
  sim_place call = code ? rv32_image_find_unresolved(code) : (sim_place){0};
  if (call.line > 0) {
    sim_error_place(host_error(), call.file, call.line);
    sim_text_add(&host_error()->message, "\n  the call is at %s:%u", call.file, call.line);
  }
  sim_code_release(code);
  return TANTO_COMPILE;
}

static unsigned find_names(const metal_request *request) {
  const metal_bytes *prologue = &request->prologue, *source = &request->source;
  return metal_find_names(source->at, source->at + source->size) |
         metal_find_names(prologue->at + request->defines_at, prologue->at + prologue->size);
}

static tanto_status run_steps(metal_build *build) {
  metal_path object = metal_join(build->work.text, "kernel.o"),
             executable = metal_join(build->work.text, "kernel");
  if (build->request->is_compute) build->names = find_names(build->request);
  HOST_TRY(compile(build, object.text));
  if (build->names & METAL_NAMES_THREADS)
    metal_add_string(&build->binary->parts[METAL_THREADS], "named");
  metal_bytes output = {0};
  tanto_status status = link_object(build, object.text, executable.text, "report-all", &output);
  if (status == TANTO_COMPILE && output.size > 0)
    return report_link(build, object.text, executable.text, &output);
  metal_free(&output);
  return status == TANTO_OK ? read_executable(build, executable.text) : status;
}

tanto_status metal_build_run(metal_build *build, const char *cache) {
  HOST_TRY(metal_kit_prepare(cache, &build->tools, &build->kit));
  build->work = metal_join(cache, "work-XXXXXX");
  if (!mkdtemp(build->work.text))
    return host_fail(TANTO_IO, "cannot make a folder in %s: %s", cache, strerror(errno));
  clock_gettime(CLOCK_REALTIME, &build->started);
  tanto_status status = run_steps(build);
  metal_remove_tree(build->work.text);
  return status;
}
