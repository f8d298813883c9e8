// The general path's tile size and kernel spectra.
#pragma once

#include <vector>

#include "bank/kernels.hpp"
#include "base/aligned.hpp"
#include "simd/table.hpp"

namespace rf {

// The cheapest transform size for an image. It never depends on the number of threads, since
// rounding depends on it.
int fourier_size(const Kernels& kernels, int height, int width);

Aligned<float> fourier_scratch(int size);

struct FourierSpectra {
  FourierSpectra(const Kernels& kernels, int size, const simd::Table& target, int threads);

  const simd::Table* made_for;  // the layout follows the vector width
  std::vector<float> twiddles;
  std::vector<std::int32_t> reversed;
  Aligned<float> spectra;
  simd::FourierPlan plan;  // points into this
};

}  // namespace rf
