#pragma once

#include "simd/vector.hpp"

namespace rf::simd {
namespace {

void brightest_line_row(const uint16_t* centre, const int32_t* offsets, int angles, int length,
                        int count, uint16_t* direction) {
  constexpr int kLanes = kBytes / 2;
  for (int x = 0; x < count; x += kStripVectors * kLanes) {
    Shorts best[kStripVectors] = {}, chosen[kStripVectors] = {};
    const int32_t* offset = offsets;
    for (uint16_t angle = 0; angle < angles; ++angle) {
      Shorts sums[kStripVectors] = {};
      for (const int32_t* end = offset + length; offset != end; ++offset) {
        RF_UNROLL
        for (int v = 0; v < kStripVectors; ++v)
          sums[v] += load<Shorts>(centre + x + *offset + v * kLanes);
      }
      RF_UNROLL
      for (int v = 0; v < kStripVectors; ++v) {
        chosen[v] = sums[v] > best[v] ? Shorts{} + angle : chosen[v];
        best[v] = larger(sums[v], best[v]);
      }
    }
    __builtin_memcpy(direction + x, chosen, smaller<size_t>(sizeof chosen, 2 * (count - x)));
  }
}

}  // namespace
}  // namespace rf::simd
