// Multi-scale vesselness: Frangi et al. 1998.
#pragma once

#include <span>

#include "pixels/mirror.hpp"

namespace rf {

struct FrangiOptions {
  double beta;   // tolerance of blobs
  double gamma;  // the Hessian norm, in 0-1 units, below which structure fades out
  bool bright_vessels;
};

// The maximum over scales. The Hessian has the factor sigma^2, and a mirrored border.
void frangi(GreyImage image, std::span<const double> sigmas, FrangiOptions options, int threads,
            View<float> out);

}  // namespace rf
