#include "sim/rv32/native.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "sim/rv32/translator.h"

/* The cost of a translation, in interpreted instructions. A hart adds its heat to the image's only
   in batches, since harts on other threads share that counter. */
enum { LEAST_HEAT = 1 << 14, HEAT_PER_INSTRUCTION = 16, HEAT_TOLD_AT_ONCE = 1 << 10 };

rv32_native *rv32_native_create(uint32_t instructions) {
  rv32_native *native = calloc(1, sizeof *native + instructions + 1);
  if (native) pthread_mutex_init(&native->lock, NULL);
  return native;
}

void rv32_native_destroy(rv32_native *native) {
  if (native) rv32_translation_release(native->translation);
  free(native);
}

void rv32_translation_release(rv32_translation *translation) {
  if (!translation || atomic_fetch_sub(&translation->references, 1) > 1) return;
  sim_unmap(translation->code, translation->bytes);
  free(translation);
}

bool rv32_may_go_native(const sim_kernel *kernel) {
#if defined(__x86_64__)
  return kernel->chip->launch->settings.native && !rv32_image_of(kernel)->native->is_refused;
#else
  (void)kernel;
  return false;
#endif
}

void rv32_take_translation(sim_kernel *kernel) {
  rv32_native *native = rv32_image_of(kernel)->native;
  rv32_translation **own = &rv32_hart_of(kernel)->native.translation;
  if (*own == native->translation) return;
  rv32_translation_release(*own);
  pthread_mutex_lock(&native->lock);
  *own = native->translation;
  if (*own) atomic_fetch_add(&(*own)->references, 1);
  pthread_mutex_unlock(&native->lock);
}

/* Returns NULL if out of memory, in which case a later attempt may succeed. */
static rv32_translation *make_translation(const rv32_image *image) {
  x86_code code = {0};
  rv32_translation *made = calloc(1, sizeof *made);
  if (made && rv32_translate(image, image->native->notes, &code))
    *made = (rv32_translation){1, sim_map(code.size), code.size};
  if (made && made->code) {
    memcpy(made->code, code.bytes, code.size);
    image->native->is_refused = mprotect(made->code, code.size, PROT_READ | PROT_EXEC) != 0;
  }
  free(code.bytes);
  if (made && made->code && !image->native->is_refused) return made;
  if (made) sim_unmap(made->code, made->bytes);
  free(made);
  return NULL;
}

void rv32_translate_noted(sim_kernel *kernel) {
  rv32_native *native = rv32_image_of(kernel)->native;
  pthread_mutex_lock(&native->lock);
  if (!native->is_refused && atomic_exchange(&native->has_news, false)) {
    rv32_translation *made = make_translation(rv32_image_of(kernel));
    if (made) rv32_translation_release(atomic_exchange(&native->translation, made));
    else native->has_news = true;
  }
  native->heat = 0;
  pthread_mutex_unlock(&native->lock);
  rv32_take_translation(kernel);
}

static void tell_heat(sim_kernel *kernel) {
  const rv32_image *image = rv32_image_of(kernel);
  uint32_t hot = LEAST_HEAT + HEAT_PER_INSTRUCTION * image->instruction_count;
  rv32_hart_of(kernel)->native.heat = 0;
  if (image->native->has_news && atomic_fetch_add(&image->native->heat, HEAT_TOLD_AT_ONCE) >= hot)
    rv32_translate_noted(kernel);
  else rv32_take_translation(kernel);
}

static void note(rv32_native *native, sim_site site, uint8_t notes) {
  if (!(notes & ~atomic_load_explicit(&native->notes[site], memory_order_relaxed))) return;
  atomic_fetch_or(&native->notes[site], notes);
  native->has_news = true;
}

void rv32_take_notes(sim_kernel *kernel, sim_site site, bool is_entry) {
  const rv32_image *image = rv32_image_of(kernel);
  const rv32_instruction *at = &image->instructions[site];
  rv32_hart *hart = rv32_hart_of(kernel);
  uint8_t notes = RV32_HAS_RUN | (is_entry ? RV32_IS_ENTRY : 0);
  if (RV32_IS_ACCESS(at->op))
    notes |= rv32_windows_without(hart, hart->x[at->rs1] + (uint32_t)at->imm);
  note(image->native, site, notes);
  if (++hart->native.heat == HEAT_TOLD_AT_ONCE) tell_heat(kernel);
}

sim_site rv32_run_native(sim_kernel *kernel, sim_site site, uint64_t *spent, uint64_t fuel) {
  rv32_hart *hart = rv32_hart_of(kernel);
  struct rv32_native_run *run = &hart->native;
  const uint8_t *code = run->translation->code;
  int64_t left = (int64_t)sim_min(fuel - sim_min(fuel, *spent), RV32_MOST_FUEL);
  run->kernel = kernel;
  run->l1 = kernel->core->l1 + SIM_ZEROS_BASE;
  run->l1_bytes = kernel->chip->arch->l1_bytes - SIM_ZEROS_BASE;
  run->lowest_stack = SIM_RAM_BASE + hart->stack_bytes - kernel->sizes.stack_bytes;
  run->overrun = -left * RV32_STEP;
  run->has_called = false;
  rv32_entrance *enter =
      (rv32_entrance *)(code + rv32_entrance_of(rv32_image_of(kernel)->instruction_count));
  site = enter(hart, code + ((const uint32_t *)code)[site]);
  uint64_t count = (uint64_t)(run->overrun + left * RV32_STEP);
  *spent += count / RV32_STEP;
  kernel->polled |= count % RV32_STEP != 0;
  if (site & RV32_IN_DOUBT)
    note(rv32_image_of(kernel)->native, site & ~RV32_IN_DOUBT, RV32_IS_DOUBTED);
  return site & ~RV32_IN_DOUBT;
}

int rv32_call_from_native(sim_kernel *kernel, sim_site site) {
  rv32_hart *hart = rv32_hart_of(kernel);
  sim_step step = rv32_call(kernel, site);
  if (step == SIM_OK && !rv32_needs_watch(kernel)) return true;
  hart->native.has_called = true;
  hart->native.step = step;
  return false;
}
