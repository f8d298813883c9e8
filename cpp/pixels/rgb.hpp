#pragma once

#include "base/image.hpp"

namespace rf {

// Writes 8-bit RGB, three bytes a pixel in each row.
void to_rgb(const Photograph& photo, int threads, View<std::uint8_t> picture);

}  // namespace rf
