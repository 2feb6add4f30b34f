/* What pack_kit.c printed. If that is nothing, the kit's name is empty. */
__asm__(".pushsection .rodata\n"
        ".globl metal_packed_kit\n"
        ".hidden metal_packed_kit\n"
        "metal_packed_kit:\n"
        ".incbin \"kit.pack\"\n"
        ".byte 0\n"
        ".popsection");
