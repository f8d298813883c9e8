#pragma once

#include <cstddef>
#include <cstdint>

namespace rf {

// At least `size` aligned, uninitialised words, valid until this thread's next call. Each thread
// keeps its own, since faulting in new pages can take as long as the network.
std::uint32_t* workspace(std::size_t size);

}  // namespace rf
