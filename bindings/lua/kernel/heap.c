#include "bindings/lua/kernel/heap.h"

#include <lua.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "sim/tables/arch.h"

enum { BLOCK_BYTES = 96 << 10, CHARGE_STEP = 64 << 10 };
/* A refusal makes Lua collect all garbage before it asks again. */
enum { BYTES_PER_STEP = 16, REFUSAL_STEPS = 1 << 20, STEPS_WORTH_TELLING = 1 << 14 };

typedef struct lk_piece {
  alignas(max_align_t) struct lk_piece *next;
  struct lk_piece **link; /* what points here */
} lk_piece;

static _Atomic uint64_t all_bytes;

bool lk_heap_init(lk_heap *heap) {
  *heap = (lk_heap){.block = malloc(BLOCK_BYTES)};
  return heap->block;
}

static void unlink_piece(lk_piece *piece) {
  *piece->link = piece->next;
  if (piece->next) piece->next->link = piece->link;
}

static void link_piece(lk_heap *heap, lk_piece *piece) {
  *piece = (lk_piece){heap->pieces, &heap->pieces};
  if (piece->next) piece->next->link = &piece->next;
  heap->pieces = piece;
}

static void free_pieces(lk_heap *heap) {
  for (lk_piece *next; heap->pieces; heap->pieces = next) {
    next = heap->pieces->next;
    free(heap->pieces);
  }
  all_bytes -= heap->reserved;
  host_refund(&heap->charge);
  heap->bytes = heap->reserved = 0;
}

void lk_heap_destroy(lk_heap *heap) {
  free_pieces(heap);
  free(heap->block);
  free(heap->saved);
}

bool lk_heap_save(lk_heap *heap) {
  heap->saved = heap->pieces ? NULL : malloc(heap->used);
  heap->saved_bytes = heap->used;
  if (heap->saved) memcpy(heap->saved, heap->block, heap->used);
  return heap->saved;
}

void lk_heap_reset(lk_heap *heap) {
  free_pieces(heap);
  memcpy(heap->block, heap->saved, heap->saved_bytes);
  heap->used = heap->saved_bytes;
  heap->shortage = LK_FINE;
  heap->work = heap->longest_string = 0;
}

/* Setting a hook is all that is safe here: the state is in the middle of a change. */
static void add_work(lk_heap *heap, uint64_t steps) {
  heap->work += steps;
  if (heap->work >= STEPS_WORTH_TELLING && heap->thread)
    lua_sethook(heap->thread, lua_gethook(heap->thread), lua_gethookmask(heap->thread), 1);
}

static int shortage_for(lk_heap *heap, size_t bytes) {
  if (bytes > (size_t)LK_MEMORY_MIB << 20) return LK_OVER_OWN;
  if (bytes <= heap->reserved) return LK_FINE;
  uint64_t more = sim_round_up(bytes - heap->reserved, CHARGE_STEP);
  if (all_bytes + more > (uint64_t)LK_ALL_MEMORY_MIB << 20) return LK_OVER_ALL;
  if (host_charge_to(heap->caller, more, &heap->charge) != TANTO_OK) return LK_OVER_CALLER;
  all_bytes += more;
  heap->reserved += more;
  return LK_FINE;
}

static void *new_piece(lk_heap *heap, size_t bytes) {
  size_t needed = sizeof(lk_piece) + sim_min(bytes, SIZE_MAX / 2);
  heap->shortage = shortage_for(heap, heap->bytes + needed);
  lk_piece *piece = heap->shortage == LK_FINE ? malloc(needed) : NULL;
  add_work(heap, piece ? bytes / BYTES_PER_STEP : REFUSAL_STEPS);
  if (!piece) {
    if (heap->shortage == LK_FINE) heap->shortage = LK_OVER_HOST;
    return NULL;
  }
  link_piece(heap, piece);
  heap->bytes += needed;
  return piece + 1;
}

static void *new_memory(lk_heap *heap, size_t bytes) {
  if (bytes > BLOCK_BYTES - heap->used) return new_piece(heap, bytes);
  void *memory = heap->block + heap->used;
  heap->used += sim_round_up(bytes, alignof(max_align_t));
  return memory;
}

void *lk_heap_allocate(void *data, void *old, size_t old_bytes, size_t bytes) {
  lk_heap *heap = data;
  void *memory = bytes > 0 ? new_memory(heap, bytes) : NULL;
  /* For a new object, Lua passes its type in place of a size. */
  if (!old && old_bytes == LUA_TSTRING) heap->longest_string = sim_max(heap->longest_string, bytes);
  if (!old || (bytes > 0 && !memory)) return memory;
  if (memory) memcpy(memory, old, sim_min(bytes, old_bytes));
  if ((uintptr_t)old - (uintptr_t)heap->block >= BLOCK_BYTES) {
    lk_piece *piece = (lk_piece *)old - 1;
    unlink_piece(piece);
    free(piece);
    heap->bytes -= sizeof *piece + old_bytes;
  }
  return memory;
}
