#include "bindings/cli/editor.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <histedit.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "bindings/lua/context.h"

enum { HISTORY_LINES = 1000, PROMPT = 1, COMPLETE };

/* libedit is loaded for the first prompt, since it and the libraries that it brings would slow the
   start of every script. */
/* clang-format off */
#define FUNCTIONS(X)                                                                          \
  X(el_init) X(el_end) X(el_set) X(el_wset) X(el_source) X(el_gets) X(el_line) X(el_insertstr) \
  X(history_init) X(history_end) X(history)
/* clang-format on */

#define FIELD(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)
static struct { FUNCTIONS(FIELD) } libedit;

static void load_libedit(lua_State *L) {
  void *library = dlopen("libedit.so.0", RTLD_LAZY);
  if (!library) library = dlopen("libedit.so.2", RTLD_LAZY); /* Debian's name for it */
#define FIND(name)                                         \
  if (!library || !(libedit.name = dlsym(library, #name))) \
    bind_raise(L, TANTO_IO, "the prompt needs libedit to be installed");
  FUNCTIONS(FIND)
}

/* There is one terminal, and so one editor. */
static EditLine *editor;
static History *past;
static lua_State *reader; /* in `read`, with its arguments on the stack */

static const char *prompt(EditLine *line) {
  (void)line;
  return lua_tostring(reader, PROMPT);
}

static int call_completer(lua_State *L) {
  const LineInfo *line = libedit.el_line(editor);
  struct winsize size = {0};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
  lua_pushlstring(L, line->buffer, (size_t)(line->cursor - line->buffer));
  lua_pushinteger(L, size.ws_col ? size.ws_col : 80);
  lua_call(L, 2, 2);
  return 2;
}

/* Protected, since an error must not unwind through libedit. */
static unsigned char complete(EditLine *line, int key) {
  (void)key;
  unsigned char outcome = CC_ERROR;
  lua_pushcfunction(reader, call_completer);
  lua_pushvalue(reader, COMPLETE);
  if (lua_pcall(reader, 1, 2, 0) == LUA_OK) {
    const char *insertion = lua_tostring(reader, -2), *listing = lua_tostring(reader, -1);
    if (insertion && libedit.el_insertstr(line, insertion) == 0) outcome = CC_REFRESH;
    if (listing && printf("\n%s\n", listing) > 0) outcome = CC_REDISPLAY;
  }
  lua_settop(reader, COMPLETE);
  return outcome;
}

static void close_editor(void) {
  libedit.el_end(editor);
  libedit.history_end(past);
}

static void open_editor(lua_State *L) {
  if (editor) return;
  load_libedit(L);
  /* In the C locale, libedit would drop all that is not ASCII. */
  const char *locale = setlocale(LC_CTYPE, "");
  if (!locale || strcmp(locale, "C") == 0) setlocale(LC_CTYPE, "C.UTF-8");
  if (!past) past = libedit.history_init();
  if (past) editor = libedit.el_init("tanto-lua", stdin, stdout, stderr);
  if (!editor) bind_raise(L, TANTO_OUT_OF_MEMORY, "no host memory for the line editor");
  atexit(close_editor);
  HistEvent event;
  libedit.history(past, &event, H_SETSIZE, HISTORY_LINES);
  libedit.history(past, &event, H_SETUNIQUE, 1);
  libedit.el_set(editor, EL_EDITOR, "emacs");
  libedit.el_set(editor, EL_SIGNAL, 1);
  libedit.el_set(editor, EL_HIST, libedit.history, past);
  libedit.el_set(editor, EL_PROMPT, prompt);
  /* el_set would leak its copies of these texts. */
  libedit.el_wset(editor, EL_ADDFN, L"tanto-complete", L"Complete a name", complete);
  static const char *const keys[][2] = {
      {"^I", "tanto-complete"},      {"^R", "em-inc-search-prev"},
      {"^W", "ed-delete-prev-word"}, {"\\e[3~", "ed-delete-next-char"},
      {"\\e[1~", "ed-move-to-beg"},  {"\\e[4~", "ed-move-to-end"},
      {"\\e[1;5D", "ed-prev-word"},  {"\\e[1;5C", "em-next-word"}};
  for (size_t i = 0; i < SIM_COUNT(keys); i++)
    libedit.el_set(editor, EL_BIND, keys[i][0], keys[i][1], NULL);
  libedit.el_source(editor, NULL);
}

static void show_failure(lua_State *L, const char *message) {
  (void)L;
  fprintf(stderr, "%s\n", message);
}

/* Ctrl-C at the prompt also cancels the non-blocking requests that are still running. */
static int editor_read(lua_State *L) {
  luaL_checkstring(L, PROMPT);
  lua_settop(L, COMPLETE);
  open_editor(L);
  reader = L;
  fflush(stdout);
  int count;
  const char *line = libedit.el_gets(editor, &count);
  bool was_signalled = count < 0 && errno == EINTR;
  if (atomic_exchange(&bind_caller_of(L)->ctrl_c, false) || was_signalled) {
    puts("");
    fflush(stdout);
    bind_drain(L, 0, show_failure);
    lua_pushboolean(L, false);
  } else if (line && count > 0) {
    lua_pushlstring(L, line, strlen(line) - (line[strlen(line) - 1] == '\n'));
  } else {
    lua_pushnil(L);
  }
  return 1;
}

static int editor_remember(lua_State *L) {
  const char *line = luaL_checkstring(L, 1);
  open_editor(L);
  HistEvent event;
  libedit.history(past, &event, H_ENTER, line);
  return 0;
}

/* Appending lets two prompts share one file. Only its owner may read it. */
static int editor_append(lua_State *L) {
  const char *path = luaL_checkstring(L, 1), *text = luaL_checkstring(L, 2);
  int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0600);
  bool written = file >= 0 && write(file, text, strlen(text)) == (ssize_t)strlen(text);
  int failure = errno;
  if (file >= 0) close(file);
  errno = failure;
  return luaL_fileresult(L, written, path);
}

int program_open_editor(lua_State *L) {
  static const luaL_Reg functions[] = {BIND_METHOD(editor, read),
                                       BIND_METHOD(editor, remember),
                                       BIND_METHOD(editor, append),
                                       {NULL}};
  luaL_newlib(L, functions);
  return 1;
}
