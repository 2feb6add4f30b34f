# Runs the static constructors, then jumps to whichever entry the kernel defines, so that the
# kernel's own return ends it.
        .weak   tanto_math_main, tanto_inner_main, tanto_kernel_main
        .section .text.start, "ax"
        .globl  _start
_start: mv      s1, ra
        lui     s2, %hi(__init_array_start)
        addi    s2, s2, %lo(__init_array_start)
        lui     s3, %hi(__init_array_end)
        addi    s3, s3, %lo(__init_array_end)
1:      beq     s2, s3, 2f
        lw      t0, 0(s2)
        jalr    t0
        addi    s2, s2, 4
        j       1b
2:      mv      ra, s1
        .irp    entry, tanto_math_main, tanto_inner_main, tanto_kernel_main
        lui     t0, %hi(\entry)
        addi    t0, t0, %lo(\entry)
        bnez    t0, 3f
        .endr
3:      jr      t0

# Calls the function in a1 with the context in a0, unless its SFPU code is known. The simulator counts
# the instructions that it skips from the first load on, so a launch has as many either way.
        .section .text.tanto_sfpu_call, "ax"
        .globl  tanto_sfpu_call
tanto_sfpu_call:
        addi    sp, sp, -16
        sw      ra, 12(sp)
        sw      s0, 8(sp)
        addi    s0, sp, 16
        sw      a0, 0(sp)
        sw      a1, 4(sp)
        call    sfpu_recall
        bnez    a0, 1f
        lw      a0, 0(sp)
        lw      a1, 4(sp)
        jalr    a1
        call    sfpu_remember
1:      lw      ra, 12(sp)
        lw      s0, 8(sp)
        addi    sp, sp, 16
        ret

        .section .text.strlen, "ax"
        .weak   strlen
strlen: mv      a1, a0
1:      lbu     a2, 0(a0)
        addi    a0, a0, 1
        bnez    a2, 1b
        sub     a0, a0, a1
        addi    a0, a0, -1
        ret

        .include "tanto/metal/primitives.s"
