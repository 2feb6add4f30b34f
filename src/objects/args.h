/* One list of runtime arguments. It never changes, so cores and launches share it. */
#pragma once

#include "src/compile/tanto/compiler.h"
#include "src/objects/program.h"

typedef struct host_args {
  atomic_uint references;
  sim_args sim;
  sim_arg *items;
  uint32_t *words;
  host_object **held;     /* for each item, the persistent buffer that it retains, or NULL */
  struct host_args *base; /* if it only varies another list, whose items it then shares */
  sim_own_number *own;
  size_t bytes;
  host_charge charge;
} host_args;

/* An empty list with room for these items and words. On failure it reports, and returns NULL. */
host_args *host_args_new(size_t items, size_t words);
/* A list that shares the items of `base`, with room to replace `numbers` of its numbers. `base`
   must be complete, and must not itself vary another list. */
host_args *host_args_vary(host_args *base, size_t numbers);
host_args *host_args_retain(host_args *args);
void host_args_release(host_args *args);

/* Adds the item for an argument, having checked that `program` may use it. */
tanto_status host_args_add_item(host_args *args, const tanto_program *program, const tanto_arg *arg,
                                const char *name);
void host_args_add_own(host_args *args, uint32_t position, const tanto_arg *number);

static inline void host_args_add_word(host_args *args, uint32_t word) {
  args->words[args->sim.word_count++] = word;
}
