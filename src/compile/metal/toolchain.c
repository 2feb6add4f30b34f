#include "src/compile/metal/toolchain.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "src/base/caller.h"

#define MAX_MEMORY (UINT64_C(4) << 30)
enum { MAX_SECONDS = 300, POLL_MILLISECONDS = 50, MAX_HEADER_LEVELS = 8 };

static const char *const flags[] = {
    "--target=riscv32-unknown-elf", "-march=rv32im", "-mabi=ilp32", "-mno-relax", "-std=c++17",
    "-O2", "-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics", "-fno-c++-static-destructors",
    "-ffunction-sections", "-fdata-sections", "-ffp-contract=off", "-nostdlibinc", "-D_GNU_SOURCE",
    /* Address 0 is L1, kernels pun types freely, and a mistake must run as it was written. */
    "-fno-delete-null-pointer-checks", "-fno-strict-aliasing", "-fno-finite-loops",
    "-fno-strict-return", "-fwrapv",
    /* For reports: each call keeps its own place, and callers can be found. */
    "-gline-tables-only", "-fdebug-compilation-dir=.", "-fno-omit-frame-pointer",
    "-fno-optimize-sibling-calls", "-mllvm", "-enable-tail-merge=false",
    /* Kernels are written for GCC, whose 32-bit types are long and which forgives these. */
    "-U__INT32_TYPE__", "-D__INT32_TYPE__=long int", "-U__UINT32_TYPE__",
    "-D__UINT32_TYPE__=long unsigned int", "-w", "-Wno-c++11-narrowing", "-Wno-register",
    "-Wno-invalid-constexpr", "-fbracket-depth=1024",
    /* Or each kernel instantiates anew the templates that the precompiled header uses. */
    "-fpch-instantiate-templates", "--relocatable-pch",
    /* One process, which can be stopped and leaves nothing behind. */
    "-fintegrated-cc1", "-fno-crash-diagnostics", "-ferror-limit=5", "-Xclang",
    "-fno-pch-timestamp"};

uint64_t metal_hash_flags(uint64_t hash) {
  for (size_t i = 0; i < SIM_COUNT(flags); i++)
    hash = XXH3_64bits_withSeed(flags[i], strlen(flags[i]), hash);
  return hash;
}

void metal_add_clang(metal_bytes *command, const metal_tools *tools, const char *kit) {
  metal_add_string(command, "%s", tools->clang.text);
  for (size_t i = 0; i < SIM_COUNT(flags); i++) metal_add_string(command, "%s", flags[i]);
  metal_add_string(command, "-I%s", kit);
  /* The precompiled header names our files from there, and so serves a kit in any place. */
  metal_add_string(command, "-isysroot%s", kit);
  metal_add_string(command, "-isystem%s", tools->cxx_headers.text);
  metal_add_string(command, "-isystem%s", tools->c_headers.text);
}

static uint64_t hash_version(const struct stat *about, uint64_t hash) {
  int64_t facts[] = {about->st_size, about->st_mtim.tv_sec, about->st_mtim.tv_nsec};
  return XXH3_64bits_withSeed(facts, sizeof facts, hash);
}

static bool notice(metal_tools *tools, const char *path) {
  struct stat about;
  if (stat(path, &about) != 0 || !S_ISREG(about.st_mode)) return false;
  tools->identity = hash_version(&about, tools->identity);
  return true;
}

/* Of the name, size and time of each file in a tree. A sum, since a folder's order varies. */
static uint64_t hash_tree(int parent, const char *name, uint64_t hash, int levels) {
  struct stat about;
  if (fstatat(parent, name, &about, 0) != 0) return 0;
  if (!S_ISDIR(about.st_mode)) return hash_version(&about, hash);
  int file = levels > 0 ? openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
  if (file < 0) return 0;
  DIR *folder = fdopendir(file);
  uint64_t sum = 0;
  for (const struct dirent *item; folder && (item = readdir(folder));) {
    const char *inner = item->d_name;
    if (*inner != '.')
      sum += hash_tree(file, inner, XXH3_64bits_withSeed(inner, strlen(inner), hash), levels - 1);
  }
  folder ? closedir(folder) : close(file);
  return sum;
}

/* clang does not check a precompiled header against the system headers that went into it, and any
   one of them can be edited or replaced. Looking at them all takes far longer than launching a
   cached kernel, so the result serves for the rest of the second. */
static void notice_headers(metal_tools *tools) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards `last` */
  static struct {
    uint64_t tools, headers;
    time_t second;
  } last;
  const char *folders[] = {tools->cxx_headers.text, tools->c_headers.text, tools->own_headers.text};
  pthread_mutex_lock(&lock);
  if (last.tools != tools->identity || last.second != time(NULL)) {
    last.headers = 0;
    for (size_t i = 0; i < SIM_COUNT(folders); i++)
      last.headers += hash_tree(AT_FDCWD, folders[i], i, MAX_HEADER_LEVELS);
    last.tools = tools->identity;
    last.second = time(NULL);
  }
  tools->identity ^= last.headers;
  pthread_mutex_unlock(&lock);
}

static bool try_program(metal_tools *tools, const char *folder, const char *name, metal_path *out) {
  *out = metal_join(folder, name);
  return access(out->text, X_OK) == 0 && notice(tools, out->text);
}

static bool find_program(metal_tools *tools, const char *first, const char *name, metal_path *out) {
  if (try_program(tools, first, name, out)) return true;
  for (const char *list = getenv("PATH"); list && *list;) {
    int length = (int)strcspn(list, ":");
    metal_path folder;
    snprintf(folder.text, sizeof folder.text, "%.*s", length, list);
    if (try_program(tools, folder.text, name, out)) return true;
    list += length + (list[length] == ':');
  }
  return false;
}

static bool try_headers(metal_tools *tools, const char *folder, const char *name, metal_path *out) {
  return realpath(folder, out->text) && notice(tools, metal_join(out->text, name).text);
}

tanto_status metal_find_tools(metal_tools *tools) {
  tools->identity = 0;
  metal_path real, bin = {""};
  bool clang = find_program(tools, "", "clang", &tools->clang);
  if (clang && realpath(tools->clang.text, real.text)) bin = metal_folder_of(real.text);
  tools->own_headers = metal_join(metal_folder_of(bin.text).text, "lib/clang");
  metal_path beside = metal_join(bin.text, "../include/c++/v1");
  const struct {
    bool found;
    const char *what;
  } parts[] = {
      {clang, "clang"},
      {find_program(tools, bin.text, "ld.lld", &tools->linker), "ld.lld"},
      {find_program(tools, bin.text, "llvm-symbolizer", &tools->symbolizer), "llvm-symbolizer"},
      {try_headers(tools, beside.text, "__config", &tools->cxx_headers) ||
           try_headers(tools, "/usr/include/c++/v1", "__config", &tools->cxx_headers),
       "libc++'s headers"},
      {try_headers(tools, "/usr/include/newlib", "newlib.h", &tools->c_headers),
       "newlib's headers"},
  };
  if (!find_program(tools, bin.text, "llvm-dwarfdump", &tools->dwarf_reader))
    tools->dwarf_reader.text[0] = 0;
  size_t missing = 0;
  for (size_t i = 0; i < SIM_COUNT(parts); i++) {
    if (parts[i].found) continue;
    if (missing++ > 0) sim_text_add(&host_error()->message, ", %s", parts[i].what);
    else host_fail(TANTO_COMPILE, "Metal kernels need what is not installed: %s", parts[i].what);
  }
  if (missing == 0) {
    notice_headers(tools);
    return TANTO_OK;
  }
  sim_text_add(&host_error()->message,
               "\n  run 'make setup-metal', or install the Debian packages clang, lld, llvm, "
               "libc++-dev and libnewlib-dev");
  return TANTO_COMPILE;
}

/* With no environment, since variables such as CPATH would change a result behind the cache. */
static int spawn(const char **words, const char *input, int output, pid_t *child) {
  char *environment[] = {NULL, NULL};
  for (char **variable = environ; variable && *variable; variable++)
    if (strstr(*variable, "LD_LIBRARY_PATH=") == *variable) environment[0] = *variable;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_t files;
  int problem = posix_spawn_file_actions_init(&files);
  if (problem) return problem;
  /* Our own threads block all signals, and Ctrl-C must reach the program. */
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  problem = posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  if (!problem) problem = posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO);
  if (!problem)
    problem = posix_spawn_file_actions_addopen(&files, STDIN_FILENO, input, O_RDONLY, 0);
  if (!problem)
    problem = posix_spawn(child, words[0], &files, &attributes, (char **)words, environment);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return problem;
}

static tanto_status collect(const char *program, int from, metal_bytes *output) {
  for (time_t deadline = time(NULL) + MAX_SECONDS; time(NULL) < deadline;) {
    int ready = poll(&(struct pollfd){from, POLLIN}, 1, POLL_MILLISECONDS);
    if (host_interrupted()) return host_report_stop(host_current_caller, "the compilation");
    if (ready <= 0) continue;
    char block[1 << 14];
    ssize_t got = read(from, block, sizeof block);
    if (got == 0) return TANTO_OK;
    if (got > 0) metal_add(output, block, (size_t)got);
    HOST_TRY(metal_check(output));
  }
  return host_fail(TANTO_CANCELLED, "%s was stopped after %d seconds", program, MAX_SECONDS);
}

static tanto_status finish(const char *program, pid_t child, int from, metal_bytes *output) {
  /* A runaway template, or an #include of a device, must not take the machine's memory. */
  const struct rlimit memory = {MAX_MEMORY, MAX_MEMORY};
  prlimit(child, RLIMIT_DATA, &memory, NULL);
  size_t before = output->size;
  tanto_status status = collect(program, from, output);
  if (status != TANTO_OK) kill(child, SIGKILL);
  int how = 0;
  pid_t ended;
  while ((ended = waitpid(child, &how, 0)) < 0 && errno == EINTR) {}
  /* A host may reap or ignore its children. What the program said must then do. */
  if (ended < 0) how = output->size > before && strstr(output->at + before, "error: ");
  return status != TANTO_OK || how == 0 ? status : host_fail(TANTO_COMPILE, "%s failed", program);
}

static tanto_status run(const char **words, const char *input, metal_bytes *output) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return host_fail(TANTO_IO, "cannot start %s: %s", words[0], strerror(errno));
  pid_t child = 0;
  int problem = spawn(words, input, ends[1], &child);
  close(ends[1]);
  tanto_status status =
      problem ? host_fail(TANTO_IO, "cannot start %s: %s", words[0], strerror(problem))
              : finish(words[0], child, ends[0], output);
  close(ends[0]);
  return status;
}

tanto_status metal_run(metal_bytes *command, const char *input, metal_bytes *output) {
  size_t count;
  const char **words = metal_strings(command, &count);
  tanto_status status = words ? run(words, input, output) : TANTO_OUT_OF_MEMORY;
  free(words);
  metal_free(command);
  return status;
}
