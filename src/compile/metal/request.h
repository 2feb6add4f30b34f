/* All that decides a Metal kernel's code, but for the files that it includes. */
#pragma once

#include "sim/chip/launch.h"
#include "sim/chip/mailbox.h"
#include "src/base/source.h"
#include "src/compile/metal/bytes.h"

#define METAL_NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789"

enum { METAL_NO_BUFFER = 0xFF };

/* By buffer index: a tanto_data_format, or METAL_NO_BUFFER; and the shape of its tiles. */
typedef struct metal_formats {
  uint8_t of[SIM_MAX_CBS];
  sim_tile_shape tiles[SIM_MAX_CBS];
} metal_formats;

typedef struct metal_kernel {
  const sim_arch *arch;
  tanto_kernel_kind kind;
  const tanto_kernel_options *options;
  const sim_kernel_config *config;
  const host_source *source;
  const metal_formats *formats;
  bool translated; /* the kind of coordinates that name the L1 banks */
  bool checkout_sfpu, needs_symbols;
} metal_kernel;

typedef struct metal_request {
  const char *path;
  metal_bytes prologue; /* the chip, the compile arguments, our API and the user's defines */
  metal_bytes source;
  metal_bytes folders;  /* a list: the kernel's own, then those that it includes from */
  metal_bytes checkout; /* the tt-metal that supplies its SFPU calls, or empty */
  size_t defines_at;    /* in the prologue */
  bool is_compute, needs_symbols;
  sim_processor thread; /* the one that it is built for, or 0 for the code of all three */
} metal_request;

tanto_status metal_check_defines(const tanto_kernel_options *options);

/* Free it whether or not this fails. */
tanto_status metal_request_make(const metal_kernel *kernel, metal_request *request);
void metal_request_free(metal_request *request);
