// From a network's logits to its probability map and its mask.
#pragma once

#include "base/image.hpp"

namespace rf {

// Turns logits into probabilities, to within 2e-7.
void sigmoid(View<float> logits, int threads);

// Resamples the map into `box` of `out`, kept to 0-1 inside the field. All else is cleared.
void restore_map(View<const float> map, Box box, Mask field, int threads, View<float> out);

// What lies above the threshold, less its eight-connected pieces of under `min_area` pixels. Those
// are lowered to the threshold in the map, so that the two still agree.
void threshold_map(View<float> probability, float threshold, int min_area, int threads,
                   View<std::uint8_t> out);

}  // namespace rf
