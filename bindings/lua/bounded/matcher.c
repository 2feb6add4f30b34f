/* A pattern has no alternatives, so all that can be tried again is how often an item repeats. Each
   such item leaves a choice on a stack, and a failure goes back to the latest. */
#include "bindings/lua/bounded/matcher.h"

#include <ctype.h>
#include <limits.h>

enum { MAX_CHOICES = 200, STEPS_WORTH_TELLING = 1 << 12 };

/* A character, a class or a set, which takes one byte of the text. */
typedef struct item {
  const char *start, *end;
} item;

typedef struct choice {
  item item;
  const char *at;    /* where the rest of the pattern was last tried */
  const char *least; /* how far back it may give way; NULL if it takes more instead */
  int count;
  uint32_t open;
} choice;

typedef struct attempt {
  bounded_matcher *m;
  const char *next; /* in the pattern */
  choice *choices;
  size_t depth;
} attempt;

static void tell(bounded_matcher *m) {
  uint64_t steps = m->steps;
  m->steps = 0;
  bounded_spend(m->L, steps);
}

static void work(bounded_matcher *m, size_t steps) {
  m->steps += steps;
  if (m->steps >= STEPS_WORTH_TELLING) tell(m);
}

static item read_item(bounded_matcher *m, const char *start) {
  const char *end = start + 1;
  if (*start == '%' && end++ == m->pattern_end)
    luaL_error(m->L, "malformed pattern (ends with '%%')");
  if (*start != '[') return (item){start, end};
  end += *end == '^';
  for (const char *first = end; end < m->pattern_end; end += *end == '%' ? 2 : 1) {
    if (*end != ']' || end == first) continue;
    work(m, (size_t)(end - start));
    return (item){start, end + 1};
  }
  luaL_error(m->L, "malformed pattern (missing ']')");
  __builtin_unreachable();
}

static int is_nul(int byte) { return byte == 0; }

/* For what follows a '%'. */
static bool is_of_class(unsigned char letter, unsigned char byte) {
  static int (*const classes[UCHAR_MAX + 1])(int) = {
      ['a'] = isalpha, ['c'] = iscntrl,  ['d'] = isdigit, ['g'] = isgraph,
      ['l'] = islower, ['p'] = ispunct,  ['s'] = isspace, ['u'] = isupper,
      ['w'] = isalnum, ['x'] = isxdigit, ['z'] = is_nul};
  bool is_negated = letter >= 'A' && letter <= 'Z';
  int (*test)(int) = classes[is_negated ? letter - 'A' + 'a' : letter];
  return test ? (test(byte) != 0) != is_negated : letter == byte;
}

static bool is_in_set(bounded_matcher *m, item set, unsigned char byte) {
  const unsigned char *at = (const unsigned char *)set.start + 1;
  const unsigned char *end = (const unsigned char *)set.end - 1;
  bool is_negated = *at == '^', found = false;
  work(m, (size_t)(end - at));
  for (at += is_negated; at < end && !found;) {
    int length = *at == '%' ? 2 : at + 2 < end && at[1] == '-' ? 3 : 1;
    found = length == 2 ? is_of_class(at[1], byte) : at[0] <= byte && byte <= at[length - 1];
    at += length;
  }
  return found != is_negated;
}

static bool takes(bounded_matcher *m, item one, const char *at) {
  if (at == m->text_end) return false;
  work(m, 1);
  switch (*one.start) {
  case '.': return true;
  case '%': return is_of_class((unsigned char)one.start[1], (unsigned char)*at);
  case '[': return is_in_set(m, one, (unsigned char)*at);
  default: return *one.start == *at;
  }
}

/* Each of these takes the next part of the pattern. It returns where the text goes on, or NULL. */

static const char *repeat_item(attempt *a, const char *at) {
  bounded_matcher *m = a->m;
  item one = read_item(m, a->next);
  char mark = *one.end;
  bool repeats = mark == '*' || mark == '+' || mark == '-' || mark == '?';
  a->next = one.end + repeats;
  if (!takes(m, one, at)) return repeats && mark != '+' ? at : NULL;
  if (!repeats) return at + 1;
  const char *end = mark == '-' ? at : at + 1;
  while ((mark == '*' || mark == '+') && takes(m, one, end)) end++;
  if (a->depth == MAX_CHOICES) luaL_error(m->L, "pattern too complex");
  a->choices[a->depth++] =
      (choice){one, end, mark == '-' ? NULL : at + (mark == '+'), m->count, m->open};
  return end;
}

static const char *open_capture(attempt *a, const char *at) {
  bounded_matcher *m = a->m;
  bool is_position = a->next[1] == ')';
  if (m->count == BOUNDED_MAX_CAPTURES) return luaL_error(m->L, "too many captures"), NULL;
  m->open |= (uint32_t)!is_position << m->count;
  m->captures[m->count++] = (struct bounded_capture){at};
  a->next += 1 + is_position;
  return at;
}

static const char *close_capture(attempt *a, const char *at) {
  bounded_matcher *m = a->m;
  if (!m->open) luaL_error(m->L, "invalid pattern capture");
  int innermost = 31 - __builtin_clz(m->open);
  m->open ^= 1U << innermost;
  m->captures[innermost].end = at;
  a->next++;
  return at;
}

static const char *repeat_capture(attempt *a, const char *at) {
  bounded_matcher *m = a->m;
  int index = a->next[1] - '1';
  if (index < 0 || index >= m->count || m->open >> index & 1) {
    luaL_error(m->L, "invalid capture index %%%d", index + 1);
    __builtin_unreachable();
  }
  struct bounded_capture earlier = m->captures[index];
  if (!earlier.end || earlier.end - earlier.start > m->text_end - at) return NULL;
  size_t bytes = (size_t)(earlier.end - earlier.start);
  work(m, bytes / BOUNDED_BYTES_PER_STEP);
  a->next += 2;
  return memcmp(earlier.start, at, bytes) == 0 ? at + bytes : NULL;
}

static const char *take_balanced(attempt *a, const char *at) {
  bounded_matcher *m = a->m;
  if (m->pattern_end - a->next < 4)
    luaL_error(m->L, "malformed pattern (missing arguments to '%%b')");
  char opens = a->next[2], closes = a->next[3];
  a->next += 4;
  if (at == m->text_end || *at++ != opens) return NULL;
  for (size_t depth = 1; at < m->text_end; at++) {
    work(m, 1);
    if (*at != closes) depth += *at == opens;
    else if (--depth == 0) return at + 1;
  }
  return NULL;
}

static const char *take_frontier(attempt *a, const char *at) {
  bounded_matcher *m = a->m;
  if (a->next[2] != '[') luaL_error(m->L, "missing '[' after '%%f' in pattern");
  item set = read_item(m, a->next + 2);
  a->next = set.end;
  unsigned char before = at == m->text ? 0 : (unsigned char)at[-1];
  return !is_in_set(m, set, before) && is_in_set(m, set, (unsigned char)*at) ? at : NULL;
}

static const char *advance(attempt *a, const char *at) {
  const char *next = a->next;
  if (*next == '(') return open_capture(a, at);
  if (*next == ')') return close_capture(a, at);
  if (*next == '%' && next[1] == 'b') return take_balanced(a, at);
  if (*next == '%' && next[1] == 'f') return take_frontier(a, at);
  if (*next == '%' && next[1] >= '0' && next[1] <= '9') return repeat_capture(a, at);
  if (*next != '$' || next + 1 != a->m->pattern_end) return repeat_item(a, at);
  a->next++;
  return at == a->m->text_end ? at : NULL;
}

static const char *go_back(attempt *a) {
  for (; a->depth > 0; a->depth--) {
    choice *last = &a->choices[a->depth - 1];
    if (last->least ? last->at == last->least : !takes(a->m, last->item, last->at)) continue;
    a->next = last->item.end + 1;
    a->m->count = last->count;
    a->m->open = last->open;
    return last->least ? --last->at : ++last->at;
  }
  return NULL;
}

static const char *match_at(bounded_matcher *m, choice *choices, const char *at) {
  attempt a = {m, m->pattern, choices};
  m->count = 0;
  m->open = 0;
  while (at && a.next < m->pattern_end) {
    work(m, 1);
    at = advance(&a, at);
    if (!at) at = go_back(&a);
  }
  return at;
}

/* Not inlined, since its frame must be gone when gsub calls a function. */
__attribute__((noinline)) bool bounded_search(bounded_matcher *m, size_t from,
                                              const char *unwanted) {
  choice choices[MAX_CHOICES];
  bool found = false;
  size_t last = (size_t)(m->text_end - m->text);
  if (m->is_anchored) last = sim_min(last, from);
  for (; from <= last && !found; from++) {
    m->start = m->text + from;
    m->end = match_at(m, choices, m->start);
    found = m->end && m->end != unwanted;
  }
  tell(m);
  return found;
}
