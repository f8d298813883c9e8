#pragma once

#include <cstdlib>
#include <memory>

namespace rf {

struct Free {
  void operator()(void* memory) const { std::free(memory); }
};

using Zeroed = std::unique_ptr<void, Free>;

// Large blocks ask for huge pages, as NumPy's do: faulting small ones in costs more than most
// stages' own work.
Zeroed allocate_zeroed(std::size_t bytes);

}  // namespace rf
