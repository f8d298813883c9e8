// Loops that the compiler vectorises for each target. Their bytes are the same on all of them.
#pragma once

#include "simd/vector.hpp"

namespace rf::simd {
namespace {

void grey_row(const uint8_t* __restrict rgb, const uint32_t* weights, int count,
              uint8_t* __restrict out) {
  const uint16_t red = weights[0], green = weights[1], blue = weights[2];
  for (int i = 0; i < count; ++i) {
    out[i] = (red * rgb[3 * i] + green * rgb[3 * i + 1] + blue * rgb[3 * i + 2] + (1 << 14)) >> 15;
  }
}

void lit_row(const uint16_t* __restrict rgb, int count, uint8_t* __restrict out) {
  constexpr int kMinMean = 40 * 257, kMinDifferences = 50 * 257;
  for (int i = 0; i < count; ++i) {
    const uint16_t red = rgb[3 * i], green = rgb[3 * i + 1], blue = rgb[3 * i + 2];
    // The three pairwise differences sum to twice the range.
    const uint16_t range = larger(red, larger(green, blue)) - smaller(red, smaller(green, blue));
    out[i] = (red + green + blue > 3 * kMinMean) | (range > kMinDifferences / 2);
  }
}

bool exact_bytes_row(const float* __restrict units, int count, uint8_t* __restrict out) {
  int inexact = 0;
  for (int i = 0; i < count; ++i) {
    out[i] = int(units[i] * 255 + 0.5f);
    inexact |= __builtin_fabsf(units[i] * 255 - out[i]) > 6e-5f;
  }
  return !inexact;
}

// Weights are multiples of 1/256, so every product is exact with or without fused multiply-add.
void blend_row(const uint32_t* __restrict corners, const float* __restrict across, float down,
               int count, uint8_t* __restrict out) {
  for (int i = 0; i < count; ++i) {
    const auto corner = [&](int index) { return float(int(corners[i] >> 8 * index & 255)); };
    const float top = corner(0) + (corner(1) - corner(0)) * across[i];
    const float bottom = corner(2) + (corner(3) - corner(2)) * across[i];
    out[i] = int(top + (bottom - top) * down + 0.5f);
  }
}

void read_units(const Source& source, int row, int first, int count, float sign, float* out) {
  read_row(source, row, first, count, out);
  const float unit = sign * unit_of(source.sample);
  for (int i = 0; i < count; ++i) out[i] *= unit;
}

// Without a branch, so that its callers vectorise.
float zero_unless(bool is_kept, int32_t float_bits) {
  return __builtin_bit_cast(float, float_bits & -int32_t{is_kept});
}

void clear_outside_row(const uint8_t* __restrict mask, int count, float* __restrict values) {
  for (int i = 0; i < count; ++i) {
    values[i] = zero_unless(mask[i] != 0, __builtin_bit_cast(int32_t, values[i]));
  }
}

void clip_inside_row(const float* __restrict values, const uint8_t* __restrict mask, int count,
                     float* __restrict out) {
  for (int i = 0; i < count; ++i) out[i] = zero_unless(mask[i] != 0, clipped_bits(values[i]));
}

RF_INLINE Floats sigmoid(Floats x) {
  const Floats odds = exp_of_negative(larger(-x, x));
  return (x < 0 ? odds : Floats{} + 1) / (1 + odds);
}

// The one loop here whose last bit depends on whether the target fuses its sums.
void sigmoid_row(int count, float* values) {
  int i = 0;
  for (; i + kFloats <= count; i += kFloats) store(values + i, sigmoid(load<Floats>(values + i)));
  for (; i < count; ++i) values[i] = sigmoid(Floats{} + values[i])[0];
}

void above_row(const float* __restrict values, float threshold, int count,
               uint8_t* __restrict out) {
  for (int i = 0; i < count; ++i) out[i] = values[i] > threshold;
}

void subtract_response_row(const uint8_t* __restrict grey, const uint8_t* __restrict mask,
                           int count, float* __restrict response) {
  for (int i = 0; i < count; ++i) {
    response[i] = zero_unless(mask[i] != 0, clipped_bits(grey[i] * (1.0f / 255) - response[i]));
  }
}

}  // namespace
}  // namespace rf::simd
