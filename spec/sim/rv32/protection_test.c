/* Translated code is never writable and executable at once, and a host may refuse it altogether. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "spec/support/rv32.h"

#if defined(__x86_64__)
/* From here on, Linux gives this answer to any call that would give a mapping all these rights. */
static void forbid(uint32_t rights, uint32_t answer) {
  struct sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mmap, 1, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 4),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
      BPF_STMT(BPF_ALU | BPF_AND | BPF_K, rights),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, rights, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, answer),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  CHECK_EQUAL(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
  CHECK_EQUAL(
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){SIM_COUNT(steps), steps}), 0);
}

/* Adds up the numbers to 60,000, and returns whether that was translated. */
static bool is_translated(bool native) {
  enum { LAST = 60000 };
  /* add a1, a1, a0; addi a0, a0, -1; bnez a0, the add; ret */
  const uint32_t code[] = {0x00A585B3, 0xFFF50513, 0xFE051CE3, RETURN};
  sim_kernel kernel = lone_kernel(code, SIM_COUNT(code), native);
  CHECK_EQUAL(rv32_hart_start(&kernel), SIM_OK);
  rv32_hart *hart = rv32_hart_of(&kernel);
  hart->x[RV32_A0] = LAST;
  CHECK_EQUAL(rv32_hart_resume(&kernel, UINT64_MAX), SIM_RETURNED);
  CHECK_EQUAL(hart->x[RV32_A0 + 1], LAST / 2 * (LAST + 1));
  CHECK_EQUAL(kernel.steps, 3 * LAST + 1);
  bool has_translation = hart->native.translation;
  drop_lone_kernel(&kernel);
  return has_translation;
}

int main(void) {
  forbid(PROT_WRITE | PROT_EXEC, SECCOMP_RET_KILL_PROCESS);
  CHECK(is_translated(true));
  CHECK(!is_translated(false));
  forbid(PROT_EXEC, SECCOMP_RET_ERRNO | EACCES);
  CHECK(!is_translated(true));
  return 0;
}
#else
int main(void) { return 0; } /* nothing is translated for other processors */
#endif
