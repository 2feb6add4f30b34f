#include "sim/engine/casts.h"

sim_cast sim_cast_between(tanto_data_format from, tanto_data_format to) {
#define FROM_FLOATS                                                                   \
  [TANTO_INT32] = SIM_CAST_FLOAT_TO_INT32, [TANTO_UINT32] = SIM_CAST_FLOAT_TO_UINT32, \
  [TANTO_UINT16] = SIM_CAST_FLOAT_TO_UINT16
#define TO_FLOATS(type) \
  [TANTO_FLOAT32] = SIM_CAST_##type##_TO_FLOAT32, [TANTO_BFLOAT16] = SIM_CAST_##type##_TO_BFLOAT16
  /* clang-format off */
  static const sim_cast casts[SIM_FORMATS][SIM_FORMATS] = {
    [TANTO_FLOAT32] = {FROM_FLOATS, [TANTO_BFLOAT16] = SIM_CAST_FLOAT_TO_BFLOAT16},
    [TANTO_BFLOAT16] = {FROM_FLOATS},
    [TANTO_INT32] = {TO_FLOATS(INT32), [TANTO_UINT16] = SIM_CAST_INT32_TO_UINT16},
    [TANTO_UINT32] = {TO_FLOATS(UINT32), [TANTO_UINT16] = SIM_CAST_UINT32_TO_UINT16},
    [TANTO_UINT16] = {TO_FLOATS(UINT16), [TANTO_INT32] = SIM_CAST_UINT16_TO_UINT32,
                      [TANTO_UINT32] = SIM_CAST_UINT16_TO_UINT32},
  };
  /* clang-format on */
  /* DST holds a block format's elements as bfloat16, but only the packer rounds floats to one. */
  if (sim_is_block(to) && sim_is_integer(from)) to = TANTO_BFLOAT16;
  return casts[sim_is_block(from) ? TANTO_BFLOAT16 : from][to];
}
