// The last step of the enhancement: equation 1, and the field of view.
#pragma once

#include "image.hpp"

namespace rf {

// Clears `response` outside the mask. Where `equalised` has data, also replaces the inside by
// equalised / 255 - response, clipped to [0, 1].
void finish_response(View<const std::uint8_t> equalised, Mask mask, int threads,
                     View<float> response);

}  // namespace rf
