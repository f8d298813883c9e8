// The last steps of the enhancement, in place.
#pragma once

#include "base/image.hpp"

namespace rf {

void clear_outside(View<float> plane, Mask mask, int threads);

// Dharmawan et al. 2019, equation 1: equalised / 255 - response, clipped to [0, 1]; 0 outside.
void subtract_response(View<float> response, View<const std::uint8_t> equalised, Mask mask,
                       int threads);

}  // namespace rf
