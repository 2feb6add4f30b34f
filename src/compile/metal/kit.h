/* The kit: a folder of the cache with what all Metal kernels are built from. It holds our headers
   under every path that kernels know them by, and what clang can make of them in advance. */
#pragma once

#include "src/compile/metal/toolchain.h"

#define METAL_KIT_PRECOMPILED "tanto/metal/standard.pch"
#define METAL_KIT_RUNTIME "tanto/metal/runtime.o"
#define METAL_KIT_NOTHING "ckernel.h"
#define METAL_KIT_LAYOUT "tanto/metal/layout.ld"

/* A hash of everything that this library puts into a kernel. */
tanto_status metal_kit_identity(uint64_t *identity);

/* Creates or repairs the kit for these tools. */
tanto_status metal_kit_prepare(const char *cache, const metal_tools *tools, metal_path *kit);

/* Adds what clang has made in a kit. The build puts that into the library, which then fills a kit
   for the same tools without running them. */
tanto_status metal_kit_pack(const char *kit, metal_bytes *pack);
