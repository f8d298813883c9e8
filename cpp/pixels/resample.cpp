#include "pixels/resample.hpp"

#include <cmath>

#include "base/parallel.hpp"
#include "pixels/levels.hpp"
#include "simd/dispatch.hpp"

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

// A pixel's channels share a vector. Planes go four rows at a time, to fill it as well.
constexpr int kLanes = 4;
typedef float Lanes __attribute__((vector_size(kLanes * sizeof(float))));

// kCount is 0 where the number of taps is not known at compile time. Each row has a float to spare.
template <int kChannels, int kCount>
void resample_row(const Taps& taps, const float* in, float* __restrict out) {
  const int count = kCount ? kCount : taps.count;
  const float* weight = taps.weights.data();
  for (const int first : taps.first) {
    Lanes sums = {}, pixel;
    for (int k = 0; k < count; ++k) {
      std::memcpy(&pixel, in + (first + k) * kChannels, sizeof pixel);
      sums += *weight++ * pixel;
    }
    std::memcpy(out, &sums, sizeof sums);
    out += kChannels;
  }
}

// One of kRows rows that are woven together.
template <int kRows>
struct NewRow {
  const float* first;

  float operator()(int index) const { return first[kRows * index]; }
};

// add_row(y, weight, sums) adds an old row of the box; write(y, value_at) takes a new one.
template <int kChannels, class AddRow, class Write>
void resample_rows(Box from, int height, int width, int threads, AddRow add_row, Write write) {
  const Taps down(from.height(), height), across(from.width(), width);
  constexpr int kRows = kLanes / kChannels, kStep = kRows * kChannels;
  const int old_length = kChannels * from.width(), new_length = kChannels * width;
  parallel_rows(
      height, std::max(old_length, new_length) / kRows, threads, [&](int first, int last) {
        std::vector<float> blended(kRows * old_length + 1), woven(blended.size());
        std::vector<float> resampled(kRows * new_length + kLanes);
        for (int top = first; top < last; top += kRows) {
          const int bottom = std::min(last, top + kRows);
          std::ranges::fill(blended, 0);
          for (int y = top; y < bottom; ++y) {
            for (int k = 0; k < down.count; ++k) {
              const float weight = down.weights[y * down.count + k];
              if (weight == 0) continue;
              add_row(from.top + down.first[y] + k, weight, &blended[(y - top) * old_length]);
            }
          }
          for (int x = 0; kRows > 1 && x < old_length; ++x) {
            for (int row = 0; row < kRows; ++row)
              woven[kRows * x + row] = blended[row * old_length + x];
          }
          (across.count == 4 ? resample_row<kStep, 4>
                             : resample_row<kStep, 0>)(across, (kRows > 1 ? woven : blended).data(),
                                                       resampled.data());
          for (int y = top; y < bottom; ++y) {
            write(y, NewRow<kRows>{&resampled[y - top]});
          }
        }
      });
}

void add_scaled(const float* row, int count, float weight, float* __restrict sums) {
  for (int x = 0; x < count; ++x) sums[x] += weight * row[x];
}

template <class T, class Value>
void fill_row(T* __restrict row, int count, Value value_at) {
  for (int x = 0; x < count; ++x) row[x] = value_at(x);
}

auto mask_row_adder(Mask mask, Box from) {
  return [=](int y, float weight, float* sums) {
    simd_target().add_scaled_bytes(&mask(y, from.left), from.width(), 1, 1, weight, sums);
  };
}

}  // namespace

void resample(View<const float> in, Box from, int threads, View<float> out, Box to) {
  resample_rows<1>(
      from, to.height(), to.width(), threads,
      [&](int y, float weight, float* sums) {
        add_scaled(&in(y, from.left), from.width(), weight, sums);
      },
      [&](int y, auto value_at) { fill_row(&out(to.top + y, to.left), to.width(), value_at); });
}

void resample(Mask in, Box from, int threads, View<std::uint8_t> out) {
  resample_rows<1>(from, out.height, out.width, threads, mask_row_adder(in, from),
                   [&](int y, auto share_at) {
                     fill_row(out.row(y), out.width, [=](int x) { return share_at(x) > 0.5f; });
                   });
}

void resample(Mask in, Box from, int threads, View<float> out) {
  resample_rows<1>(from, out.height, out.width, threads, mask_row_adder(in, from),
                   [&](int y, auto share_at) { fill_row(out.row(y), out.width, share_at); });
}

void resample(const Photograph& in, Box from, int threads, View<std::uint16_t> out) {
  const auto add_row = [&](int y, float weight, float* sums) {
    if (in.is_packed()) {
      return simd_target().add_scaled_bytes(in.packed_row(y) + 3 * from.left, 3 * from.width(), 255,
                                            257, weight, sums);
    }
    constexpr int kChunk = 512;
    std::uint16_t levels[3 * kChunk];
    for (int x = 0; x < from.width(); x += kChunk) {
      const int count = std::min(kChunk, from.width() - x);
      read_rgb_levels(in, y, from.left + x, count, levels);
      simd_target().add_scaled_levels(levels, 3 * count, weight, sums + 3 * x);
    }
  };
  resample_rows<3>(from, out.height, out.width / 3, threads, add_row, [&](int y, NewRow<1> row) {
    simd_target().round_to_levels(row.first, out.width, out.row(y));
  });
}

}  // namespace rf
