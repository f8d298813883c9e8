// Grey-level morphology.
#pragma once

#include "base/image.hpp"

namespace rf {

// Erosion, then dilation, by the disc x^2 + y^2 <= radius^2. Pixels beyond the frame take no part.
template <class T>
void open_by_disc(View<const T> in, int radius, int threads, View<T> out);

}  // namespace rf
