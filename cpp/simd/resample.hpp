// The two passes of resampling: down the columns, and then along the rows.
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
RF_INLINE Floats values_at(const T* from, const RowBlend& blend) {
  if constexpr (sizeof(T) == sizeof(float)) {
    return load<Floats>(from);
  } else {
    return to_floats(smaller(load_widened(from), Ints{} + blend.top)) * blend.unit;
  }
}

template <class T, int kVectors>
RF_INLINE void blend_vectors(const RowBlend& blend, const char* row, float* out) {
  Floats sums[kVectors] = {};
  for (int k = 0; k < blend.count; ++k, row += blend.stride) {
    // Several rows at once defeat the hardware's prefetcher.
    if constexpr (sizeof(T) == 1) __builtin_prefetch(row + blend.count * blend.stride, 0, 2);
    RF_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      const Floats values = values_at(reinterpret_cast<const T*>(row) + v * kFloats, blend);
      sums[v] += unfused(blend.weights[k] * values);
    }
  }
  RF_UNROLL
  for (int v = 0; v < kVectors; ++v) store(out + v * kFloats, sums[v]);
}

template <class T>
RF_INLINE void blend_rows_of(const RowBlend blend, int length, float* out) {
  constexpr int kWide = 4;
  const char* first = static_cast<const char*>(blend.first);
  int x = 0;
  for (; x + kWide * kFloats <= length; x += kWide * kFloats) {
    blend_vectors<T, kWide>(blend, first + x * sizeof(T), out + x);
  }
  for (; x < length && length >= kFloats; x += kFloats) {
    const int from = smaller(x, length - kFloats);  // the last vector overlaps the one before
    blend_vectors<T, 1>(blend, first + from * sizeof(T), out + from);
  }
  for (; x < length; ++x) {
    out[x] = 0;
    for (int k = 0; k < blend.count; ++k) {
      const T sample[kFloats] = {reinterpret_cast<const T*>(first + k * blend.stride)[x]};
      out[x] += unfused(blend.weights[k] * values_at(sample, blend))[0];
    }
  }
}

void blend_rows(const RowBlend& blend, int length, float* out) {
  switch (blend.sample) {
    case Sample::kUint8:
      return blend_rows_of<uint8_t>(blend, length, out);
    case Sample::kUint16:
      return blend_rows_of<uint16_t>(blend, length, out);
    case Sample::kFloat32:
      return blend_rows_of<float>(blend, length, out);
  }
}

RF_INLINE void store_transposed(Floats* block, float* to, ptrdiff_t pitch) {
  transpose(block);
  RF_UNROLL
  for (int i = 0; i < kFloats; ++i) store(to + i * pitch, block[i]);
}

void resample_columns(const RowGroup& given) {
  const RowGroup group = given;  // a copy, which no store can change
  const int32_t* offset = group.offsets;
  const float* weight = group.weights;
  for (int block = 0, transposed = 0; block < group.new_blocks; ++block) {
    for (; transposed < group.blocks_read[block]; ++transposed) {
      float* corner = group.rows + transposed * kFloats;
      Floats old[kFloats];
      RF_UNROLL
      for (int i = 0; i < kFloats; ++i) old[i] = load<Floats>(corner + i * group.pitch);
      store_transposed(old, corner, group.pitch);
    }
    Floats sums[kFloats] = {};
    for (int k = 0; k < group.tap_count; ++k) {
      RF_UNROLL
      for (int i = 0; i < kFloats; ++i) {
        sums[i] += unfused(*weight++ * load<Floats>(group.rows + *offset++));
      }
    }
    store_transposed(sums, group.out + block * kFloats, group.out_pitch);
  }
}

template <int kChannel>
RF_INLINE Floats load_channel(const float* rgb) {
#define RF_EARLY(i) ((3 * i + kChannel) % (2 * kFloats))
#define RF_LATE(i) (3 * i + kChannel < 2 * kFloats ? i : 3 * i + kChannel - kFloats)
  const Floats early = __builtin_shufflevector(load<Floats>(rgb), load<Floats>(rgb + kFloats),
                                               RF_EACH_LANE(RF_EARLY));
  return __builtin_shufflevector(early, load<Floats>(rgb + 2 * kFloats), RF_EACH_LANE(RF_LATE));
#undef RF_EARLY
#undef RF_LATE
}

// Reads and writes whole vectors.
void mix_colours_row(const float* rgb, const float* weights, int count, float* out) {
  const float red = weights[0], green = weights[1], blue = weights[2];
  for (int x = 0; x < count; x += kFloats) {
    const float* from = rgb + 3 * x;
    store(out + x, unfused(red * load_channel<0>(from)) + unfused(green * load_channel<1>(from)) +
                       unfused(blue * load_channel<2>(from)));
  }
}

void round_to_levels(const float* __restrict values, int count, uint16_t* __restrict out) {
  for (int i = 0; i < count; ++i) out[i] = smaller(larger(int(values[i] + 0.5f), 0), 65535);
}

}  // namespace
}  // namespace rf::simd
