#pragma once

#include <tt-metalium/mesh_coord.hpp>

namespace tt::tt_metal::distributed {

// Without a shape, it asks for all the chips that there are.
class MeshDeviceConfig {
public:
  MeshDeviceConfig(std::optional<MeshShape> shape) : shape_(std::move(shape)) {}

  const std::optional<MeshShape> &mesh_shape() const { return shape_; }

private:
  std::optional<MeshShape> shape_;
};

} // namespace tt::tt_metal::distributed
