#pragma once

#include <array>

#include "base/image.hpp"

namespace rf {

using GreyWeights = std::array<double, 3>;  // red, green, blue; none negative, and they sum to 1

// The weighted sum, rounded to 8 bits. The weights are first rounded to multiples of 2^-15.
void to_grey(const Photograph& photo, GreyWeights weights, int threads, View<std::uint8_t> out);

}  // namespace rf
