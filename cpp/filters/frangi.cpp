#include "filters/frangi.hpp"

#include <cmath>

#include "base/aligned.hpp"
#include "base/parallel.hpp"
#include "simd/dispatch.hpp"

namespace rf {
namespace {

constexpr int kTileWidth = 256, kTileHeight = 128;

// For each distance from 0: the Gaussian, sigma times its slope and sigma^2 times its curvature.
// The sampled moments stand in for the true ones, so a parabola's derivatives are exact.
std::vector<float> derivative_taps(double sigma) {
  const int radius = std::ceil(4 * sigma);
  const auto gaussian = [&](double k) { return std::exp(-k * k / (2 * sigma * sigma)); };
  double mass = 0, second = 0, fourth = 0;
  for (double k = -radius; k <= radius; ++k) {
    mass += gaussian(k);
    second += gaussian(k) * k * k;
    fourth += gaussian(k) * k * k * k * k;
  }
  std::vector<float> taps;
  for (double k = 0; k <= radius; ++k) {
    const double weight = gaussian(k) * (k == 0 ? 0.5 : 1);  // the centre is read from both sides
    taps.push_back(weight / mass);
    taps.push_back(weight * k * sigma / second);
    taps.push_back(weight * (k * k - second / mass) * 2 * sigma * sigma /
                   (fourth - second * second / mass));
  }
  return taps;
}

}  // namespace

void frangi(GreyImage image, std::span<const double> sigmas, FrangiOptions options, int threads,
            View<float> out) {
  std::vector<std::vector<float>> taps;
  std::vector<simd::FrangiScale> scales;
  int radius = 0;
  for (const double sigma : sigmas) {
    taps.push_back(derivative_taps(sigma));
    scales.push_back({int(taps.back().size()) / 3 - 1, taps.back().data(),
                      float(0.5 / (options.beta * options.beta)),
                      float(0.5 / (options.gamma * options.gamma))});
    radius = std::max(radius, scales.back().radius);
  }
  const simd::Table& target = simd_target();
  const int slack = simd::kFrangiSlack, across = divide_up(out.width, kTileWidth);
  const MirroredImage mirrored(image, out.height, out.width, radius, 2 * slack);
  parallel_for(across * divide_up(out.height, kTileHeight), threads, [&](int tile, int) {
    const int top = tile / across * kTileHeight, left = tile % across * kTileWidth;
    const int height = std::min(kTileHeight, out.height - top),
              width = std::min(kTileWidth, out.width - left);
    const int stride = round_up(width + 2 * radius + slack, 16);
    const auto pixels = allocate_aligned<float>(std::size_t(stride) * (height + 2 * radius));
    for (int y = 0; y < height + 2 * radius; ++y) {
      target.read_units(mirrored.source, top + y, left, stride, options.bright_vessels ? -1 : 1,
                        &pixels[y * stride]);
    }
    std::vector<float> scratch(3 * stride), best(width + slack);
    for (int y = 0; y < height; ++y) {
      std::ranges::fill(best, 0);
      for (const simd::FrangiScale& scale : scales) {
        target.frangi_row(scale, &pixels[(y + radius) * stride + radius], stride, width,
                          scratch.data(), best.data());
      }
      std::copy_n(best.begin(), width, &out(top + y, left));
    }
  });
}

}  // namespace rf
