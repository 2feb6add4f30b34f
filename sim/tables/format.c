#include "sim/tables/format.h"

#define NAME(upper, name, ...) #name,
const char *const sim_format_names[] = {TANTO_FORMAT_MAP(NAME) NULL};

#define ROW(upper, name, kind, bits, fraction_bits, host_type, metal, number)                   \
  {SIM_##kind##_FORMAT,                                                                         \
   bits,                                                                                        \
   fraction_bits,                                                                               \
   SIM_TILE_SIZE / 8 * (bits) + (SIM_##kind##_FORMAT == SIM_BLOCK_FORMAT) * SIM_TILE_EXPONENTS, \
   host_type,                                                                                   \
   #metal,                                                                                      \
   number},
const sim_format sim_formats[SIM_FORMATS] = {TANTO_FORMAT_MAP(ROW)};
