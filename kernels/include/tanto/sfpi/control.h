// v_if and its relatives. Both sides of a branch run, each with only its own lanes enabled.
#pragma once

#include <tanto/sfpi/operators.h>

namespace sfpi {
class __vCCCtrl {
public:
  ALWI __vCCCtrl() { push(); }
  ALWI ~__vCCCtrl() {
    for (; pushes > 0; pushes--) _sim::of_none(_sim::SFPPOPC);
  }
  ALWI void push() { pushes++, _sim::of_none(_sim::SFPPUSHC); }
  ALWI void narrow(__vCond holds) {
    _sim::of_one(_sim::SFPSETCC, SFPSETCC_MOD1_LREG_NE0, holds.mask);
  }
  ALWI void turn() { _sim::of_none(_sim::SFPCOMPC); }

private:
  int pushes = 0;
};
} // namespace sfpi

// clang-format off
#define v_block { sfpi::__vCCCtrl __cc;
#define v_and(...) __cc.narrow(__VA_ARGS__)
#define v_endblock }
#define v_if(...) v_block v_and(__VA_ARGS__);
#define v_else __cc.turn();
#define v_elseif(...) v_else __cc.push(); v_and(__VA_ARGS__);
#define v_endif }
// clang-format on
