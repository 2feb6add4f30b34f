// The objects under their later names.
#pragma once

#include <tanto/metal/objects.h>

using experimental::CircularBuffer, experimental::CoreLocalMem, experimental::Lock;
#ifndef COMPILE_FOR_TRISC
using experimental::AllocatorBank, experimental::AllocatorBankType,
    experimental::CircularBufferView, experimental::MulticastEndpoint, experimental::Noc,
    experimental::noc_traits_t, experimental::Semaphore, experimental::UnicastEndpoint,
    experimental::use;
#endif
