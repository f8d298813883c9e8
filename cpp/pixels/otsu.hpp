#pragma once

#include <cstdint>
#include <span>

namespace rf {

// Otsu's threshold: the last bin of the lower class, the first such on a tie. With one occupied
// bin it is that bin, so nothing lies above it.
int otsu(std::span<const std::int64_t> histogram);

}  // namespace rf
