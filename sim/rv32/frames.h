/* The debugger's functions of sim_code_class, for an image that has symbols. */
#pragma once

#include "sim/chip/code.h"

void rv32_each_line(const sim_code *code, sim_see_line *see, void *data);
uint32_t rv32_depth(const sim_kernel *kernel);
void rv32_dump(const sim_kernel *kernel, FILE *out);
