/* Runs an image's hot code as host machine code. The interpreter takes notes on the instructions
   that it runs, and counts them as heat. Once the heat is about the cost of a translation, all
   noted code is translated. That repeats whenever the heat is as high again and there are new
   notes. */
#pragma once

#include "sim/rv32/notes.h"

/* What an image's harts share, on any thread. */
typedef struct rv32_native {
  pthread_mutex_t lock; /* for a change of the translation, and for taking a reference to it */
  _Atomic(struct rv32_translation *) translation;
  atomic_uint heat;       /* instructions interpreted since the last one was made */
  atomic_bool has_news;   /* the notes have changed since */
  atomic_bool is_refused; /* the host allows no executable memory */
  atomic_uchar notes[];
} rv32_native;

typedef struct rv32_translation {
  atomic_uint references;
  uint8_t *code; /* mapped, and never writable once it can be executed */
  size_t bytes;
} rv32_translation;

/* NULL without memory. */
rv32_native *rv32_native_create(uint32_t instructions);
void rv32_native_destroy(rv32_native *native);
void rv32_translation_release(rv32_translation *translation);

/* Whether a kernel without observers should take notes and look for a translation. */
bool rv32_may_go_native(const sim_kernel *kernel);
/* Gives the kernel's hart its image's newest translation, if there is one. */
void rv32_take_translation(sim_kernel *kernel);
/* Translates the kernel's image now, if there is anything new, and takes that. */
void rv32_translate_noted(sim_kernel *kernel);

/* Before the interpreter runs an instruction. */
void rv32_take_notes(sim_kernel *kernel, sim_site site, bool is_entry);

static inline bool rv32_can_enter(const rv32_hart *hart, sim_site site) {
  const rv32_translation *translation = hart->native.translation;
  return translation && ((const uint32_t *)translation->code)[site] != 0;
}

/* Runs translated code, adds its instructions to `spent`, and returns the site of the first one
   that it has not finished. If that is an ecall which it has made, `native.has_called` is set. */
sim_site rv32_run_native(sim_kernel *kernel, sim_site site, uint64_t *spent, uint64_t fuel);

/* Makes an ecall for translated code. Returns whether that code may continue. */
int rv32_call_from_native(sim_kernel *kernel, sim_site site);
