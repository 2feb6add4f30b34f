/* The user's cache of built Metal kernels, which any number of processes share. */
#pragma once

#include "src/compile/metal/request.h"

/* Builds the kernel only if the cache has no sound and fresh entry for it. */
tanto_status metal_compile_cached(const metal_request *request, sim_code **out);
