/* Records the words of RAM that a stretch of a compiled kernel depends on, so that
   sim/compute/trace.c can skip a repeated call. The first three functions are for the image's
   sim_code_class. */
#pragma once

#include "sim/rv32/image.h"

void rv32_note_inputs(sim_kernel *kernel, sim_inputs *inputs);
bool rv32_has_inputs(const sim_kernel *kernel, const sim_inputs *inputs);
void rv32_each_word(const sim_kernel *kernel, sim_see_word *see, void *data);

/* Before each access and each call, while the hart has `inputs`. */
void rv32_note(sim_kernel *kernel, const rv32_instruction *at);
