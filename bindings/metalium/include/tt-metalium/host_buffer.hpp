#pragma once

#include <typeindex>

#include <tt-metalium/memory_pin.hpp>

namespace tt::tt_metal {

// An array on the host that remembers its elements' type. Copies share the elements.
class HostBuffer {
public:
  HostBuffer() = default;
  template <typename T>
  HostBuffer(ttsl::Span<T> borrowed, MemoryPin pin)
      : pin_(std::move(pin)), bytes_(std::as_writable_bytes(borrowed)), type_(typeid(T)) {}
  template <typename T>
  explicit HostBuffer(const std::shared_ptr<std::vector<T>> &values)
      : HostBuffer(std::span(*values), MemoryPin(values)) {}
  template <typename T>
  explicit HostBuffer(std::vector<T> values)
      : HostBuffer(std::make_shared<std::vector<T>>(std::move(values))) {}
  HostBuffer(const HostBuffer &) = default;
  HostBuffer(HostBuffer &&other) noexcept { swap(other); }
  HostBuffer &operator=(HostBuffer other) noexcept { return swap(other), *this; }

  void swap(HostBuffer &other) noexcept {
    std::swap(pin_, other.pin_);
    std::swap(bytes_, other.bytes_);
    std::swap(type_, other.type_);
  }

  MemoryPin pin() const { return pin_; }
  ttsl::Span<std::byte> view_bytes() { return bytes_; }
  ttsl::Span<const std::byte> view_bytes() const { return bytes_; }
  template <typename T> ttsl::Span<T> view_as() { return elements<T>(); }
  template <typename T> ttsl::Span<const T> view_as() const { return elements<T>(); }

  bool operator==(const HostBuffer &other) const {
    return std::ranges::equal(bytes_, other.bytes_);
  }

private:
  template <typename T> ttsl::Span<T> elements() const {
    TT_FATAL(type_ == typeid(T), "The buffer holds elements of another type");
    return {reinterpret_cast<T *>(bytes_.data()), bytes_.size() / sizeof(T)};
  }

  MemoryPin pin_;
  ttsl::Span<std::byte> bytes_;
  std::type_index type_ = typeid(void);
};

} // namespace tt::tt_metal
