#include "base/workspace.hpp"

#ifdef _WIN32
#include <windows.h>
#endif

#include "base/aligned.hpp"

namespace rf {
namespace {

struct Block {
  Aligned<std::uint32_t> memory;
  std::size_t capacity = 0;
};

Block& block_of_this_thread() {
#ifdef _WIN32
  // MinGW can free a thread_local's storage before it runs the destructor.
  static const DWORD slot = FlsAlloc([](void* block) { delete static_cast<Block*>(block); });
  if (!FlsGetValue(slot)) {
    auto block = std::make_unique<Block>();
    if (!FlsSetValue(slot, block.get())) throw std::bad_alloc();
    block.release();
  }
  return *static_cast<Block*>(FlsGetValue(slot));
#else
  thread_local Block block;
  return block;
#endif
}

}  // namespace

std::uint32_t* workspace(std::size_t size) {
  Block& block = block_of_this_thread();
  if (size > block.capacity) {
    block.capacity = 0;
    block.memory.reset();
    block.memory = allocate_aligned<std::uint32_t>(size);
    block.capacity = size;
  }
  return block.memory.get();
}

}  // namespace rf
