/* The conversions that Metal's typecast_tile chooses among. */
#pragma once

#include "sim/tables/format.h"

typedef enum sim_cast {
  SIM_CAST_NONE, /* the bits stay, for the unpacker and the packer to convert */
  SIM_CAST_FLOAT_TO_INT32,
  SIM_CAST_FLOAT_TO_UINT32,
  /* From here on, each needs the init of its own pair. */
  SIM_CAST_FLOAT_TO_UINT16,
  SIM_CAST_FLOAT_TO_BFLOAT16,
  SIM_CAST_INT32_TO_FLOAT32,
  SIM_CAST_INT32_TO_BFLOAT16,
  SIM_CAST_INT32_TO_UINT16,
  SIM_CAST_UINT32_TO_FLOAT32,
  SIM_CAST_UINT32_TO_BFLOAT16,
  SIM_CAST_UINT32_TO_UINT16,
  SIM_CAST_UINT16_TO_FLOAT32,
  SIM_CAST_UINT16_TO_BFLOAT16,
  SIM_CAST_UINT16_TO_UINT32,
} sim_cast;

sim_cast sim_cast_between(tanto_data_format from, tanto_data_format to);
