#include "sim/engine/lanes/portable.h"
#define LOOPS ieee_portable_loops
#include "sim/engine/ieee/one_path.h"
