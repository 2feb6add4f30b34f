/* The plain C loops that the benchmarks are measured against, as a Lua module. */
#include <cblas.h>
#include <dirent.h>
#include <lauxlib.h>
#include <pthread.h>
#include <sched.h>
#include <sleef.h>
#include <spawn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#if defined(__x86_64__)
#include <immintrin.h>
/* sleef.h declares it only when the whole file is built for AVX2. */
__m256 Sleef_expf8_u10avx2(__m256 x);
#endif

static size_t count_of(lua_State *L, int index) { return lua_rawlen(L, index) / sizeof(float); }

/* buffer(bytes): floats in [0, 1), so every page is touched. */
static int buffer(lua_State *L) {
  float *values = lua_newuserdatauv(L, (size_t)luaL_checkinteger(L, 1), 0);
  for (size_t i = 0, count = count_of(L, -1); i < count; i++) values[i] = (float)(i % 251) / 251;
  return 1;
}

/* copy(to, from) */
static int copy(lua_State *L) {
  memcpy(lua_touserdata(L, 1), lua_touserdata(L, 2), lua_rawlen(L, 1));
  return 0;
}

typedef struct run {
  float *to;
  const float *from;
  size_t count;
} run;

#if defined(__x86_64__)
__attribute__((target("avx2,fma"))) static void *exp_run(void *data) {
  const run *r = data;
  for (size_t i = 0; i < r->count; i += 8)
    _mm256_storeu_ps(r->to + i, Sleef_expf8_u10avx2(_mm256_loadu_ps(r->from + i)));
  return NULL;
}
#else
static void *exp_run(void *data) {
  const run *r = data;
  for (size_t i = 0; i < r->count; i++) r->to[i] = Sleef_expf_u10(r->from[i]);
  return NULL;
}
#endif

/* exp(to, from, threads), on one thread or two. */
static int exponential(lua_State *L) {
  size_t other = luaL_checkinteger(L, 3) > 1 ? count_of(L, 1) / 2 : 0;
  run first = {lua_touserdata(L, 1), lua_touserdata(L, 2), count_of(L, 1) - other};
  run second = {first.to + first.count, first.from + first.count, other};
  pthread_t thread = {0};
  if (other > 0 && pthread_create(&thread, NULL, exp_run, &second) != 0)
    return luaL_error(L, "cannot start a thread");
  exp_run(&first);
  if (other > 0) pthread_join(thread, NULL);
  return 0;
}

/* sgemm(c, a, b, side, threads) */
static int sgemm(lua_State *L) {
  int n = (int)luaL_checkinteger(L, 4);
  openblas_set_num_threads((int)luaL_checkinteger(L, 5));
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, lua_touserdata(L, 2), n,
              lua_touserdata(L, 3), n, 0, lua_touserdata(L, 1), n);
  return 0;
}

static int blas_kernel(lua_State *L) {
  lua_pushstring(L, openblas_get_corename());
  return 1;
}

#define WORDS uint32_t *
#define GET(words, index) (words)[index]
#define SET(words, index, value) (words)[index] = (value)
#include "bench/scalar/work.h"

/* scalar(kind, rounds, count): the arrays come from Lua, so that the compiler knows as little about
   them as it does in a kernel. */
static int scalar(lua_State *L) {
  uint32_t count = (uint32_t)luaL_checkinteger(L, 3), *arrays[3];
  for (int i = 0; i < 3; i++) arrays[i] = lua_newuserdatauv(L, count * sizeof(uint32_t), 0);
  lua_pushinteger(L, work((uint32_t)luaL_checkinteger(L, 1), (uint32_t)luaL_checkinteger(L, 2),
                          arrays[0], arrays[1], arrays[2], count));
  return 1;
}

static void move_threads(const cpu_set_t *to) {
  DIR *threads = opendir("/proc/self/task");
  if (!threads) return;
  for (const struct dirent *thread; (thread = readdir(threads));)
    sched_setaffinity((pid_t)strtol(thread->d_name, NULL, 10), sizeof *to, to);
  closedir(threads);
}

/* on_one_processor(action): for work that takes turns with its baseline on another thread, since
   two processors of a shared machine may differ twofold. */
static int on_one_processor(lua_State *L) {
  cpu_set_t all, one;
  sched_getaffinity(0, sizeof all, &all);
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  move_threads(&one);
  lua_call(L, 0, 0);
  move_threads(&all);
  return 0;
}

/* spawn(program, flag, text): without the shell that os.execute would add to the time. */
static int spawn(lua_State *L) {
  char *words[] = {(char *)luaL_checkstring(L, 1), (char *)luaL_checkstring(L, 2),
                   (char *)luaL_checkstring(L, 3), NULL};
  pid_t child;
  int status = 0;
  if (posix_spawn(&child, words[0], NULL, NULL, words, environ) != 0 ||
      waitpid(child, &status, 0) != child || status != 0)
    return luaL_error(L, "%s failed", words[0]);
  return 0;
}

__attribute__((visibility("default"))) int luaopen_baselines(lua_State *L) {
  static const luaL_Reg functions[] = {{"buffer", buffer},
                                       {"copy", copy},
                                       {"exp", exponential},
                                       {"sgemm", sgemm},
                                       {"blas_kernel", blas_kernel},
                                       {"scalar", scalar},
                                       {"on_one_processor", on_one_processor},
                                       {"spawn", spawn},
                                       {NULL}};
  luaL_newlib(L, functions);
  return 1;
}
