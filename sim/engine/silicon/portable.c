#include "sim/engine/lanes/portable.h"
#define LOOPS silicon_portable_loops
#include "sim/engine/silicon/one_path.h"
