// The passes of resampling that touch every old pixel.
#pragma once

#include "simd/vector.hpp"

#ifdef __AVX2__
#include <immintrin.h>
#endif

namespace rf::simd {
namespace {

// Every target must round the product, so that all give the same levels.
template <class Value>
RF_INLINE Value unfused(Value product) {
#ifdef __AVX2__
  asm("" : "+v"(product));
#endif
  return product;
}

// GCC widens its own vectors in halves, at several times the cost.
template <class T>
RF_INLINE Ints load_widened(const T* from) {
#if defined(__AVX512F__)
  if constexpr (sizeof(T) == 1)
    return Ints(_mm512_maskz_cvtepu8_epi32(0xffff, load<__m128i>(from)));
  if constexpr (sizeof(T) == 2)
    return Ints(_mm512_maskz_cvtepu16_epi32(0xffff, load<__m256i>(from)));
#elif defined(__AVX2__)
  if constexpr (sizeof(T) == 1)
    return Ints(_mm256_cvtepu8_epi32(_mm_cvtsi64_si128(load<int64_t>(from))));
  if constexpr (sizeof(T) == 2) return Ints(_mm256_cvtepu16_epi32(load<__m128i>(from)));
#else
#define RF_LANE(i) from[i]
  return Ints{RF_EACH_LANE(RF_LANE)};
#undef RF_LANE
#endif
}

template <class T>
RF_INLINE void add_scaled(const T* row, int count, int top, float unit, float weight, float* sums) {
  int x = 0;
  for (; x + kFloats <= count; x += kFloats) {
    const Floats values = to_floats(smaller(load_widened(row + x), Ints{} + top)) * unit;
    store(sums + x, load<Floats>(sums + x) + unfused(weight * values));
  }
  for (; x < count; ++x) sums[x] += unfused(weight * (smaller<int>(row[x], top) * unit));
}

void add_scaled_bytes(const uint8_t* row, int count, uint8_t top, float unit, float weight,
                      float* sums) {
  add_scaled(row, count, top, unit, weight, sums);
}

void add_scaled_levels(const uint16_t* row, int count, float weight, float* sums) {
  add_scaled(row, count, 65535, 1, weight, sums);
}

void round_to_levels(const float* __restrict values, int count, uint16_t* __restrict out) {
  for (int i = 0; i < count; ++i) out[i] = smaller(larger(int(values[i] + 0.5f), 0), 65535);
}

}  // namespace
}  // namespace rf::simd
