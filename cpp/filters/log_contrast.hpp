// Local colour contrast, which looks the same under any exposure, tint or uneven light.
#pragma once

#include <array>

#include "base/image.hpp"

namespace rf {

// For each colour: its logarithm, less that logarithm's local mean inside the mask, over the mean
// size of that difference. Writes three planes, one above the other, that are 0 outside the mask.
// `rgb` has three levels for each of the mask's pixels. Saved models depend on every constant.
void log_contrast(View<const std::uint16_t> rgb, Mask mask, int threads, View<float> out);

// The same, as one plane, for the weighted sum of the colours.
void grey_log_contrast(View<const std::uint16_t> rgb, std::array<float, 3> weights, Mask mask,
                       int threads, View<float> out);

}  // namespace rf
