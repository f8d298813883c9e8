#include "filters/log_contrast.hpp"

#include <array>
#include <cmath>
#include <numeric>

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

// Calls visit(band, run) for every run. A band is a row of cells, and one thread has all of it.
template <class Visit>
void in_bands(const Runs& runs, int height, int threads, Visit visit) {
  parallel_stretches(divide_up(height, kCell), threads, [&](int band, int) {
    for (const Run& run : rows_between(runs, band * kCell, (band + 1) * kCell)) visit(band, run);
  });
}

template <int kChannels>
Logarithms logarithms_for(View<const std::uint16_t> levels, const Runs& runs, int threads) {
  Plane<std::int64_t> sums(kChannels, divide_up(levels.height, kCell));
  in_bands(runs, levels.height, threads, [&](int band, Run run) {
    const std::uint16_t* row = levels.row(run.y);
    int of_run[kChannels] = {};
    for (int x = run.begin; x < run.end; ++x) {
      for (int channel = 0; channel < kChannels; ++channel)
        of_run[channel] += row[kChannels * x + channel] >> 4;
    }
    for (int channel = 0; channel < kChannels; ++channel) sums(channel, band) += of_run[channel];
  });
  std::int64_t brightest = 0;
  for (int channel = 0; channel < kChannels; ++channel) {
    brightest = std::max(brightest, std::reduce(sums.row(channel), sums.row(channel + 1)));
  }
  const double offset = 1 + kDarkShare * brightest / area(runs);
  Logarithms table;
  for (int level = 0; level < 4096; ++level) table[level] = std::log(level + offset);
  return table;
}

// `value(y, x)`'s mean near each cell, over the pixels of the runs.
template <class Value>
Plane<float> local_mean(const Runs& runs, int height, int width, int threads, Value value) {
  const int rows = divide_up(height, kCell), columns = divide_up(width, kCell);
  Plane<float> sums(rows, columns), counts(rows, columns);
  in_bands(runs, height, threads, [&](int band, Run run) {
    for (int x = run.begin; x < run.end;) {
      const int cell = x / kCell, end = std::min(run.end, (cell + 1) * kCell);
      counts(band, cell) += end - x;
      float sum = 0;
      for (; x < end; ++x) sum += value(run.y, x);
      sums(band, cell) += sum;
    }
  });
  // Two passes reach every cell that the cubic reads for a pixel of the runs.
  for (int pass = 0; pass < 2; ++pass) {
    smooth(sums);
    smooth(counts);
  }
  for (std::size_t i = 0; i < sums.size(); ++i) sums.data[i] /= std::max(counts.data[i], 1e-9f);
  return sums;
}

// Subtracts the cells' background, and scales what is left by its mean size.
void normalise(View<float> plane, View<const float> cells, const Runs& runs, int threads) {
  // Sums by column vectorise, and sums by band do not depend on the number of threads.
  static_assert(kCell == kResampledBand);
  Plane<float> sizes(cells.height, plane.width);
  const auto subtract = [&](int y, const float* background) {
    for (const Run run : rows_between(runs, y, y + 1)) {
      float* __restrict row = plane.row(y);
      float* __restrict sums = sizes.row(y / kCell);
      for (int x = run.begin; x < run.end; ++x) sums[x] += std::abs(row[x] -= background[x]);
    }
  };
  resample(cells, {0, 0, cells.height, cells.width}, cells.height * kCell, cells.width * kCell,
           threads, subtract);
  const double total = std::reduce(sizes.data, sizes.data + sizes.size(), 0.0);
  const float gain = 0.5 / (kMinSpread + total / area(runs));
  in_bands(runs, plane.height, threads, [&, gain](int, Run run) {
    float* row = plane.row(run.y);
    for (int x = run.begin; x < run.end; ++x) row[x] *= gain;
  });
}

template <int kChannels>
void contrast_of_each(View<const std::uint16_t> levels, Mask mask, int threads, View<float> out) {
  const Runs runs = runs_of(mask), outside = complement(runs, mask.height, mask.width);
  in_bands(outside, mask.height, threads, [&](int, Run run) {
    for (int channel = 0; channel < kChannels; ++channel) {
      std::fill_n(&out(channel * mask.height + run.y, run.begin), run.end - run.begin, 0);
    }
  });
  if (runs.empty()) return;
  const Logarithms logarithms = logarithms_for<kChannels>(levels, runs, threads);
  for (int channel = 0; channel < kChannels; ++channel) {
    const View<float> plane{out.row(channel * mask.height), mask.height, mask.width};
    const auto background = local_mean(runs, mask.height, mask.width, threads, [&](int y, int x) {
      return plane(y, x) = logarithms[levels(y, kChannels * x + channel) >> 4];
    });
    normalise(plane, background, runs, threads);
  }
}

}  // namespace

void log_contrast(View<const std::uint16_t> levels, Mask mask, int threads, View<float> out) {
  (levels.width == mask.width ? contrast_of_each<1> : contrast_of_each<3>)(levels, mask, threads,
                                                                           out);
}

}  // namespace rf
