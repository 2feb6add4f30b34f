/* Converts between 32 rows, `pitch` bytes apart, and a run of `count` tiles. Every bit is kept. */
#pragma once

#include "sim/tables/format.h"

/* `element_bytes` is 1, 2 or 4. */
void sim_tilize(uint8_t *tiles, const uint8_t *rows, size_t pitch, size_t count,
                uint32_t element_bytes);
void sim_untilize(uint8_t *rows, size_t pitch, const uint8_t *tiles, size_t count,
                  uint32_t element_bytes);
