/* The user's tt-metal, as the source of a compute kernel's SFPU calls. The headers' side of this is
   kernels/include/tanto/checkout/. */
#pragma once

#include "src/compile/metal/build.h"

/* Gives the real path of `home`, or says why its SFPU code cannot serve. */
tanto_status metal_find_checkout(const char *home, const sim_arch *arch, metal_bytes *checkout);
void metal_add_checkout_folders(const char *checkout, metal_bytes *folders);

/* Whether a file is part of the SFPU code that this build takes from a checkout. */
bool metal_is_of_checkout(const metal_build *build, const char *path);

/* Adds the remaps that any build from a checkout needs: see metal_patch_includes. */
tanto_status metal_remap_checkout(const metal_build *build, metal_bytes *remaps);
