// Local colour contrast, which looks the same under any exposure, tint or uneven light.
#pragma once

#include "base/image.hpp"

namespace rf {

// For each channel: its logarithm, less that logarithm's local mean inside the mask, over the mean
// size of that difference. Writes their planes one above the other, with 0 outside the mask.
// `levels` has one or three for each of the mask's pixels. Saved models depend on every constant.
void log_contrast(View<const std::uint16_t> levels, Mask mask, int threads, View<float> out);

}  // namespace rf
