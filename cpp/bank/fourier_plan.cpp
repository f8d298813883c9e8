#include "bank/fourier_plan.hpp"

#include <cmath>
#include <numbers>

#include "base/parallel.hpp"

namespace rf {

int fourier_size(const Kernels& kernels, int height, int width) {
  // Relative time for each transformed point; it grows as the planes outgrow the caches.
  constexpr std::pair<int, double> kCosts[] = {
      {32, 1.0}, {64, 1.3}, {128, 1.35}, {256, 1.75}, {512, 2.3}};
  int best = 0;
  double min_cost = INFINITY;
  for (const auto& [size, cost_per_point] : kCosts) {
    const int valid = size - kernels.size + 1;
    if (valid < 1) continue;
    const double cost =
        cost_per_point * size * size * divide_up(height, valid) * divide_up(width, valid);
    if (cost < min_cost) {
      min_cost = cost;
      best = size;
    }
  }
  return best;
}

Aligned<float> fourier_scratch(int size) {
  return allocate_aligned<float>(simd::kFourierScratchPlanes * size * size);
}

FourierSpectra::FourierSpectra(const Kernels& kernels, int size, const simd::Table& target,
                               int threads)
    : made_for(&target), reversed(size) {
  for (int i = 0; i < size; ++i) {
    twiddles.push_back(std::cos(2 * std::numbers::pi * i / size));
    twiddles.push_back(std::sin(2 * std::numbers::pi * i / size));
    reversed[i] = reversed[i / 2] / 2 + i % 2 * size / 2;
  }
  const int pairs = divide_up(kernels.angles, 2);
  const std::size_t area = size * size;
  spectra = allocate_aligned<float>(2 * area * kernels.scales * pairs);
  plan = {size, twiddles.data(), reversed.data(), kernels.scales, pairs, spectra.get()};

  parallel_for(kernels.scales * pairs, threads, [&](int index, int) {
    const auto padded = [&](int angle) {
      // With an odd number of angles the last stands twice, which leaves the maximum as it is.
      const auto kernel = kernels.at(index / pairs, std::min(angle, kernels.angles - 1));
      Plane<float> plane(size, size);
      for (int y = 0; y < kernel.height; ++y)
        std::copy_n(kernel.row(y), kernel.width, plane.row(y));
      return plane;
    };
    const int angle = index % pairs * 2;
    target.fourier_spectrum(plan, padded(angle).data, padded(angle + 1).data,
                            &spectra[2 * area * index], fourier_scratch(size).get());
  });
}

}  // namespace rf
