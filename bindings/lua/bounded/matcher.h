/* Matches Lua's patterns, and spends steps as it does. Only a replacement may call it. */
#pragma once

#include "bindings/lua/bounded/bounded.h"

enum { BOUNDED_MAX_CAPTURES = 32 };

typedef struct bounded_matcher {
  lua_State *L;
  const char *text, *text_end, *pattern, *pattern_end; /* both end in a NUL, as Lua's strings do */
  bool is_anchored;
  uint64_t steps; /* that it has yet to spend */

  /* Of the last match. */
  const char *start, *end;
  int count;
  uint32_t open; /* the set of captures that have not ended */
  struct bounded_capture {
    const char *start, *end; /* a position has no end */
  } captures[BOUNDED_MAX_CAPTURES];
} bounded_matcher;

/* Looks for the first match from that offset on, but passes over one that ends at `unwanted`. */
bool bounded_search(bounded_matcher *m, size_t from, const char *unwanted);
