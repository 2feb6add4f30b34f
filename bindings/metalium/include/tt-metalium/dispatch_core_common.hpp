// Where a card runs its command queues. The simulator needs no core for them.
#pragma once

#include <tanto_metalium/common.hpp>

namespace tt::tt_metal {

enum class DispatchCoreType : uint32_t { WORKER, ETH };
enum class DispatchCoreAxis { ROW, COL };

class DispatchCoreConfig {
public:
  DispatchCoreConfig(DispatchCoreType type = DispatchCoreType::WORKER,
                     DispatchCoreAxis axis = DispatchCoreAxis::ROW)
      : type_(type), axis_(axis) {}

  DispatchCoreType get_dispatch_core_type() const { return type_; }
  DispatchCoreAxis get_dispatch_core_axis() const { return axis_; }
  void set_dispatch_core_type(DispatchCoreType type) { type_ = type; }
  void set_dispatch_core_axis(DispatchCoreAxis axis) { axis_ = axis; }

  bool operator==(const DispatchCoreConfig &) const = default;

private:
  DispatchCoreType type_;
  DispatchCoreAxis axis_;
};

} // namespace tt::tt_metal
