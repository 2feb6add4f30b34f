// The objects of the Tanto language, as Ronin's translator passes them to a Metal kernel.
#pragma once

using uint32 = uint32_t;

struct Global {
  uint32 addr, log2_page_size;
};
struct Local {
  uint32 addr;
};
struct Pipe {
  uint32 cb_id, frame_size;
};
struct Semaphore {
  uint32 addr;
};

ALWI void print_uint32(uint32 value) { DPRINT << value << ENDL(); }
