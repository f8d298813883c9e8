// SciPy's "mirror" border: c b | a b c d | c b.
#pragma once

#include "base/image.hpp"
#include "simd/table.hpp"

namespace rf {

template <class T>
constexpr simd::Sample kSampleOf = sizeof(T) == 1   ? simd::Sample::kUint8
                                   : sizeof(T) == 2 ? simd::Sample::kUint16
                                                    : simd::Sample::kFloat32;

struct GreyImage {
  const void* pixels;  // contiguous
  simd::Sample sample;
};

// An image that can be read from `radius` before its start to `radius + overrun` past its end.
struct MirroredImage {
  MirroredImage(GreyImage image, int height, int width, int radius, int overrun);
  MirroredImage(const MirroredImage&) = delete;

  std::vector<int> rows, columns;
  simd::Source source;  // points into this
};

}  // namespace rf
