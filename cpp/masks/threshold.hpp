// From a probability map to its mask.
#pragma once

#include "base/image.hpp"

namespace rf {

// Keeps the map to 0-1 inside the field, and clears it outside.
void clip_inside(View<float> probability, Mask field, int threads);

// What lies above the threshold, less its eight-connected pieces of under `min_area` pixels. Those
// are lowered to the threshold in the map, so that the two still agree.
void threshold_map(View<float> probability, float threshold, int min_area, int threads,
                   View<std::uint8_t> out);

}  // namespace rf
