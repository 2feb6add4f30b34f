// The objects under their later names.
#pragma once

#include <tanto/metal/objects.h>

using namespace experimental;
