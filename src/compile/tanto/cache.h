/* Remembers the last compiled Tanto kernels, by all that went into them. */
#pragma once

#include "src/compile/tanto/compiler.h"

tanto_status host_compile_cached(const host_source *source, tanto_kernel_kind kind,
                                 const tanto_kernel_options *options, host_compiled **out);
void host_compile_cache_clear(void);
