// Masks drawn over photographs. Pictures are 8-bit RGB, three bytes a pixel in each row.
#pragma once

#include <array>

#include "base/image.hpp"

namespace rf {

void paint_mask(Mask mask, std::array<std::uint8_t, 3> colour, View<std::uint8_t> picture);

}  // namespace rf
