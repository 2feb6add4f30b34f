/* string.find, match, gmatch and gsub. */
#include "bindings/lua/bounded/matcher.h"

static void prepare(bounded_matcher *m, lua_State *L, int text, int pattern, bool may_anchor) {
  size_t text_bytes, pattern_bytes;
  m->L = L;
  m->text = luaL_checklstring(L, text, &text_bytes);
  m->text_end = m->text + text_bytes;
  m->pattern = luaL_checklstring(L, pattern, &pattern_bytes);
  m->pattern_end = m->pattern + pattern_bytes;
  m->is_anchored = may_anchor && *m->pattern == '^';
  m->pattern += m->is_anchored;
  m->steps = 0;
}

/* The third argument, as an offset. It may lie past the end. */
static size_t read_start(const bounded_matcher *m) {
  lua_Integer start = luaL_optinteger(m->L, 3, 1), length = m->text_end - m->text;
  return start > 0                       ? (size_t)start - 1
         : start == 0 || start < -length ? 0
                                         : (size_t)(length + start);
}

/* Without captures, the whole match stands for the first. */
static struct bounded_capture capture_at(const bounded_matcher *m, int index) {
  if (m->open >> index & 1) luaL_error(m->L, "unfinished capture");
  return m->count > 0 ? m->captures[index] : (struct bounded_capture){m->start, m->end};
}

static void push_capture(const bounded_matcher *m, int index) {
  struct bounded_capture one = capture_at(m, index);
  if (one.end) lua_pushlstring(m->L, one.start, (size_t)(one.end - one.start));
  else lua_pushinteger(m->L, one.start - m->text + 1);
}

static int push_captures(const bounded_matcher *m, int at_least) {
  int count = m->count > at_least ? m->count : at_least;
  luaL_checkstack(m->L, count, "too many captures");
  for (int i = 0; i < count; i++) push_capture(m, i);
  return count;
}

static int push_nothing_found(lua_State *L) {
  lua_pushnil(L);
  return 1;
}

static bool is_plain(const bounded_matcher *m) {
  const char *at = m->pattern;
  while (at < m->pattern_end && !(*at && strchr("^$*+?.([%-", *at))) at++;
  return at == m->pattern_end && !m->is_anchored;
}

/* memmem takes linear time. */
static bool search_plainly(bounded_matcher *m, size_t from) {
  size_t length = (size_t)(m->text_end - m->text), bytes = (size_t)(m->pattern_end - m->pattern);
  m->count = 0;
  m->start = from <= length ? memmem(m->text + from, length - from, m->pattern, bytes) : NULL;
  m->end = m->start ? m->start + bytes : m->text_end;
  size_t read = (size_t)(m->end - m->text) - sim_min(from, length);
  bounded_spend(m->L, (read + bytes) / BOUNDED_BYTES_PER_STEP);
  return m->start != NULL;
}

static int find(lua_State *L) {
  bounded_matcher m;
  bool is_literal = lua_toboolean(L, 4);
  prepare(&m, L, 1, 2, !is_literal);
  size_t from = read_start(&m);
  if (!(is_literal || is_plain(&m) ? search_plainly(&m, from) : bounded_search(&m, from, NULL)))
    return push_nothing_found(L);
  lua_pushinteger(L, m.start - m.text + 1);
  lua_pushinteger(L, m.end - m.text);
  return 2 + push_captures(&m, 0);
}

static int match(lua_State *L) {
  bounded_matcher m;
  prepare(&m, L, 1, 2, true);
  return bounded_search(&m, read_start(&m), NULL) ? push_captures(&m, 1) : push_nothing_found(L);
}

enum { TEXT = BOUNDED_OWN, PATTERN, FROM, HAS_MATCHED };

static int next_match(lua_State *L) {
  bounded_matcher m;
  prepare(&m, L, lua_upvalueindex(TEXT), lua_upvalueindex(PATTERN), false);
  size_t from = (size_t)lua_tointeger(L, lua_upvalueindex(FROM));
  bool has_matched = lua_toboolean(L, lua_upvalueindex(HAS_MATCHED));
  if (!bounded_search(&m, from, has_matched ? m.text + from : NULL)) return 0;
  lua_pushinteger(L, m.end - m.text);
  lua_replace(L, lua_upvalueindex(FROM));
  lua_pushboolean(L, true);
  lua_replace(L, lua_upvalueindex(HAS_MATCHED));
  return push_captures(&m, 1);
}

static int gmatch(lua_State *L) {
  bounded_matcher m;
  prepare(&m, L, 1, 2, false);
  size_t from = read_start(&m);
  lua_settop(L, 2);
  lua_pushinteger(L, (lua_Integer)from);
  lua_pushboolean(L, false);
  bounded_push_closure(L, next_match, 4);
  return 1;
}

enum { REPLACEMENT = 3 };

static void add_match(luaL_Buffer *result, const bounded_matcher *m) {
  luaL_addlstring(result, m->start, (size_t)(m->end - m->start));
}

static void add_capture(luaL_Buffer *result, const bounded_matcher *m, char digit) {
  int index = digit - '1';
  if (digit < '0' || digit > '9') luaL_error(m->L, "invalid use of '%%' in replacement string");
  if (index > 0 && index >= m->count) luaL_error(m->L, "invalid capture index %%%d", index + 1);
  if (index < 0) {
    add_match(result, m);
    return;
  }
  push_capture(m, index);
  luaL_addvalue(result);
}

static void add_template(luaL_Buffer *result, const bounded_matcher *m) {
  size_t bytes;
  const char *at = lua_tolstring(m->L, REPLACEMENT, &bytes), *end = at + bytes;
  for (const char *mark; (mark = memchr(at, '%', (size_t)(end - at))); at = mark + 2) {
    bounded_spend(m->L, 1);
    luaL_addlstring(result, at, (size_t)(mark - at) + (mark[1] == '%'));
    if (mark[1] != '%') add_capture(result, m, mark[1]);
  }
  luaL_addlstring(result, at, (size_t)(end - at));
}

static void add_computed(luaL_Buffer *result, const bounded_matcher *m) {
  lua_State *L = m->L;
  if (lua_istable(L, REPLACEMENT)) {
    push_capture(m, 0);
    lua_gettable(L, REPLACEMENT);
  } else {
    lua_pushvalue(L, REPLACEMENT);
    lua_call(L, push_captures(m, 1), 1);
  }
  if (lua_isstring(L, -1)) {
    luaL_addvalue(result);
    return;
  }
  if (lua_toboolean(L, -1)) luaL_error(L, "invalid replacement value (a %s)", luaL_typename(L, -1));
  lua_pop(L, 1);
  add_match(result, m);
}

static int gsub(lua_State *L) {
  bounded_matcher m;
  prepare(&m, L, 1, 2, true);
  lua_Integer most = luaL_optinteger(L, 4, LUA_MAXINTEGER), count = 0;
  bool is_template = lua_isstring(L, REPLACEMENT);
  luaL_argexpected(L, is_template || lua_istable(L, REPLACEMENT) || lua_isfunction(L, REPLACEMENT),
                   REPLACEMENT, "string/function/table");
  if (m.is_anchored && most > 1) most = 1;
  luaL_Buffer result;
  luaL_buffinit(L, &result);
  const char *done = m.text;
  for (; count < most && bounded_search(&m, (size_t)(done - m.text), count ? done : NULL);
       count++) {
    luaL_addlstring(&result, done, (size_t)(m.start - done));
    (is_template ? add_template : add_computed)(&result, &m);
    done = m.end;
  }
  luaL_addlstring(&result, done, (size_t)(m.text_end - done));
  luaL_pushresult(&result);
  lua_pushinteger(L, count);
  return 2;
}

const luaL_Reg bounded_patterns[] = {
    {"find", find}, {"match", match}, {"gmatch", gmatch}, {"gsub", gsub}, {NULL}};
