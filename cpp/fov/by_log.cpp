#include <cmath>
#include <numeric>

#include "bank/bank.hpp"
#include "fov/fov.hpp"
#include "masks/components.hpp"
#include "masks/morphology.hpp"
#include "pixels/grey.hpp"
#include "pixels/otsu.hpp"

namespace rf {
namespace {

Kernels laplacian_of_gaussian() {
  constexpr int kRadius = 6;
  constexpr double kVariance = 2 * 2;
  Kernels log{1, 1, 2 * kRadius + 1, {}};
  for (int y = -kRadius; y <= kRadius; ++y) {
    for (int x = -kRadius; x <= kRadius; ++x) {
      const double spread = (x * x + y * y) / (2 * kVariance);
      log.weights.push_back((spread - 1) * std::exp(-spread));
    }
  }
  const double mean = std::reduce(log.weights.begin(), log.weights.end()) / log.weights.size();
  for (double& weight : log.weights) weight -= mean;
  return log;
}

// The positive lobe, which lies on the dark side of an edge, stretched to 8 bits and cut by Otsu.
Runs border_of(const Photograph& photo, int threads) {
  Plane<std::uint8_t> levels(photo.height, photo.width);
  to_grey(photo, {0.299, 0.587, 0.114}, threads, levels);
  Plane<float> response(photo.height, photo.width);
  Bank(laplacian_of_gaussian()).respond({levels.data, simd::Sample::kUint8}, {}, threads, response);

  const float peak = *std::max_element(response.data, response.data + response.size());
  if (peak < 1e-3f) return {};  // rounding noise on a flat picture
  std::array<std::int64_t, 256> histogram{};
  for (std::size_t i = 0; i < levels.size(); ++i) {
    ++histogram[levels.data[i] = int(std::max(0.0f, response.data[i]) * (255 / peak) + 0.5f)];
  }
  const int threshold = otsu(histogram);
  for (std::size_t i = 0; i < levels.size(); ++i) levels.data[i] = levels.data[i] > threshold;
  return runs_of(levels);
}

}  // namespace

Fov detect_fov_by_log(const Photograph& photo, int threads) {
  const int height = photo.height, width = photo.width;
  const Runs open = complement(border_of(photo, threads), height, width);
  // Filling from the corners alone lets the frame close a border that it cuts.
  const Labels labels = label(open, Connectivity::kFour);
  std::vector<bool> reaches_corner(labels.count);
  for (std::size_t i = 0; i < open.size(); ++i) {
    const Run& run = open[i];
    if ((run.y == 0 || run.y == height - 1) && (run.begin == 0 || run.end == width)) {
      reaches_corner[labels.of_run[i]] = true;
    }
  }
  Runs enclosed;
  for (std::size_t i = 0; i < open.size(); ++i) {
    if (!reaches_corner[labels.of_run[i]]) enclosed.push_back(open[i]);
  }
  Runs inside = largest_solid(enclosed, height, width);
  const bool leaked = area(inside) < 0.2 * height * width;
  return fov_from_runs(std::move(inside), leaked ? FovStatus::kDoubtful : FovStatus::kOk);
}

}  // namespace rf
