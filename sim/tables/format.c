#include "sim/tables/format.h"

const char *const sim_format_names[] = {"uint8",   "uint16",   "uint32",    "int32",
                                        "float32", "bfloat16", "bfloat8_b", NULL};
