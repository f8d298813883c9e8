#include "filters/line_detector.hpp"

#include <numeric>

#include "base/parallel.hpp"
#include "pixels/mirror.hpp"
#include "simd/dispatch.hpp"

namespace rf {

void continual_line_response(View<const std::uint8_t> grey, View<const std::int32_t> lines,
                             int threads, View<float> out) {
  constexpr int kOverrun = simd::kLineVectors * 32;  // what the widest vectors read past a row
  const int length = lines.width / 2, radius = length / 2, height = grey.height, width = grey.width;
  const int stride = width + 4 * radius;
  // A pixel needs the directions of its line, and they need their own lines: twice the radius.
  const MirroredImage mirrored({grey.data, simd::Sample::kUint8}, height, width, 2 * radius, 0);
  const int rows = height + 4 * radius, spare_rows = divide_up(kOverrun, stride);
  Plane<std::uint16_t> levels(rows + spare_rows, stride), directions(rows + spare_rows, stride);
  parallel_rows(rows, stride, threads, [&](int first, int last) {
    for (int y = first; y < last; ++y) {
      const std::uint8_t* row = grey.row(mirrored.rows[y]);
      std::ranges::transform(mirrored.columns, levels.row(y), [&](int x) { return row[x]; });
    }
  });
  std::vector<std::int32_t> offsets;
  for (std::size_t i = 0; i < lines.size(); i += 2)
    offsets.push_back(lines.data[i] * stride + lines.data[i + 1]);

  const simd::Table& target = simd_target();
  parallel_rows(height + 2 * radius, 2 * stride, threads, [&](int first, int last) {
    for (int y = first + radius; y < last + radius; ++y) {
      target.brightest_line_row(&levels(y, radius), offsets.data(), lines.height, length,
                                width + 2 * radius, &directions(y, radius));
    }
  });

  parallel_rows(height, 2 * stride, threads, [&](int first, int last) {
    std::vector<int> column_sums(stride), windows(width);
    std::vector<std::uint16_t> sums(width + kOverrun), counts(width + kOverrun);
    const auto add_row = [&](int y, int sign) {
      const std::uint16_t* row = levels.row(y);
      for (int x = 0, end = stride; x < end; ++x) column_sums[x] += sign * row[x];
    };
    for (int y = first + radius; y < first + 3 * radius; ++y) add_row(y, 1);
    const float per_pixel = 1.0f / (length * length), unit = 1.0f / (255 * length);
    for (int y = first; y < last; ++y) {
      add_row(y + 3 * radius, 1);
      target.continual_line_row(&levels(y + 2 * radius, 2 * radius),
                                &directions(y + 2 * radius, 2 * radius), offsets.data(), length,
                                width, sums.data(), counts.data());
      int window = std::reduce(column_sums.begin() + radius, column_sums.begin() + 3 * radius);
      for (int x = 0; x < width; ++x) {
        windows[x] = window += column_sums[x + 3 * radius];
        window -= column_sums[x + radius];
      }
      float* row = out.row(y);
      for (int x = 0; x < width; ++x)
        row[x] = (sums[x] - counts[x] * (windows[x] * per_pixel)) * unit;
      add_row(y + radius, -1);
    }
  });
}

}  // namespace rf
