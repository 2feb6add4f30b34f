// The names and kinds of enumerators.
#include <strings.h>

#include <tt-metalium/base_types.hpp>
#include <tt-metalium/tt_backend_api_types.hpp>

using tanto::metalium::FormatRow;
using tanto::metalium::row_of;

std::ostream &operator<<(std::ostream &stream, const MathFidelity &fidelity) {
  if (fidelity == MathFidelity::Invalid) return stream << "Invalid";
  if (fidelity == MathFidelity::LoFi) return stream << "LoFi";
  return stream << "HiFi" << static_cast<int>(fidelity);
}

namespace tt {

std::string arch_to_str(ARCH arch) {
  switch (arch) {
  case ARCH::GRAYSKULL: return "grayskull";
  case ARCH::WORMHOLE_B0: return "wormhole_b0";
  case ARCH::BLACKHOLE: return "blackhole";
  case ARCH::QUASAR: return "quasar";
  default: return "Invalid";
  }
}

ARCH arch_from_str(const std::string &name) {
  for (ARCH arch : {ARCH::GRAYSKULL, ARCH::WORMHOLE_B0, ARCH::BLACKHOLE, ARCH::QUASAR})
    if (strcasecmp(name.c_str(), arch_to_str(arch).c_str()) == 0) return arch;
  return strcasecmp(name.c_str(), "wormhole") == 0 ? ARCH::WORMHOLE_B0 : ARCH::Invalid;
}

std::ostream &operator<<(std::ostream &stream, ARCH arch) { return stream << arch_to_str(arch); }

bool is_integer_format(DataFormat format) { return row_of(format).kind == FormatRow::integer; }

std::ostream &operator<<(std::ostream &stream, const DataFormat &format) {
  return stream << row_of(format).name;
}

} // namespace tt
