#pragma once

#include "simd/vector.hpp"

namespace rf::simd {
namespace {

template <class T>
void extreme_of_three_as(bool largest, const void* const* rows, int count, void* to) {
  const T* __restrict a = static_cast<const T*>(rows[0]), * __restrict b = static_cast<const T*>(rows[1]), * __restrict c = static_cast<const T*>(rows[2]);
  T* __restrict out = static_cast<T*>(to);
  if (largest) {
    for (int x = 0; x < count; ++x) out[x] = larger(a[x], larger(b[x], c[x]));
  } else {
    for (int x = 0; x < count; ++x) out[x] = smaller(a[x], smaller(b[x], c[x]));
  }
}

void extreme_of_three(Sample sample, bool largest, const void* const* rows, int count, void* out) {
  switch (sample) {
    case Sample::kUint8:
      return extreme_of_three_as<uint8_t>(largest, rows, count, out);
    case Sample::kUint16:
      return extreme_of_three_as<uint16_t>(largest, rows, count, out);
    case Sample::kFloat32:
      return extreme_of_three_as<float>(largest, rows, count, out);
  }
}

}  // namespace
}  // namespace rf::simd
