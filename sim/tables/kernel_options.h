/* The options of a math kernel. Each is a field of tanto_kernel_options and of sim_kernel_config, a
   key in Lua, and the macro TANTO_OPTION_name in a Metal kernel. */
#pragma once

#define SIM_MATH_OPTIONS(X) X(bool, fp32_dst) X(bool, full_sync) X(bool, stateful)

/* How many passes the FPU makes over the mantissas that it multiplies. */
typedef enum sim_fidelity { SIM_LOFI = 1, SIM_HIFI2, SIM_HIFI3, SIM_HIFI4 } sim_fidelity;
