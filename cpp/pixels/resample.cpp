#include "pixels/resample.hpp"

#include <bit>
#include <cmath>
#include <span>

#include "base/aligned.hpp"
#include "base/parallel.hpp"
#include "pixels/levels.hpp"
#include "pixels/mirror.hpp"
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

// The old rows that a new one is made of.
struct RowSpan {
  RowSpan(const Taps& taps, int y, int top)
      : first(top + taps.first[y]), weights(&taps.weights[y * taps.count], taps.count) {
    while (weights.back() == 0) weights = weights.first(weights.size() - 1);
    for (; weights.front() == 0; ++first) weights = weights.subspan(1);
  }

  int first;
  std::span<const float> weights;
};

// Rows lie an odd number of cache lines apart, so that a column's vectors use all of the cache.
int pitch_for(int length) { return round_up(length, 16) | 16; }

// Taps along a row of interleaved channels, laid out as simd::RowGroup reads them.
struct ColumnTaps {
  ColumnTaps(const Taps& taps, int channels, int lanes, int pitch) : count(taps.count) {
    const int length = channels * taps.first.size(), blocks = divide_up(length, lanes);
    offsets.resize(blocks * count * lanes);
    weights.resize(offsets.size());
    blocks_read.resize(blocks);
    for (int pixel = 0, column = 0; column < length; ++pixel) {
      for (int channel = 0; channel < channels; ++channel, ++column) {
        const int lane = column & (lanes - 1), block = column >> std::countr_zero(unsigned(lanes));
        for (int k = 0; k < count; ++k) {
          const int old = (taps.first[pixel] + k) * channels + channel, row = old & (lanes - 1);
          offsets[(block * count + k) * lanes + lane] = row * pitch + old - row;
          weights[(block * count + k) * lanes + lane] = taps.weights[pixel * count + k];
        }
        blocks_read[block] = std::max(blocks_read[block], taps.first[pixel] + count);
      }
    }
    for (std::int32_t& pixels : blocks_read) pixels = divide_up(pixels * channels, lanes);
  }

  int count;
  std::vector<std::int32_t> offsets, blocks_read;
  std::vector<float> weights;
};

// blend(span, out) sums old rows of the box. Each worker has its own copy of it.
template <class Blend>
void resample_rows(Box from, int channels, int height, int width, int threads, const Blend& blend,
                   const TakeRow& take) {
  constexpr int kMinPixelsForThreads = 1 << 16;
  const simd::Table& target = simd_target();
  const int lanes = target.vector_bytes / sizeof(float);
  const int old_length = channels * from.width();
  const int pitch = pitch_for(old_length), out_pitch = pitch_for(channels * width);
  const Taps down(from.height(), height);
  const ColumnTaps across(Taps(from.width(), width), channels, lanes, pitch);
  const std::int64_t pixels =
      std::int64_t{std::max(from.height(), height)} * std::max(from.width(), width);
  if (pixels < kMinPixelsForThreads) threads = 1;

  std::vector<Aligned<float>> buffers(threads);
  std::vector<Blend> blends(threads, blend);
  parallel_stretches(divide_up(height, kResampledBand), threads, [&](int band, int worker) {
    if (!buffers[worker]) buffers[worker] = allocate_aligned<float>(lanes * (pitch + out_pitch));
    float* rows = buffers[worker].get();
    float* out = rows + lanes * pitch;
    const int bottom = std::min(height, (band + 1) * kResampledBand);
    for (int top = band * kResampledBand; top < bottom; top += lanes) {
      const int count = std::min(lanes, bottom - top);
      for (int row = 0; row < count; ++row) {
        std::fill(rows + row * pitch + old_length, rows + (row + 1) * pitch, 0);
        blends[worker](RowSpan(down, top + row, from.top), rows + row * pitch);
      }
      std::fill(rows + count * pitch, out, 0);
      target.resample_columns({rows, pitch, across.offsets.data(), across.weights.data(),
                               across.blocks_read.data(), across.count,
                               int(across.blocks_read.size()), out, out_pitch});
      for (int row = 0; row < count; ++row) take(top + row, out + row * out_pitch);
    }
  });
}

template <class T>
void blend_rows(const T* first, std::ptrdiff_t stride, const RowSpan& span, int top, float unit,
                int length, float* out) {
  simd_target().blend_rows({first, kSampleOf<T>, std::ptrdiff_t(stride * sizeof(T)),
                            span.weights.data(), int(span.weights.size()), top, unit},
                           length, out);
}

// A mask's bytes count as 0 or 1.
template <class T>
void resample_plane(View<const T> in, Box from, int height, int width, int threads,
                    const TakeRow& take) {
  const auto blend = [&](const RowSpan& span, float* out) {
    blend_rows(&in(span.first, from.left), in.width, span, 1, 1, from.width(), out);
  };
  resample_rows(from, 1, height, width, threads, blend, take);
}

// Sums rows of a photograph, as interleaved levels.
struct RgbBlend {
  void operator()(const RowSpan& span, float* out) {
    const int length = 3 * from.width();
    if (photo.is_packed()) {
      const std::uint8_t* first = photo.packed_row(span.first) + 3 * from.left;
      return blend_rows(first, photo.row_stride, span, 255, 257, length, out);
    }
    levels.resize(span.weights.size() * length);
    for (std::size_t k = 0; k < span.weights.size(); ++k) {
      read_rgb_levels(photo, span.first + k, from.left, from.width(), &levels[k * length]);
    }
    blend_rows(levels.data(), length, span, 65535, 1, length, out);
  }

  Photograph photo;
  Box from;
  std::vector<std::uint16_t> levels = {};
};

TakeRow copying_into(View<float> out) {
  return [=](int y, const float* row) { std::copy_n(row, out.width, out.row(y)); };
}

TakeRow rounding_into(View<std::uint16_t> out) {
  return
      [=](int y, const float* row) { simd_target().round_to_levels(row, out.width, out.row(y)); };
}

}  // namespace

void resample(View<const float> in, Box from, int height, int width, int threads,
              const TakeRow& take) {
  resample_plane(in, from, height, width, threads, take);
}

void resample(View<const float> in, Box from, int threads, View<float> out) {
  resample_plane(in, from, out.height, out.width, threads, copying_into(out));
}

void resample(Mask in, Box from, int threads, View<std::uint8_t> out) {
  resample_plane(in, from, out.height, out.width, threads, [&](int y, const float* shares) {
    simd_target().above_row(shares, 0.5f, out.width, out.row(y));
  });
}

void resample(Mask in, Box from, int threads, View<float> out) {
  resample_plane(in, from, out.height, out.width, threads, copying_into(out));
}

void resample(const Photograph& in, Box from, int threads, View<std::uint16_t> out) {
  resample_rows(from, 3, out.height, out.width / 3, threads, RgbBlend{in, from},
                rounding_into(out));
}

void resample_grey(const Photograph& in, std::array<float, 3> weights, Box from, int threads,
                   View<std::uint16_t> out) {
  const auto blend = [=, blend_rgb = RgbBlend{in, from},
                      rgb = std::vector<float>(3 * pitch_for(from.width()))](const RowSpan& span,
                                                                             float* grey) mutable {
    blend_rgb(span, rgb.data());
    simd_target().mix_colours_row(rgb.data(), weights.data(), from.width(), grey);
  };
  resample_rows(from, 1, out.height, out.width, threads, blend, rounding_into(out));
}

}  // namespace rf
