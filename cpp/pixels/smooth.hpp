#pragma once

#include "base/image.hpp"

namespace rf {

// Binomial 3 x 3, in place.
void smooth(View<float> plane);

}  // namespace rf
