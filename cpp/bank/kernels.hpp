#pragma once

#include <vector>

#include "base/image.hpp"

namespace rf {

// Square kernels with an odd side, laid out as (scales, angles, size, size).
struct Kernels {
  int scales, angles, size;
  std::vector<double> weights;

  View<const double> at(int scale, int angle) const {
    return {weights.data() + std::size_t(scale * angles + angle) * size * size, size, size};
  }
};

}  // namespace rf
