// How much of tile number `tile` is not padding, in a stack of `height` x `width` matrices.
#pragma once

#include "walk.h"

uint32 rows_in_tile(uint32 tile, uint32 height, uint32 width) {
  return least(32, height - tile / ((width + 31) / 32) % ((height + 31) / 32) * 32);
}

uint32 columns_in_tile(uint32 tile, uint32 width) {
  return least(32, width - tile % ((width + 31) / 32) * 32);
}
