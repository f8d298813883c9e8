// The continual line detector.
#pragma once

#include "base/image.hpp"

namespace rf {

// `lines` has a row for each angle, of (row, column) offsets within an odd square window whose side
// is the lines' length, at most 255. Each pixel's direction is that of its brightest line, the
// first on a tie. Its response sums, over the pixels of that line that share its direction, their
// excess over the window's mean, and divides by the length; in 0-1 units, with a mirrored border.
void continual_line_response(View<const std::uint8_t> grey, View<const std::int32_t> lines,
                             int threads, View<float> out);

}  // namespace rf
