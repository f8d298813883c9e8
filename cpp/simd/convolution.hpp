// 8-bit convolutions, for x86 with AVX2 or more. A lane holds four channels of one pixel.
#pragma once

#include "simd/vector.hpp"

#ifdef __AVX2__
#include <immintrin.h>
#endif

namespace rf::simd {
namespace {

void quantise_row(const float* __restrict values, float gain, float zero, int shift, int count,
                  uint32_t* __restrict out) {
  for (int i = 0; i < count; ++i) {
    const int32_t kept = clipped_bits(values[i] * gain + (zero + 0.5f), 255);
    out[i] |= uint32_t(int32_t(__builtin_bit_cast(float, kept))) << shift;
  }
}

#if defined(__AVX2__)

#if RF_VECTOR_BYTES == 64
#define RF_INTRINSIC(name) _mm512_##name
using Register = __m512i;
// GCC 12 gives a false warning for the form without a mask.
RF_INLINE Register round_to_ints(Floats values) { return _mm512_maskz_cvtps_epi32(0xffff, values); }
#else
#define RF_INTRINSIC(name) _mm256_##name
using Register = __m256i;
RF_INLINE Register round_to_ints(Floats values) { return _mm256_cvtps_epi32(values); }
#endif

// Adds to each lane the four products of its unsigned pixels and its signed weights.
template <bool kHasVnni>
RF_INLINE void add_products(Ints& sums, Ints pixels, Ints weights) {
  if constexpr (kHasVnni) {
    // As assembly, so that the rest of this target runs on CPUs without VNNI.
    asm("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(pixels), "v"(weights));
  } else {
    // Weights have 7 bits, so a pair of products cannot saturate.
    const Register pairs = RF_INTRINSIC(maddubs_epi16)(Register(pixels), Register(weights));
    sums += Ints(RF_INTRINSIC(madd_epi16)(pairs, RF_INTRINSIC(set1_epi16)(1)));
    asm("" : "+v"(sums));  // or GCC reorders the sums, and runs out of registers
  }
}

template <Step kStep>
RF_INLINE Ints load_pixels(const uint32_t* row, int x) {
  if constexpr (kStep == Step::kSame) {
    return load<Ints>(row + x);
  } else if constexpr (kStep == Step::kHalving) {
#define RF_EVEN(i) (2 * i)
    return __builtin_shufflevector(load<Ints>(row + 2 * x), load<Ints>(row + 2 * x + kFloats),
                                   RF_EACH_LANE(RF_EVEN));
#undef RF_EVEN
  } else {
#define RF_TWICE(i) (i / 2)
    const Ints pixels = load<Ints>(row + x / 2);
    return __builtin_shufflevector(pixels, pixels, RF_EACH_LANE(RF_TWICE));
#undef RF_TWICE
  }
}

// Transposes the 4 x 4 bytes of each 16.
RF_INLINE Register transpose_bytes(Register bytes) {
#define RF_COLUMN(i) 0x0c080400 + 0x01010101 * (i % 4)
  return RF_INTRINSIC(shuffle_epi8)(bytes, Register(Ints{RF_EACH_LANE(RF_COLUMN)}));
#undef RF_COLUMN
}

RF_INLINE Floats multiply_add(Floats first, float second, Floats third) {
  return RF_INTRINSIC(fmadd_ps)(first, RF_INTRINSIC(set1_ps)(second), third);
}

RF_INLINE void finish_group(const ConvolutionRow& row, int group, int x, const Ints* sums) {
  const ptrdiff_t at = group * row.pitch + x;
  const int first = group * kGroupChannels;
  Floats values[kGroupChannels];
  RF_UNROLL
  for (int i = 0; i < kGroupChannels; ++i) {
    values[i] = multiply_add(to_floats(sums[i]), row.scale[first + i],
                             RF_INTRINSIC(set1_ps)(row.offset[first + i]));
  }
  if (row.residual) {
    const Longs earlier = load<Longs>(row.residual + at);
    RF_UNROLL
    for (int i = 0; i < kGroupChannels; ++i) {
      const Floats level = to_floats(Ints(earlier >> 8 * i & 255));
      values[i] = multiply_add(level, row.residual_scale[first + i], values[i]);
    }
  }
  if (!row.out) {
    RF_UNROLL
    for (int i = 0; i < kGroupChannels; ++i)
      store(row.logits + (first + i) * row.pitch + x, values[i]);
    return;
  }
  const auto rounded = [&](int i) { return round_to_ints(values[i]); };
  // Packing saturates, which is also the ReLU.
  const Register low = RF_INTRINSIC(packs_epi32)(rounded(0), rounded(1));
  const Register high = RF_INTRINSIC(packs_epi32)(rounded(2), rounded(3));
  store(row.out + at, transpose_bytes(RF_INTRINSIC(packus_epi16)(low, high)));
}

// Without this copy after the loop, GCC moves every sum twice in each turn of it.
RF_INLINE Ints copy_of(Ints sums) {
  Ints copy;
  asm("vmovaps %1, %0" : "=v"(copy) : "v"(sums));
  return copy;
}

// The sums of kGroups groups over kVectors vectors of pixels stay in registers.
template <bool kHasVnni, Step kStep, int kGroups, int kVectors>
RF_INLINE void convolve_tile(const ConvolutionRow& row, int first_group, int x) {
  Ints sums[kGroups][kVectors][kGroupChannels] = {};
  const int group_weights = row.tap_count * kGroupChannels;
  const int32_t* weights = row.weights + ptrdiff_t{first_group} * group_weights;
  int tap = 0;
  do {
    Ints pixels[kVectors];
    RF_UNROLL
    for (int vector = 0; vector < kVectors; ++vector) {
      pixels[vector] = load_pixels<kStep>(row.source + row.taps[tap], x + vector * kFloats);
    }
    RF_UNROLL
    for (int channel = 0; channel < kGroups * kGroupChannels; ++channel) {
      const int group = channel / kGroupChannels;
      const int within = channel % kGroupChannels;
      const Ints weight = Ints{} + weights[group * group_weights + within];
      RF_UNROLL
      for (int vector = 0; vector < kVectors; ++vector) {
        add_products<kHasVnni>(sums[group][vector][within], pixels[vector], weight);
      }
    }
    weights += kGroupChannels;
  } while (++tap < row.tap_count);
  RF_UNROLL
  for (int index = 0; index < kGroups * kVectors; ++index) {
    const int group = index / kVectors;
    const int vector = index % kVectors;
    Ints finished[kGroupChannels];
    RF_UNROLL
    for (int i = 0; i < kGroupChannels; ++i) finished[i] = copy_of(sums[group][vector][i]);
    finish_group(row, first_group + group, x + vector * kFloats, finished);
  }
}

template <bool kHasVnni, Step kStep, int kVectors>
RF_INLINE void convolve_groups(const ConvolutionRow& row, int x) {
  constexpr int kGroups = kBytes == 64 ? 2 : 1;  // AVX-512 has twice the registers
  int group = 0;
  for (; group + kGroups <= row.groups; group += kGroups) {
    convolve_tile<kHasVnni, kStep, kGroups, kVectors>(row, group, x);
  }
  if constexpr (kGroups > 1) {
    if (group < row.groups) convolve_tile<kHasVnni, kStep, 1, kVectors>(row, group, x);
  }
}

template <bool kHasVnni, Step kStep>
void convolve_span(const ConvolutionRow& given) {
  const ConvolutionRow row = given;  // a copy, which no store can change
  int x = row.begin;
  for (; x + 2 * kFloats <= row.end; x += 2 * kFloats) convolve_groups<kHasVnni, kStep, 2>(row, x);
  if constexpr (kFloats == kBlockPixels) {
    if (x < row.end) convolve_groups<kHasVnni, kStep, 1>(row, x);
  }
}

template <bool kHasVnni>
void convolve_row(const ConvolutionRow& row) {
  switch (row.step) {
    case Step::kSame:
      return convolve_span<kHasVnni, Step::kSame>(row);
    case Step::kHalving:
      return convolve_span<kHasVnni, Step::kHalving>(row);
    case Step::kDoubling:
      return convolve_span<kHasVnni, Step::kDoubling>(row);
  }
}

#undef RF_INTRINSIC

constexpr auto kConvolveRow = convolve_row<false>;
#else
constexpr auto kConvolveRow = nullptr;
#endif

#if defined(__AVX512F__)
constexpr auto kConvolveRowVnni = convolve_row<true>;
#else
constexpr auto kConvolveRowVnni = nullptr;
#endif

}  // namespace
}  // namespace rf::simd
