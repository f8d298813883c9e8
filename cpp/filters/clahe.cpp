#include "filters/clahe.hpp"

#include <array>
#include <cmath>
#include <numeric>
#include <span>

#include "base/parallel.hpp"
#include "masks/runs.hpp"
#include "simd/dispatch.hpp"

namespace rf {
namespace {

using Histogram = std::array<std::int32_t, 256>;
using Curve = std::array<std::uint8_t, 256>;

// One direction of the grid. Cell c lies between the centres of tiles c - 1 and c.
struct Axis {
  Axis(int first, int extent, int wanted_tiles)
      : origin(first), length(extent), tiles(std::min(wanted_tiles, extent)), cell_end(tiles + 1) {
    for (int i = 0; i < length; ++i) {
      // In 256ths of a tile, from half a tile before the box.
      const int position = (std::int64_t{2 * i + 1} * tiles * 256 + length) / (2 * length) + 128;
      cell.push_back(position / 256);
      weight.push_back(position % 256 / 256.0f);
      cell_end[cell.back()] = origin + i + 1;
    }
  }

  int edge(int tile) const {
    return origin + (std::int64_t{tile} * length * 2 + tiles) / (2 * tiles);
  }
  int clamp(int tile) const { return std::clamp(tile, 0, tiles - 1); }

  int origin, length, tiles;
  std::vector<int> cell_end, cell;
  std::vector<float> weight;
};

Histogram count_levels(View<const std::uint8_t> grey, std::span<const Run> runs, int left,
                       int right) {
  Histogram parts[4] = {};  // neighbours are often equal, and one counter would be a bottleneck
  for (const Run& run : runs) {
    const std::uint8_t* row = grey.row(run.y);
    int x = std::max(run.begin, left);
    const int end = std::min(run.end, right);
    for (; x + 4 <= end; x += 4) {
      for (int k = 0; k < 4; ++k) ++parts[k][row[x + k]];
    }
    for (; x < end; ++x) ++parts[0][row[x]];
  }
  for (int level = 0; level < 256; ++level) {
    parts[0][level] += parts[1][level] + parts[2][level] + parts[3][level];
  }
  return parts[0];
}

int total(const Histogram& histogram) { return std::reduce(histogram.begin(), histogram.end()); }

Curve equalising_curve(const Histogram& own, const Histogram& around, double pixels, double clip) {
  const double borrowed = (pixels - total(own)) / std::max(1, total(around));
  std::array<double, 256> cumulative;
  double kept = 0;
  for (int level = 0; level < 256; ++level) {
    cumulative[level] = kept +=
        std::min(own[level] + borrowed * around[level], clip * pixels / 256);
  }
  Curve curve;
  const double spread = (pixels - kept) / 256, gain = 255 / pixels;
  for (int level = 0; level < 256; ++level) {
    // The slack makes a half round up however the sums rounded.
    curve[level] = int((cumulative[level] + spread * (level + 1)) * gain + 0.5 + 1e-9);
  }
  return curve;
}

std::vector<Curve> tile_curves(View<const std::uint8_t> grey, const Runs& runs, const Axis& down,
                               const Axis& across, double clip, int threads) {
  std::vector<Histogram> histograms(down.tiles * across.tiles);
  parallel_for(down.tiles, threads, [&](int row, int) {
    const auto band = rows_between(runs, down.edge(row), down.edge(row + 1));
    for (int column = 0; column < across.tiles; ++column) {
      histograms[row * across.tiles + column] =
          count_levels(grey, band, across.edge(column), across.edge(column + 1));
    }
  });
  std::vector<Curve> curves(histograms.size());
  parallel_for(down.tiles, threads, [&](int row, int) {
    for (int column = 0; column < across.tiles; ++column) {
      const double pixels = double(down.edge(row + 1) - down.edge(row)) *
                            (across.edge(column + 1) - across.edge(column));
      const int tile = row * across.tiles + column;
      const bool borrows = total(histograms[tile]) < pixels;
      Histogram around{};
      for (int y = down.clamp(row - 1); borrows && y <= down.clamp(row + 1); ++y) {
        for (int x = across.clamp(column - 1); x <= across.clamp(column + 1); ++x) {
          const Histogram& other = histograms[y * across.tiles + x];
          for (int level = 0; level < 256; ++level) around[level] += other[level];
        }
      }
      curves[tile] = equalising_curve(histograms[tile], around, pixels, clip);
    }
  });
  return curves;
}

}  // namespace

void clahe(View<std::uint8_t> grey, Mask mask, double clip, int tiles, int threads) {
  const Runs runs = runs_of(mask);
  paint(complement(runs, grey.height, grey.width), 0, grey);
  if (runs.empty()) return;
  if (grey.size() < 256 * 256) threads = 1;
  const Box box = bounds(runs);
  const Axis down(box.top, box.height(), tiles), across(box.left, box.width(), tiles);
  const std::vector<Curve> curves = tile_curves(grey, runs, down, across, clip, threads);

  const simd::Table& target = simd_target();
  parallel_rows(box.height(), box.width(), threads, [&](int first, int last) {
    // One look-up gives a level's value on all four curves around a cell.
    std::vector<std::array<std::uint32_t, 256>> packed(across.tiles + 1);
    std::vector<std::uint32_t> corners(box.width());
    int packed_row = -1;
    for (const Run& run : rows_between(runs, box.top + first, box.top + last)) {
      const int cell_row = down.cell[run.y - box.top];
      for (int cell = 0; cell_row != packed_row && cell <= across.tiles; ++cell) {
        packed[cell] = {};
        for (int corner = 0; corner < 4; ++corner) {
          const Curve curve = curves[down.clamp(cell_row - 1 + corner / 2) * across.tiles +
                                     across.clamp(cell - 1 + corner % 2)];
          for (int level = 0; level < 256; ++level) {
            packed[cell][level] |= std::uint32_t{curve[level]} << 8 * corner;
          }
        }
      }
      packed_row = cell_row;
      std::uint8_t* row = grey.row(run.y);
      std::uint32_t* corner = corners.data();
      for (int x = run.begin; x < run.end;) {
        const int cell = across.cell[x - box.left], end = std::min(run.end, across.cell_end[cell]);
        const std::uint32_t* table = packed[cell].data();
#pragma GCC unroll 4
        for (; x < end; ++x) *corner++ = table[row[x]];
      }
      target.blend_row(corners.data(), &across.weight[run.begin - box.left],
                       down.weight[run.y - box.top], run.end - run.begin, row + run.begin);
    }
  });
}

}  // namespace rf
