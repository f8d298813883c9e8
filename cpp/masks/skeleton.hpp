// Homotopic thinning: Guo and Hall 1989, algorithm A1.
#pragma once

#include "masks/runs.hpp"

namespace rf {

// Equals scikit-image's `thin`. Work follows the pixels removed, not iterations times area.
Runs skeletonize(const Runs& shape, int height, int width);

}  // namespace rf
