/* A Lua kernel, as the scheduler sees it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bindings/lua/bounded/bounded.h"
#include "bindings/lua/kernel/lua_kernel.h"
#include "sim/chip/inquiry.h"

/* Lua instructions between two looks at the fuel. Below the kernel's own frame lies one of ours. */
enum { HOOK_STEPS = 100, HOOK_MASK = LUA_MASKCOUNT | LUA_MASKRET, OWN_FRAMES = 1 };

static sim_site site_of(uint32_t file, uint32_t line) {
  return file << LK_LINE_BITS | (uint32_t)sim_min(line, (1U << LK_LINE_BITS) - 1);
}

/* False for a frame of C's or of our modules', which have no lines. */
static bool find_site(lk_run *run, lua_Debug *frame, sim_site *site) {
  lua_getinfo(run->thread, "l", frame);
  if (frame->currentline < 0) return false;
  /* Every call comes through here, and asking for the source is slow. */
  if (run->code->file_count > 1 && lua_getinfo(run->thread, "S", frame) &&
      frame->source != run->last_source) {
    uint32_t file = run->code->file_count - 1;
    while (file > 0 && strcmp(run->code->files[file], lk_file_name(frame)) != 0) file--;
    run->last_source = frame->source;
    run->last_file = file;
  }
  *site = site_of(run->last_file, (uint32_t)frame->currentline);
  return true;
}

void lk_note_site_from(lua_State *L, int first_level) {
  enum { MAX_LEVELS = 32 };
  lk_run *run = lk_run_of(L);
  lua_Debug frame;
  for (int level = first_level; level < MAX_LEVELS && lua_getstack(L, level, &frame); level++)
    if (find_site(run, &frame, &run->kernel->site)) return;
}

void lk_stop(lua_State *L, sim_step outcome) {
  lk_run *run = lk_run_of(L);
  run->outcome = outcome;
  run->is_stopped = true;
  longjmp(run->escape, 1);
}

void lk_fail(lua_State *L, tanto_status code, const char *format, ...) {
  sim_text text;
  sim_text_clear(&text);
  va_list args;
  va_start(args, format);
  sim_text_vadd(&text, format, args);
  va_end(args);
  lk_note_site(L);
  lk_stop(L, sim_fail(lk_run_of(L)->kernel, code, "%s", text.chars));
}

static sim_step report_shortage(lk_run *run) {
  switch (run->heap.shortage) {
  case LK_OVER_OWN:
    return sim_fail(
        run->kernel, TANTO_OUT_OF_MEMORY,
        "a Lua kernel can use at most %d MiB: look for endless recursion or a growing table",
        LK_MEMORY_MIB);
  case LK_OVER_ALL:
    return sim_fail(run->kernel, TANTO_OUT_OF_MEMORY,
                    "all Lua kernels together can use at most %d MiB", LK_ALL_MEMORY_MIB);
  case LK_OVER_CALLER:
    return sim_fail(run->kernel, TANTO_DENIED, "this Lua kernel exceeds the host's memory limit");
  default: return sim_fail(run->kernel, TANTO_OUT_OF_MEMORY, "no host memory for a Lua kernel");
  }
}

/* Inside a callback of a C function, the kernel cannot give way: it runs on until it must end. */
static bool must_end(sim_kernel *kernel) {
  if (kernel->progressed) kernel->steps_at_progress = kernel->steps;
  kernel->progressed = false;
  return sim_cancelled(kernel->chip) || sim_has_failed(kernel->chip) ||
         kernel->steps - kernel->steps_at_progress >= kernel->chip->launch->settings.step_limit;
}

/* A state that is being furnished has no kernel yet. */
void lk_spend(lua_State *L, uint64_t steps) {
  lk_run *run = lk_run_of(L);
  if (!run->kernel) return;
  run->kernel->steps += steps;
  if (!must_end(run->kernel)) return;
  lk_note_site(L);
  lk_stop(L, SIM_PREEMPTED);
}

static void choose_hooks(const lk_run *run) {
  lua_State *L = run->thread;
  int mask = HOOK_MASK | (sim_asked_lines(run->kernel) ? LUA_MASKLINE : 0) |
             (sim_asked_all_lines(run->kernel) ? LUA_MASKCALL : 0);
  if (mask != lua_gethookmask(L)) lua_sethook(L, lua_gethook(L), mask, lua_gethookcount(L));
}

void lk_heed_debugger(lua_State *L, sim_step step) {
  if (step != SIM_OK) lk_stop(L, step);
  choose_hooks(lk_run_of(L));
}

__attribute__((noinline)) static void answer_hook(lua_State *L, lua_Debug *event) {
  lk_run *run = lk_run_of(L);
  sim_kernel *kernel = run->kernel;
  if (event->event == LUA_HOOKLINE) {
    if (find_site(run, event, &kernel->site)) lk_heed_debugger(L, sim_tell_line(kernel, true));
    return;
  }
  /* A step must know when a function ends, which it may do by a tail call. */
  if (event->event == LUA_HOOKCALL) return;
  if (event->event != LUA_HOOKCOUNT && sim_asked_all_lines(kernel) &&
      find_site(run, event, &(sim_site){0}))
    sim_tell_leave(kernel);
  if (event->event == LUA_HOOKTAILCALL) return;
  if (run->heap.shortage != LK_FINE) {
    lk_note_site(L);
    lk_stop(L, report_shortage(run));
  }
  if (event->event == LUA_HOOKRET) {
    lua_Debug frame;
    if (!lua_getstack(L, OWN_FRAMES + 1, &frame)) find_site(run, event, &kernel->site);
    return;
  }
  int counted = lua_gethookcount(L), wanted = bounded_steps_between_hooks(run->heap.longest_string);
  kernel->steps += (uint64_t)counted + run->heap.work;
  run->heap.work = 0;
  if (counted != wanted) lua_sethook(L, lua_gethook(L), lua_gethookmask(L), wanted);
  if (kernel->steps < run->pause_at && !sim_cancelled(kernel->chip)) return;
  lk_note_site(L);
  run->outcome = SIM_PREEMPTED;
  if (lua_isyieldable(L)) lua_yield(L, 0);
  else if (must_end(kernel)) lk_stop(L, SIM_PREEMPTED);
}

/* Most lines are not asked for, and return before any register is saved. */
static void hook(lua_State *L, lua_Debug *event) {
  if (event->event != LUA_HOOKLINE ||
      sim_asked_lines(lk_run_of(L)->kernel) & sim_line_bit((uint32_t)event->currentline))
    answer_hook(L, event);
}

static sim_step start(sim_kernel *kernel) {
  const lk_code *code = (const lk_code *)kernel->config->code;
  kernel->site = site_of(0, code->first_line);
  lk_run *run = lk_run_take();
  if (!run) return sim_fail(kernel, TANTO_OUT_OF_MEMORY, "no host memory for a Lua kernel");
  run->kernel = kernel;
  run->code = code;
  run->given_config = kernel->config;
  run->config = *kernel->config;
  run->heap.caller = code->caller;
  run->math = run->math_count = 0;
  run->map = (lk_map){0};
  run->open_frames[0] = run->open_frames[1] = 0;
  run->last_source = NULL;
  run->last_file = 0;
  run->k = NULL;
  run->is_stopped = false;
  kernel->config = &run->config;
  kernel->context = run;
  lua_sethook(run->thread, hook, HOOK_MASK, HOOK_STEPS);
  return SIM_OK;
}

static void stop(sim_kernel *kernel) {
  lk_run *run = kernel->context;
  if (!run) return;
  kernel->config = run->given_config;
  kernel->context = NULL;
  lk_run_give_back(run);
}

/* The report has the place, so the message need not start with it. */
static const char *without_place(const char *message, sim_place place) {
  static const char no_line[] = "?:-1: ";
  if (strncmp(message, no_line, strlen(no_line)) == 0) return message + strlen(no_line);
  char line[16];
  snprintf(line, sizeof line, ":%u: ", place.line);
  const char *end = strstr(message, line);
  return end && end - message < LUA_IDSIZE ? end + strlen(line) : message;
}

static sim_step report_error(lk_run *run) {
  lua_State *L = run->thread;
  lk_note_site(L);
  if (run->heap.shortage != LK_FINE) return report_shortage(run);
  if (lua_type(L, -1) != LUA_TSTRING)
    return sim_fail(run->kernel, TANTO_ASSERTION, "the kernel raised a %s as an error",
                    luaL_typename(L, -1));
  sim_place place = sim_locate(run->kernel, run->kernel->site);
  return sim_fail(run->kernel, TANTO_ASSERTION, "%s", without_place(lua_tostring(L, -1), place));
}

static sim_step run_thread(lk_run *run) {
  if (run->is_stopped || setjmp(run->escape)) return run->outcome;
  int results, status = lua_resume(run->thread, NULL, 0, &results);
  return status == LUA_YIELD ? run->outcome : status == LUA_OK ? SIM_RETURNED : report_error(run);
}

static sim_step resume(sim_kernel *kernel, uint64_t fuel) {
  lk_run *run = kernel->context;
  run->pause_at = kernel->steps + fuel;
  if (SIM_OBSERVED(kernel)) choose_hooks(run);
  sim_step step = run_thread(run);
  if (step == SIM_RETURNED && run->math)
    return sim_fail(kernel, TANTO_DST_PROTOCOL,
                    "the kernel returned with a math object alive: declare it as "
                    "`local m <close> = k.math()`");
  /* The next kernel then gets a state that is in the host's cache. */
  if (step == SIM_RETURNED) stop(kernel);
  return step;
}

static sim_place locate(const sim_kernel *kernel, sim_site site) {
  const lk_code *code = (const lk_code *)kernel->config->code;
  return (sim_place){code->files[site >> LK_LINE_BITS], site & ((1U << LK_LINE_BITS) - 1)};
}

static size_t callers(const sim_kernel *kernel, sim_place *places, size_t most) {
  lk_run *run = kernel->context;
  size_t found = 0;
  lua_Debug frame;
  sim_site site;
  for (int level = 0; run && found <= most && lua_getstack(run->thread, level, &frame); level++)
    if (find_site(run, &frame, &site) && found++ > 0) places[found - 2] = locate(kernel, site);
  return found > 0 ? found - 1 : 0;
}

static void destroy(sim_code *code) {
  host_caller_release(((lk_code *)code)->caller);
  free(((lk_code *)code)->image);
  free(code);
}

const sim_code_class lk_code_class = {.start = start,
                                      .resume = resume,
                                      .stop = stop,
                                      .locate = locate,
                                      .callers = callers,
                                      .destroy = destroy,
                                      .each_line = lk_each_line,
                                      .depth = lk_depth,
                                      .dump = lk_dump_frames};
