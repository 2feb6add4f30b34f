/* The memory of a private Lua state. The state is built once in a fixed block, and a copy of that
   block resets it in a few microseconds, whatever a kernel did to it or wherever it was stopped. */
#pragma once

#include "src/base/caller.h"

enum { LK_MEMORY_MIB = 16, LK_ALL_MEMORY_MIB = 1024 };

typedef struct lk_heap {
  char *block, *saved;
  size_t used, saved_bytes;
  struct lk_piece *pieces; /* what did not fit the block */
  size_t bytes, reserved;  /* of the pieces, and what is set aside for them */
  host_charge charge;
  host_caller *caller;
  enum { LK_FINE, LK_OVER_OWN, LK_OVER_ALL, LK_OVER_CALLER, LK_OVER_HOST } shortage;
  size_t longest_string;
  uint64_t work;            /* what allocating has cost, in steps, since it was last taken */
  struct lua_State *thread; /* its hook is hurried when much work has built up */
} lk_heap;

bool lk_heap_init(lk_heap *heap);
void lk_heap_destroy(lk_heap *heap);
/* A lua_Alloc, whose `data` is the heap. */
void *lk_heap_allocate(void *data, void *old, size_t old_bytes, size_t bytes);
/* Makes the present contents those that a reset brings back. */
bool lk_heap_save(lk_heap *heap);
void lk_heap_reset(lk_heap *heap);
