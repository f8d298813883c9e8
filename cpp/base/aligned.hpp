#pragma once

#include <cstddef>
#include <memory>
#include <new>

namespace rf {

constexpr std::align_val_t kVectorAlignment{64};

struct AlignedDelete {
  void operator()(void* memory) const { ::operator delete(memory, kVectorAlignment); }
};

// Uninitialised memory that the widest vectors may load directly.
template <class T>
using Aligned = std::unique_ptr<T[], AlignedDelete>;

template <class T>
Aligned<T> allocate_aligned(std::size_t count) {
  return Aligned<T>(static_cast<T*>(::operator new(count * sizeof(T), kVectorAlignment)));
}

}  // namespace rf
