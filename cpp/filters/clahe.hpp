// Contrast-limited adaptive histogram equalisation that sees only the field of view.
#pragma once

#include "base/image.hpp"

namespace rf {

// Equalises in place over tiles x tiles of the mask's bounding box, and clears the rest.
// `clip` is a multiple of a flat histogram's height, as in OpenCV. A tile that lies partly outside
// the mask makes up its missing pixels from the tiles around it.
void clahe(View<std::uint8_t> grey, Mask mask, double clip, int tiles, int threads);

}  // namespace rf
