// The modified Dolph-Chebyshev type I kernel: Dharmawan et al. 2019, equations 2-10.
#pragma once

#include "base/image.hpp"

namespace rf {

// The odd side of the smallest square that holds the support at each of `angles` angles.
int dolph_chebyshev_size(double width, double length, int angles);

// Writes the kernel for angle index * pi / angles: zero sum, positive weights that sum to 1.
// Throws std::invalid_argument unless 2/3 < scale <= width / 2 and a pixel lies on the plateau.
void dolph_chebyshev_kernel(double scale, double width, double length, int index, int angles,
                            View<double> kernel);

}  // namespace rf
