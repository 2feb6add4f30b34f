/* Embeds the output of pack_kit.c. If that is empty, the final NUL reads as a kit with no name. */
__asm__(".pushsection .rodata\n"
        ".globl metal_packed_kit\n"
        ".hidden metal_packed_kit\n"
        "metal_packed_kit:\n"
        ".incbin \"kit.pack\"\n"
        ".byte 0\n"
        ".popsection");
