#include "sim/compute/sfpu_faults.h"

#include "sim/chip/fault.h"

#define ILLEGAL(...) return sim_fail(kernel, TANTO_ILLEGAL_INSTRUCTION, __VA_ARGS__)
#define UNLOADED(what, ...)                                                                  \
  return sim_find(kernel, TANTO_MISSING_INIT,                                                \
                  what ". A built-in init loads nothing that SFPU code can use, unless the " \
                       "setting sfpu is checkout",                                           \
                  __VA_ARGS__)

sim_step sim_report_fault(sim_kernel *kernel, sim_fault fault, uint32_t number) {
  switch (fault) {
  case SIM_UNKNOWN_WORD:
    ILLEGAL("the Tensix instruction 0x%08X is not simulated: only the SFPU's own are, and those "
            "that steer it",
            number);
  case SIM_UNDEFINED_MODE:
    ILLEGAL("the SFPU instruction 0x%08X asks for a mode or a macro that the chip does not define",
            number);
  case SIM_UNEVEN_MACROS:
    ILLEGAL("word %u of the load macros would differ from lane to lane, which is not simulated",
            number);
  case SIM_NODE_IN_REPLAY:
    ILLEGAL("the replay buffer still awaits %u instruction%s, and cannot record SFPI: give "
            "lltt::record() the number of TT_ and TTI_ words that follow it",
            number, sim_plural(number));
  case SIM_EMPTY_REPLAY:
    return sim_fail(
        kernel, TANTO_MISSING_INIT,
        "word %u of the replay buffer holds nothing that this kernel has recorded, or a "
        "built-in call has replaced it: call lltt::record() first",
        number);
  case SIM_UNLOADED_MACRO:
    UNLOADED("this macro needs word %u of the load macros, which is not set: use SFPCONFIG first",
             number);
  case SIM_UNLOADED_CONSTANT:
    UNLOADED("this reads LReg %u, which is not loaded: assign vConstFloatPrgm%u or vConstIntPrgm%u "
             "first",
             number, number - 12, number - 12);
  case SIM_UNSET_STEP:
    UNLOADED("ADDR_MOD_%u steps the address in a way that nothing has set: use ADDR_MOD_3 within a "
             "wrapper, or set an addr_mod_t first",
             number);
  case SIM_NO_OFFSET:
    return sim_find(kernel, TANTO_DST_PROTOCOL,
                    "nothing has chosen the slot that this addresses: call it through "
                    "_llk_math_eltwise_unary_sfpu_params_, or its binary or ternary form");
  case SIM_WRONG_WIDTH:
    return sim_fail(kernel, TANTO_FORMAT_MISMATCH,
                    "this moves %u bits of each element of a %u-bit DST, and so would reach other "
                    "rows: %s",
                    number, 48 - number,
                    number == 32 ? "use vFloat, or set the kernel's option fp32_dst"
                                 : "use format 0, or name the pipe in unpack_to_dest");
  case SIM_FULL_FLAG_STACK:
    return sim_fail(kernel, TANTO_LANE_FLAGS,
                    "the stack of lane flags already has its %u entries: pop before this push",
                    number);
  case SIM_EMPTY_FLAG_STACK:
    return sim_fail(kernel, TANTO_LANE_FLAGS,
                    "this pops the stack of lane flags, which is empty: push first");
  case SIM_OPEN_FLAG_STACK:
    return sim_find(kernel, TANTO_LANE_FLAGS,
                    "this push of the lane flags is never popped, and their stack is left %u deep: "
                    "end it with SFPPOPC",
                    number);
  case SIM_LANES_LEFT_OFF:
    return sim_find(
        kernel, TANTO_LANE_FLAGS,
        "this leaves %u of the 32 lanes disabled, for every later SFPU call too: enable "
        "them with SFPENCC",
        number);
  case SIM_UNSET_LANES:
    return sim_report(kernel, sim_checks(kernel, SIM_STRICT) ? SIM_FINDING : SIM_WARNING,
                      TANTO_UNINITIALIZED,
                      "%u of the lanes that this stores have no value, or are chosen by lanes that "
                      "have none: set the vector or the register in all lanes first",
                      number);
  default:
    return sim_report(kernel, SIM_WARNING, TANTO_RACE,
                      "this reads LReg %u straight after a multiply-add wrote it, and the chip may "
                      "give its old value: put SFPNOP in between",
                      number);
  }
}
