// The target's native vectors. Everything is private to the one file that includes this.
#pragma once

#include "simd/table.hpp"

#define RF_INLINE inline __attribute__((always_inline))
#define RF_UNROLL _Pragma("GCC unroll 16")

namespace rf::simd {
namespace {

constexpr int kBytes = RF_VECTOR_BYTES;
constexpr int kFloats = kBytes / 4;

typedef float Floats __attribute__((vector_size(kBytes)));
typedef int32_t Ints __attribute__((vector_size(kBytes)));
typedef uint32_t Longs __attribute__((vector_size(kBytes)));
typedef uint16_t Shorts __attribute__((vector_size(kBytes)));

#if RF_VECTOR_BYTES == 16
#define RF_EACH_LANE(f) f(0), f(1), f(2), f(3)
#elif RF_VECTOR_BYTES == 32
#define RF_EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#else
#define RF_EACH_LANE(f)                                                                          \
  f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), f(14), \
      f(15)
#endif

template <class Vector>
RF_INLINE Vector load(const void* from) {
  Vector value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
}

template <class Vector>
RF_INLINE void store(void* to, Vector value) {
  __builtin_memcpy(to, &value, sizeof value);
}

template <class T>
RF_INLINE T larger(T a, T b) {
  return a > b ? a : b;
}

template <class T>
RF_INLINE T smaller(T a, T b) {
  return a < b ? a : b;
}

// As integers, floats from 0 up keep their order, and no comparison can trap: this vectorises.
RF_INLINE int32_t clipped_bits(float value, float top = 1) {
  return smaller(larger(__builtin_bit_cast(int32_t, value), 0), __builtin_bit_cast(int32_t, top));
}

RF_INLINE Floats to_floats(Ints value) { return __builtin_convertvector(value, Floats); }

// exp(-x) for x >= 0, to 2e-7.
RF_INLINE Floats exp_of_negative(Floats x) {
  const Floats halvings = smaller(Floats{} + 80.0f, x) * 1.44269504f;
  const Ints whole = __builtin_convertvector(halvings + 0.5f, Ints);
  const Floats rest = (to_floats(whole) - halvings) * 0.69314718f;
  Floats series = Floats{} + 1;
  RF_UNROLL
  for (int order = 6; order > 0; --order) series = 1 + series * rest * (1.0f / order);
  return series * (Floats)((127 - (Longs)whole) << 23);
}

// Half `kHalf` of a0 b0 a1 b1 ...
template <int kHalf>
RF_INLINE Floats zip(Floats a, Floats b) {
#define RF_INDEX(i) (i / 2 + kHalf * kFloats / 2 + i % 2 * kFloats)
  return __builtin_shufflevector(a, b, RF_EACH_LANE(RF_INDEX));
#undef RF_INDEX
}

// Transposes kFloats vectors by swapping ever smaller off-diagonal blocks.
template <int kBlock = kFloats / 2>
RF_INLINE void transpose(Floats* rows) {
#define RF_UPPER(i) (i & kBlock ? kFloats + i - kBlock : i)
#define RF_LOWER(i) (i & kBlock ? kFloats + i : i + kBlock)
  RF_UNROLL
  for (int i = 0; i < kFloats; ++i) {
    if (i & kBlock) continue;
    const Floats a = rows[i], b = rows[i | kBlock];
    rows[i] = __builtin_shufflevector(a, b, RF_EACH_LANE(RF_UPPER));
    rows[i | kBlock] = __builtin_shufflevector(a, b, RF_EACH_LANE(RF_LOWER));
  }
#undef RF_UPPER
#undef RF_LOWER
  if constexpr (kBlock > 1) transpose<kBlock / 2>(rows);
}

template <class Pixel, class Out>
RF_INLINE void read_row_as(const Source& source, int row, int first, int count,
                           Out* __restrict out) {
  const Pixel* pixels = static_cast<const Pixel*>(source.pixels);
  const Pixel* __restrict line = pixels + ptrdiff_t{source.rows[row]} * source.width;
  const int begin = smaller(count, larger(0, source.radius - first));
  const int end = larger(begin, smaller(count, source.width + source.radius - first));
  const int shift = first - source.radius;
  const auto convert = [one = source.fixed_one](Pixel pixel) {
    constexpr bool kToFixedPoint = Pixel(0.5) != 0 && Out(0.5) == 0;
    return kToFixedPoint ? Out(int32_t(pixel * one + 0.5f)) : Out(pixel);
  };
  for (int i = 0; i < begin; ++i) out[i] = convert(line[source.columns[first + i]]);
  for (int i = begin; i < end; ++i) out[i] = convert(line[shift + i]);
  for (int i = end; i < count; ++i) out[i] = convert(line[source.columns[first + i]]);
  // Tiles are read downwards, a stride that hardware prefetchers lose at page boundaries.
  const Pixel* ahead = pixels + ptrdiff_t{source.rows[row + 2]} * source.width;
  for (int i = begin; i < end; i += 64 / sizeof(Pixel)) __builtin_prefetch(ahead + shift + i);
}

// Reads `count` pixels from padded column `first` of padded row `row`, in the source's own units.
template <class Out>
RF_INLINE void read_row(const Source& source, int row, int first, int count, Out* out) {
  switch (source.sample) {
    case Sample::kUint8:
      return read_row_as<uint8_t>(source, row, first, count, out);
    case Sample::kUint16:
      return read_row_as<uint16_t>(source, row, first, count, out);
    case Sample::kFloat32:
      return read_row_as<float>(source, row, first, count, out);
  }
}

RF_INLINE float unit_of(Sample sample) {
  return sample == Sample::kUint8 ? 1.0f / 255 : sample == Sample::kUint16 ? 1.0f / 65535 : 1.0f;
}

}  // namespace
}  // namespace rf::simd
