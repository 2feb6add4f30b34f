// The SFPU's own instructions, as TT_ and TTI_ macros, and the replay buffer. The host generates
// words.h from sim/tables/sfpu_instructions.h.
#pragma once

#include <tanto/sfpi/words.h>

#define TT_OP(opcode, fields) (((opcode) << 24) + (fields))
#define INSTRUCTION_WORD(...) _sim::sfpu_issue(__VA_ARGS__)

#ifdef ARCH_WORMHOLE
#define TANTO_SFPU_WORD INSTRUCTION_WORD
#else
namespace _sim {
[[gnu::error("only Wormhole's SFPU instructions are simulated: write this in SFPI")]] void
    issue_to_other_sfpu(uint32_t);
}
#define TANTO_SFPU_WORD _sim::issue_to_other_sfpu
#endif

namespace ckernel {
constexpr struct InstructionBuffer {
  ALWI const InstructionBuffer &operator[](int) const { return *this; }
  ALWI void operator=(uint32_t word) const { INSTRUCTION_WORD(word); }
} instrn_buffer;
} // namespace ckernel

namespace lltt {
enum ExecBool : bool { NoExec, Exec };

template <ExecBool also_runs = NoExec> ALWI void record(unsigned first, unsigned count) {
  TT_REPLAY(first, count, also_runs, 1);
}
ALWI void replay(unsigned first, unsigned count) { TT_REPLAY(first, count, 0, 0); }
constexpr uint32_t replay_insn(unsigned first, unsigned count) {
  return TT_OP_REPLAY(first, count, 0, 0);
}
} // namespace lltt
