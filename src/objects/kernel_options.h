#pragma once

#include "src/objects/kernel.h"

/* Checks the path and options, and gives the kernel its config and its own copy of them. */
tanto_status host_copy_kernel_options(tanto_kernel *kernel, const char *path,
                                      const tanto_kernel_options *options);
