/* What the catalogue's rows become for clang and lld. */
#pragma once

#include "src/compile/metal/bytes.h"

/* C++ that declares each Metal primitive as `_sim::NAME`, and lists the SFPU's operations. */
void metal_generate_declarations(metal_bytes *text);
/* Assembly that defines them, and the runtime's functions under their own names. */
void metal_generate_stubs(metal_bytes *text);
/* The macros of the SFPU's instructions, and the numbers that SFPI needs. */
void metal_generate_words(metal_bytes *text);
