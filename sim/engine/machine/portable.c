#include "sim/engine/lanes/portable.h"
#define LOOPS machine_portable_loops
#include "sim/engine/machine/one_path.h"
