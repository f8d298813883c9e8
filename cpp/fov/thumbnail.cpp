#include "fov/thumbnail.hpp"

#include <cmath>

#include "base/parallel.hpp"
#include "pixels/levels.hpp"
#include "pixels/smooth.hpp"

namespace rf {
namespace {

constexpr int kMaxSide = 256;  // cells

// Along one axis, the pixels that stand for a cell.
struct CellSamples {
  int first, middle, last;
};

std::vector<CellSamples> sample_positions(int cells, int cell, int pixels) {
  const int inset = cell / 6;  // the middle of the cell's outer third
  std::vector<CellSamples> positions;
  for (int index = 0; index < cells; ++index) {
    const auto at = [&](int offset) { return std::min(pixels - 1, index * cell + offset); };
    positions.push_back({at(inset), at(cell / 2), at(cell - 1 - inset)});
  }
  return positions;
}

// A cell is the mean of its middle and four corners, so the cost stays flat as photographs grow.
void sample_cells(const Photograph& photo, int threads, Thumbnail& thumbnail) {
  constexpr int kWorkPerCell = 30;
  constexpr float kSumToByte = 1.0f / (5 * 257);
  const int width = thumbnail.width;
  const auto rows = sample_positions(thumbnail.height, thumbnail.cell, photo.height);
  const auto columns = sample_positions(width, thumbnail.cell, photo.width);
  with_levels(photo, [&](auto level) {
    parallel_rows(thumbnail.height, kWorkPerCell * width, threads, [&, level](int first, int last) {
      for (int y = first; y < last; ++y) {
        const CellSamples row = rows[y];
        for (int x = 0; x < width; ++x) {
          const CellSamples column = columns[x];
#pragma GCC unroll 3
          for (int channel = 0; channel < 3; ++channel) {
            int sum = level(row.middle, column.middle, channel);
            sum += level(row.first, column.first, channel) + level(row.first, column.last, channel);
            sum += level(row.last, column.first, channel) + level(row.last, column.last, channel);
            thumbnail.channels[channel](y, x) = sum * kSumToByte;
          }
        }
      }
    });
  });
}

// By central differences, so the outermost cells keep a slope of 0.
void find_slopes(Thumbnail& thumbnail) {
  const int last = thumbnail.width - 1;
  for (int y = 1; y + 1 < thumbnail.height; ++y) {
    float* steepest = thumbnail.slope.row(y);
    for (const Plane<float>& channel : thumbnail.channels) {
      const float* above = channel.row(y - 1);
      const float* row = channel.row(y);
      const float* below = channel.row(y + 1);
      for (int x = 1; x < last; ++x) {
        const float dx = row[x + 1] - row[x - 1];
        const float dy = below[x] - above[x];
        const float square = dx * dx + dy * dy;
        steepest[x] = square > steepest[x] ? square : steepest[x];
      }
    }
    for (int x = 1; x < last; ++x) steepest[x] = std::sqrt(steepest[x]) / 2;
  }
}

}  // namespace

Thumbnail::Thumbnail(const Photograph& photo, int threads)
    : cell(divide_up(std::max(photo.height, photo.width), kMaxSide)),
      height(divide_up(photo.height, cell)),
      width(divide_up(photo.width, cell)),
      channels{Plane<float>(height, width), Plane<float>(height, width),
               Plane<float>(height, width)},
      slope(height, width) {
  sample_cells(photo, threads, *this);
  for (const Plane<float>& channel : channels) smooth(channel);
  find_slopes(*this);
}

}  // namespace rf
