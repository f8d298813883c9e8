#include "filters/log_contrast.hpp"

#include <array>
#include <cmath>

#include "base/parallel.hpp"
#include "masks/runs.hpp"
#include "pixels/resample.hpp"
#include "pixels/smooth.hpp"

namespace rf {
namespace {

constexpr int kCell = 16;            // pixels; with two smoothings, the background's sigma
constexpr double kDarkShare = 0.05;  // of the brightest colour's mean: damps noise in the dark
constexpr double kMinSpread = 0.005;

using Logarithms = std::array<float, 4096>;  // of each 12-bit level

template <int kChannels>
Logarithms logarithms_for(View<const std::uint16_t> levels, const Runs& runs) {
  std::int64_t sums[kChannels] = {};
  for (const Run& run : runs) {
    for (int x = run.begin; x < run.end; ++x) {
      for (int channel = 0; channel < kChannels; ++channel)
        sums[channel] += levels(run.y, kChannels * x + channel) >> 4;
    }
  }
  const double offset = 1 + kDarkShare * std::ranges::max(sums) / area(runs);
  Logarithms table;
  for (int level = 0; level < 4096; ++level) table[level] = std::log(level + offset);
  return table;
}

// `value(y, x)`'s mean near each pixel, over the pixels of the runs.
template <class Value>
Plane<float> local_mean(const Runs& runs, int height, int width, Value value) {
  const int rows = divide_up(height, kCell), columns = divide_up(width, kCell);
  Plane<float> sums(rows, columns), counts(rows, columns);
  for (const Run& run : runs) {
    for (int x = run.begin; x < run.end;) {
      const int cell = x / kCell, end = std::min(run.end, (cell + 1) * kCell);
      counts(run.y / kCell, cell) += end - x;
      float sum = 0;
      for (; x < end; ++x) sum += value(run.y, x);
      sums(run.y / kCell, cell) += sum;
    }
  }
  // Two passes reach every cell that the cubic reads for a pixel of the runs.
  for (int pass = 0; pass < 2; ++pass) {
    smooth(sums);
    smooth(counts);
  }
  for (std::size_t i = 0; i < sums.size(); ++i) sums.data[i] /= std::max(counts.data[i], 1e-9f);
  Plane<float> mean(rows * kCell, columns * kCell);
  resample(sums, {0, 0, rows, columns}, 1, mean, {0, 0, mean.height, mean.width});
  return mean;
}

template <int kChannels>
void contrast_of_each(View<const std::uint16_t> levels, Mask mask, int threads, View<float> out) {
  const Runs runs = runs_of(mask);
  std::fill_n(out.data, out.size(), 0);
  if (runs.empty()) return;
  const Logarithms logarithms = logarithms_for<kChannels>(levels, runs);
  parallel_for(kChannels, threads, [&](int channel, int) {
    const View<float> plane{out.row(channel * mask.height), mask.height, mask.width};
    const auto background = local_mean(runs, mask.height, mask.width, [&](int y, int x) {
      return plane(y, x) = logarithms[levels(y, kChannels * x + channel) >> 4];
    });
    std::vector<float> column_sums(mask.width);
    for (const Run& run : runs) {
      float* row = plane.row(run.y);
      const float* mean = background.row(run.y);
      for (int x = run.begin; x < run.end; ++x) column_sums[x] += std::abs(row[x] -= mean[x]);
    }
    double total = 0;
    for (const float sum : column_sums) total += sum;
    const float gain = 0.5 / (kMinSpread + total / area(runs));
    for (std::size_t i = 0; i < plane.size(); ++i) plane.data[i] *= gain;
  });
}

}  // namespace

void log_contrast(View<const std::uint16_t> rgb, Mask mask, int threads, View<float> out) {
  contrast_of_each<3>(rgb, mask, threads, out);
}

void grey_log_contrast(View<const std::uint16_t> rgb, std::array<float, 3> weights, Mask mask,
                       View<float> out) {
  Plane<std::uint16_t> grey(mask.height, mask.width);
  for (std::size_t i = 0; i < grey.size(); ++i) {
    const std::uint16_t* pixel = rgb.data + 3 * i;
    const float level = weights[0] * pixel[0] + weights[1] * pixel[1] + weights[2] * pixel[2];
    grey.data[i] = std::clamp(int(level + 0.5f), 0, 65535);
  }
  contrast_of_each<1>(grey, mask, 1, out);
}

}  // namespace rf
