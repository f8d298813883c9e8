#include "resample.hpp"

#include <cmath>

#include "levels.hpp"
#include "parallel.hpp"

namespace rf {
namespace {

// New pixel i is the sum over k of weights[i * count + k] * old[first[i] + k].
struct Taps {
  Taps(int old_size, int new_size) {
    const double step = double(old_size) / new_size;
    const int reach = step > 1 ? int(std::ceil(step)) + 1 : 4;
    count = std::min(reach, old_size);
    weights.resize(std::size_t(count) * new_size);
    for (int i = 0; i < new_size; ++i) {
      const double centre = (i + 0.5) * step - 0.5;
      const int start = step > 1 ? int(i * step) : int(std::floor(centre)) - 1;
      first.push_back(std::clamp(start, 0, old_size - count));
      for (int old = start; old < start + reach; ++old) {
        const double overlap = std::min(old + 1.0, (i + 1) * step) - std::max(old + 0.0, i * step);
        weights[i * count + std::clamp(old, 0, old_size - 1) - first.back()] +=
            step > 1 ? std::max(0.0, overlap) / step : cubic(std::abs(old - centre));
      }
    }
  }

  static double cubic(double d) {
    return d < 1 ? (1.5 * d - 2.5) * d * d + 1 : ((2.5 - 0.5 * d) * d - 4) * d + 2;
  }

  int count;
  std::vector<int> first;
  std::vector<float> weights;
};

// kCount is 0 where the number of taps is not known at compile time.
template <int kChannels, int kCount>
void resample_row(const Taps& taps, const float* in, float* __restrict out) {
  const int count = kCount ? kCount : taps.count;
  const float* weight = taps.weights.data();
  for (const int first : taps.first) {
    float sums[kChannels] = {};
    for (int k = 0; k < count; ++k, ++weight) {
      for (int c = 0; c < kChannels; ++c) sums[c] += *weight * in[(first + k) * kChannels + c];
    }
    out = std::copy_n(sums, kChannels, out);
  }
}

// add_row(y, weight, sums) adds an old row of the box; write(y, values) takes a new one.
template <int kChannels, class AddRow, class Write>
void resample_rows(Box from, int height, int width, int threads, AddRow add_row, Write write) {
  const Taps down(from.height(), height), across(from.width(), width);
  parallel_rows(
      height, kChannels * std::max(width, from.width()), threads, [&](int first, int last) {
        std::vector<float> blended(kChannels * from.width()), row(kChannels * width);
        for (int y = first; y < last; ++y) {
          std::ranges::fill(blended, 0);
          for (int k = 0; k < down.count; ++k) {
            const float weight = down.weights[y * down.count + k];
            if (weight != 0) add_row(from.top + down.first[y] + k, weight, blended.data());
          }
          (across.count == 4 ? resample_row<kChannels, 4>
                             : resample_row<kChannels, 0>)(across, blended.data(), row.data());
          write(y, row);
        }
      });
}

template <class T, class Value>
void add_scaled(const T* row, int count, float weight, float* __restrict sums, Value value) {
  for (int x = 0; x < count; ++x) sums[x] += weight * value(row[x]);
}

}  // namespace

void resample(View<const float> in, Box from, int threads, View<float> out, Box to) {
  resample_rows<1>(
      from, to.height(), to.width(), threads,
      [&](int y, float weight, float* sums) {
        add_scaled(&in(y, from.left), from.width(), weight, sums, std::identity{});
      },
      [&](int y, const auto& row) { std::ranges::copy(row, &out(to.top + y, to.left)); });
}

void resample(Mask in, Box from, int threads, View<std::uint8_t> out) {
  resample_rows<1>(
      from, out.height, out.width, threads,
      [&](int y, float weight, float* sums) {
        add_scaled(&in(y, from.left), from.width(), weight, sums,
                   [](std::uint8_t value) { return float(std::min<std::uint8_t>(value, 1)); });
      },
      [&](int y, const auto& row) {
        std::ranges::transform(row, out.row(y), [](float share) { return share > 0.5f; });
      });
}

void resample(const Photograph& in, Box from, int threads, View<std::uint16_t> out) {
  const auto add_row = [&](int y, float weight, float* sums) {
    if (in.is_packed()) {
      return add_scaled(in.packed_row(y) + 3 * from.left, 3 * from.width(), weight, sums,
                        [](std::uint8_t value) { return float(std::uint16_t(value * 257)); });
    }
    constexpr int kChunk = 512;
    std::uint16_t levels[3 * kChunk];
    for (int x = 0; x < from.width(); x += kChunk) {
      const int count = std::min(kChunk, from.width() - x);
      read_rgb_levels(in, y, from.left + x, count, levels);
      add_scaled(levels, 3 * count, weight, sums + 3 * x, std::identity{});
    }
  };
  resample_rows<3>(from, out.height, out.width / 3, threads, add_row, [&](int y, const auto& row) {
    std::ranges::transform(row, out.row(y),
                           [](float value) { return std::clamp(int(value + 0.5f), 0, 65535); });
  });
}

void smooth(View<float> plane) {
  const int width = plane.width;
  std::vector<float> above(plane.row(0), plane.row(1)), column(width + 2);
  for (int y = 0; y < plane.height; ++y) {
    float* row = plane.row(y);
    const float* below = plane.row(std::min(y + 1, plane.height - 1));
    for (int x = 0; x < width; ++x) column[x + 1] = above[x] + 2 * row[x] + below[x];
    column[0] = column[1];
    column[width + 1] = column[width];
    std::copy_n(row, width, above.begin());
    for (int x = 0; x < width; ++x) row[x] = (column[x] + 2 * column[x + 1] + column[x + 2]) / 16;
  }
}

}  // namespace rf
