/* The options of a math kernel. Each is a field of tanto_kernel_options and of sim_kernel_config, a
   key in Lua, and the macro TANTO_OPTION_name in a Metal kernel. */
#pragma once

#include <stdint.h>

/* How many passes the FPU makes over the mantissas that it multiplies. */
typedef enum sim_fidelity { SIM_LOFI = 1, SIM_HIFI2, SIM_HIFI3, SIM_HIFI4 } sim_fidelity;
#define SIM_FIDELITY_NAMES "lofi", "hifi2", "hifi3", "hifi4"

/* A bit for each circular buffer's index. */
typedef uint64_t sim_cb_set;

#define SIM_MATH_OPTIONS(X) \
  X(bool, fp32_dst)         \
  X(bool, full_sync)        \
  X(bool, stateful)         \
  X(sim_fidelity, fidelity) \
  X(bool, approx)           \
  X(bool, pack_precise)     \
  X(bool, ieee)             \
  X(sim_cb_set, unpack_to_dest)
