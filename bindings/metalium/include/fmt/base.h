// Metalium's programs include this header of fmt 11. Earlier releases call it core.h.
#pragma once
#pragma GCC system_header

#if __has_include_next(<fmt/base.h>)
#include_next <fmt/base.h>
#else
#include <fmt/core.h>
#endif
