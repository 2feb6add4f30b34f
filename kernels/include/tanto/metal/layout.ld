/* The addresses are those of sim/rv32/hart.h, and the loader checks them. */
ENTRY(_start)
PHDRS { code PT_LOAD; data PT_LOAD; texts PT_NOTE; }
SECTIONS {
  .text 0x40000000 : { *(.text .text.*) } :code
  . = DEFINED(tanto_large_stack) ? 0xFFB80000 : 0xFFB10000;
  /* Mostly those of ASSERT and DPRINT, and so left out of the kernel's size. */
  .texts : { *(.rodata.str*) } :data :texts
  .data : {
    __init_array_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
    __init_array_end = .;
    *(.rodata .rodata.* .srodata .srodata.* .data .data.* .sdata .sdata.*)
    /* Where the data lies tells the loader how large the stack is. */
    . += DEFINED(tanto_large_stack) ? 4 : 0;
  } :data
  .bss : { *(.sbss .sbss.* .bss .bss.* COMMON) } :data
  /DISCARD/ : { *(.eh_frame .comment) }
}
ASSERT(DEFINED(tanto_kernel_main) || DEFINED(tanto_math_main) || DEFINED(tanto_inner_main),
       "undefined symbol: kernel_main")
