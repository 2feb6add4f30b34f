#pragma once

#include <tt-metalium/host_api.hpp>

namespace tt::tt_metal::distributed {

// A program for each range of chips.
class MeshWorkload {
public:
  void add_program(const MeshCoordinateRange &range, Program &&program);
  std::unordered_map<MeshCoordinateRange, Program> &get_programs() { return programs_; }
  const std::unordered_map<MeshCoordinateRange, Program> &get_programs() const { return programs_; }

private:
  std::unordered_map<MeshCoordinateRange, Program> programs_;
};

} // namespace tt::tt_metal::distributed
