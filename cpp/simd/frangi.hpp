// One output row of Frangi's vesselness at one scale.
//
// Memory traffic: the vertical pass reads each of the kernel's rows once for all three
// derivatives; its three result rows stay in the first-level cache for the horizontal pass.
#pragma once

#include "simd/vector.hpp"

namespace rf::simd {
namespace {

RF_INLINE Floats vesselness(const FrangiScale& scale, Floats xx, Floats yy, Floats xy) {
  const Floats mean = (xx + yy) * 0.5f, half_gap = (xx - yy) * 0.5f;
  Floats spread = half_gap * half_gap + xy * xy;
  for (int lane = 0; lane < kFloats; ++lane) spread[lane] = __builtin_sqrtf(spread[lane]);
  // Where the mean is positive, `across` is the larger eigenvalue by size, and a dark line's.
  const Floats across = mean + spread, along = mean - spread;
  const Floats blobness = along * along / (across * across + 1e-30f);
  const Floats value = exp_of_negative(blobness * scale.blob_gain) *
                       (1 - exp_of_negative((across * across + along * along) * scale.norm_gain));
  return mean > 0 ? value : Floats{};
}

void frangi_row(const FrangiScale& scale, const float* centre, ptrdiff_t stride, int count,
                float* scratch, float* best) {
  constexpr int kPair = 2;  // vectors at a time, to hide the latency of the sums
  const int radius = scale.radius, padded = count + 2 * radius;
  float *smooth = scratch, *slope = smooth + padded + kFrangiSlack,
        *curve = slope + padded + kFrangiSlack;
  for (int x = 0; x < padded; x += kPair * kFloats) {
    Floats sums[kPair][3] = {};
    for (int k = 0; k <= radius; ++k) {
      const float* weights = scale.taps + 3 * k;
      RF_UNROLL
      for (int v = 0; v < kPair; ++v) {
        const float* at = centre + x - radius + v * kFloats;
        const Floats below = load<Floats>(at + k * stride), above = load<Floats>(at - k * stride);
        sums[v][0] += (below + above) * weights[0];
        sums[v][1] += (below - above) * weights[1];
        sums[v][2] += (below + above) * weights[2];
      }
    }
    RF_UNROLL
    for (int v = 0; v < kPair; ++v) {
      store(smooth + x + v * kFloats, sums[v][0]);
      store(slope + x + v * kFloats, sums[v][1]);
      store(curve + x + v * kFloats, sums[v][2]);
    }
  }
  for (int x = 0; x < count; x += kPair * kFloats) {
    Floats xx[kPair] = {}, yy[kPair] = {}, xy[kPair] = {};
    for (int k = 0; k <= radius; ++k) {
      const float* weights = scale.taps + 3 * k;
      RF_UNROLL
      for (int v = 0; v < kPair; ++v) {
        const int right = x + v * kFloats + radius + k, left = right - 2 * k;
        yy[v] += (load<Floats>(curve + right) + load<Floats>(curve + left)) * weights[0];
        xy[v] += (load<Floats>(slope + right) - load<Floats>(slope + left)) * weights[1];
        xx[v] += (load<Floats>(smooth + right) + load<Floats>(smooth + left)) * weights[2];
      }
    }
    RF_UNROLL
    for (int v = 0; v < kPair; ++v) {
      float* to = best + x + v * kFloats;
      store(to, larger(vesselness(scale, xx[v], yy[v], xy[v]), load<Floats>(to)));
    }
  }
}

}  // namespace
}  // namespace rf::simd
