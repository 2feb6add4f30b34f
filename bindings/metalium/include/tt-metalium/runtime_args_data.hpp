#pragma once

#include <tanto_metalium/common.hpp>

namespace tt::tt_metal {

// A kernel's runtime arguments, to be changed in place. The next launch sees the change.
struct RuntimeArgsData {
  uint32_t *rt_args_data = nullptr;
  size_t rt_args_count = 0;

  uint32_t *data() const { return rt_args_data; }
  size_t size() const { return rt_args_count; }
  uint32_t &operator[](size_t index) const { return at(index); }
  uint32_t &at(size_t index) const {
    if (index < size()) return data()[index];
    throw std::out_of_range(fmt::format("there is no runtime argument {} among {}", index, size()));
  }
};

} // namespace tt::tt_metal
