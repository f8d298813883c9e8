#include "base/zeroed.hpp"

#ifndef _WIN32
#include <sys/mman.h>
#endif

#include <cstdint>
#include <new>

namespace rf {

Zeroed allocate_zeroed(std::size_t bytes) {
  Zeroed memory(std::calloc(bytes + !bytes, 1));
  if (!memory) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  constexpr std::uintptr_t kHugePage = 2 << 20;
  if (bytes >= 2 * kHugePage) {
    const auto skipped = -reinterpret_cast<std::uintptr_t>(memory.get()) % kHugePage;
    madvise(static_cast<char*>(memory.get()) + skipped, bytes - skipped, MADV_HUGEPAGE);
  }
#endif
  return memory;
}

}  // namespace rf
