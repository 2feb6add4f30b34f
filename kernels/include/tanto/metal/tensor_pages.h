// Ranges of a tensor's pages, and their iterators.
#pragma once

namespace tensor_accessor {
class Page {
  uint64_t address;
  uint32_t id;

public:
  ALWI Page(uint64_t address, uint32_t id) : address(address), id(id) {}
  ALWI uint64_t noc_addr() const { return address; }
  ALWI uint32_t page_id() const { return id; }
};

namespace detail {
// It counts the tensor's pages, or else one shard's slots, of which it skips the padding.
template <typename Tensor, bool in_shard> class PageIterator {
  const Tensor *tensor;
  uint32_t at, last, shard;
  Page page = {0, 0};

  // The page in this slot of the shard, or UNKNOWN for padding.
  ALWI uint32_t page_in_slot() const {
    const auto &spec = tensor->dspec();
    uint32_t id = 0, stride = 1, outer = shard, slot = at;
    for (uint32_t axis = spec.rank(); axis-- > 0;) {
      uint32_t extent = spec.tensor_shape()[axis], side = spec.shard_shape()[axis];
      uint32_t shards = (extent - 1) / side + 1, place = outer % shards * side + slot % side;
      if (place >= extent) return UNKNOWN;
      id += place * stride, stride *= extent, outer /= shards, slot /= side;
    }
    return id;
  }

  ALWI void settle(uint32_t step) {
    if constexpr (in_shard) {
      while (at < last && page_in_slot() == UNKNOWN) at += step;
      if (at < last)
        page = {tensor->get_shard_noc_addr(shard, at * tensor->page_stride), page_in_slot()};
    } else if (at < last) {
      page = {tensor->get_noc_addr(at), at};
    }
    at = std::min(at, last);
  }

public:
  using iterator_category = std::forward_iterator_tag;
  using value_type = Page;
  using difference_type = ptrdiff_t;
  using reference = const Page &;
  using pointer = const Page *;

  ALWI PageIterator(const Tensor &tensor, uint32_t first, uint32_t last, uint32_t shard)
      : tensor(&tensor), at(first), last(last), shard(shard) {
    settle(1);
  }

  ALWI uint32_t page_id() const { return in_shard ? page.page_id() : at; }
  ALWI const Page &operator*() const { return page; }
  ALWI const Page *operator->() const { return &page; }
  ALWI Page operator[](ptrdiff_t steps) const { return *(*this + steps); }

  // A step that ends on padding is taken again, whole.
  ALWI PageIterator &operator+=(ptrdiff_t steps) {
    ASSERT(steps >= 0);
    return at += steps, settle(steps), *this;
  }
  ALWI PageIterator &operator++() { return *this += 1; }
  ALWI PageIterator operator++(int) { return std::exchange(*this, *this + 1); }
  ALWI PageIterator operator+(ptrdiff_t steps) const { return PageIterator(*this) += steps; }

  ALWI bool operator==(const PageIterator &b) const { return shard == b.shard && at == b.at; }
  ALWI bool operator!=(const PageIterator &b) const { return !(*this == b); }
  ALWI bool operator<(const PageIterator &b) const { return shard == b.shard && at < b.at; }
  ALWI bool operator>(const PageIterator &b) const { return b < *this; }
  ALWI bool operator<=(const PageIterator &b) const { return *this < b || *this == b; }
  ALWI bool operator>=(const PageIterator &b) const { return !(*this < b); }
};

template <typename Tensor, bool in_shard> struct PageRange {
  using iterator = PageIterator<Tensor, in_shard>;
  using const_iterator = iterator;

  const Tensor &tensor;
  uint32_t first, last, shard;

  ALWI iterator begin() const { return {tensor, first, last, shard}; }
  ALWI iterator end() const { return {tensor, last, last, shard}; }
  ALWI iterator cbegin() const { return begin(); }
  ALWI iterator cend() const { return end(); }
};
} // namespace detail

template <typename Tensor> using Pages = detail::PageRange<Tensor, false>;
template <typename Tensor> using ShardPages = detail::PageRange<Tensor, true>;
template <typename Tensor> using PagesAddressIteratorSharded = typename Pages<Tensor>::iterator;
template <typename Tensor> using PagesAddressIteratorInterleaved = typename Pages<Tensor>::iterator;
template <typename Tensor> using ShardPagesAddressIterator = typename ShardPages<Tensor>::iterator;
} // namespace tensor_accessor
