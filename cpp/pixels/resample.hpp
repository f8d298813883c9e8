// Resizing: the mean over each new pixel's area when shrinking, Catmull-Rom cubic when growing.
// Pixel edges, not centres, line up at the ends, and the border repeats.
#pragma once

#include <array>
#include <functional>

#include "base/image.hpp"

namespace rf {

// New rows come in bands of this many. One thread takes all of a band, from the top.
constexpr int kResampledBand = 16;

// Takes the index and the values of a new row.
using TakeRow = std::function<void(int, const float*)>;

void resample(View<const float> in, Box from, int height, int width, int threads,
              const TakeRow& take);

void resample(View<const float> in, Box from, int threads, View<float> out);

// Keeps the pixels that are more than half inside.
void resample(Mask in, Box from, int threads, View<std::uint8_t> out);

// The share of each new pixel that is inside.
void resample(Mask in, Box from, int threads, View<float> out);

// `out` has three 16-bit levels for each pixel, so its width is three times the picture's.
void resample(const Photograph& in, Box from, int threads, View<std::uint16_t> out);

// The weighted sum of red, green and blue, as 16-bit levels.
void resample_grey(const Photograph& in, std::array<float, 3> weights, Box from, int threads,
                   View<std::uint16_t> out);

}  // namespace rf
