#pragma once

#include "base/limits.hpp"
#include "simd/vector.hpp"

namespace rf::simd {
namespace {

void brightest_line_row(const uint16_t* centre, const int32_t* offsets, int angles, int length,
                        int count, uint16_t* direction) {
  constexpr int kLanes = kBytes / 2;
  for (int x = 0; x < count; x += kLineVectors * kLanes) {
    Shorts best[kLineVectors] = {}, chosen[kLineVectors] = {};
    const int32_t* offset = offsets;
    for (uint16_t angle = 0; angle < angles; ++angle) {
      Shorts sums[kLineVectors] = {};
      for (const int32_t* end = offset + length; offset != end; ++offset) {
        RF_UNROLL
        for (int v = 0; v < kLineVectors; ++v)
          sums[v] += load<Shorts>(centre + x + *offset + v * kLanes);
      }
      RF_UNROLL
      for (int v = 0; v < kLineVectors; ++v) {
        chosen[v] = sums[v] > best[v] ? Shorts{} + angle : chosen[v];
        best[v] = larger(sums[v], best[v]);
      }
    }
    __builtin_memcpy(direction + x, chosen, smaller<size_t>(sizeof chosen, 2 * (count - x)));
  }
}

// Neighbours mostly run one way, so a vector holds few directions, and only those are summed.
void continual_line_row(const uint16_t* centre, const uint16_t* direction, const int32_t* offsets,
                        int length, int count, uint16_t* sums, uint16_t* counts) {
  constexpr int kLanes = kBytes / 2;
  for (int x = 0; x < count; x += kLanes) {
    uint16_t present[kLanes + 1];
    int distinct = 0;
    uint64_t seen[kMaxKernels / 64] = {};
    for (int lane = 0; lane < kLanes; ++lane) {
      const uint16_t angle = present[distinct] = direction[x + lane];
      distinct += ~seen[angle / 64] >> angle % 64 & 1;
      seen[angle / 64] |= uint64_t{1} << angle % 64;
    }
    Shorts own_sum = {}, own_count = {};
    for (int index = 0; index < distinct; ++index) {
      const auto runs_along = [&, angle = Shorts{} + present[index]](int offset) {
        return (Shorts)(load<Shorts>(direction + x + offset) == angle);
      };
      Shorts sum = {}, tally = {};
      const int32_t* line = offsets + present[index] * length;
      for (int k = 0; k < length; ++k) {
        const Shorts same = runs_along(line[k]);
        sum += load<Shorts>(centre + x + line[k]) & same;
        tally -= same;
      }
      own_sum |= sum & runs_along(0);
      own_count |= tally & runs_along(0);
    }
    store(sums + x, own_sum);
    store(counts + x, own_count);
  }
}

}  // namespace
}  // namespace rf::simd
