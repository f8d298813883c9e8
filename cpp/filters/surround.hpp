// Continues a picture past its field of view, so that filters find no edge there.
#pragma once

#include "base/image.hpp"

namespace rf {

// Distrusts the `trim` pixels nearest the mask's border, unless that would leave none. Then grows
// what remains by trim + reach layers of eight-connected neighbours: each new pixel takes the
// rounded mean of its neighbours in earlier layers.
void fill_surround(View<const std::uint8_t> grey, Mask mask, int trim, int reach, int threads,
                   View<std::uint8_t> out);

// Copies `grey`, but a pixel outside the mask and within `depth` of it takes the value that lies as
// far behind its nearest inside pixel, or that pixel's own where the mask has ended there. Of
// equally near pixels, the first in raster order counts.
void reflect_border(View<const std::uint8_t> grey, Mask mask, int depth, View<std::uint8_t> out);

}  // namespace rf
