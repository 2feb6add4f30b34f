// What every Metal reader and writer starts with.
#pragma once

#define DATA_FORMATS_DEFINED

#include <tanto/metal/common.h>

#include <tanto/metal/addresses.h>
#include <tanto/metal/noc.h>

#include <tanto/metal/interleaved.h>
#include <tanto/metal/noc_state.h>

#include <tanto/metal/tensor_accessor.h>
