#include "masks/runs.hpp"

#include <bit>

#include "base/parallel.hpp"
#include "simd/dispatch.hpp"

namespace rf {
namespace {

constexpr int kPixelsPerBand = 1 << 18;

// row_at(y, scratch) gives a row of a mask, and may write it to `scratch`.
template <class RowAt>
Runs runs_in_rows(int height, int width, int threads, RowAt row_at) {
  const int rows = threads == 1 ? height + 1 : 1 + kPixelsPerBand / (width + 1);
  std::vector<Runs> bands(height / rows + 1);
  parallel_stretches(bands.size(), threads, [&](int band, int) {
    std::vector<std::uint8_t> scratch(width);
    Runs runs;
    for (int y = band * rows; y < std::min(height, (band + 1) * rows); ++y) {
      const std::uint8_t* row = row_at(y, scratch.data());
      for (int x = 0; (x = first_set(row, x, width)) < width; x = runs.back().end) {
        runs.push_back({y, x, first_clear(row, x, width)});
      }
    }
    bands[band] = std::move(runs);
  });
  return joined(std::move(bands));
}

}  // namespace

static_assert(std::endian::native == std::endian::little);

int first_set(const std::uint8_t* row, int from, int to) {
  for (std::uint64_t words[4]; from + 32 <= to; from += 32) {
    std::memcpy(words, row + from, 32);
    if (words[0] | words[1] | words[2] | words[3]) break;
  }
  for (std::uint64_t word; from + 8 <= to; from += 8) {
    std::memcpy(&word, row + from, 8);
    if (word) return from + std::countr_zero(word) / 8;
  }
  while (from < to && !row[from]) ++from;
  return from;
}

int first_clear(const std::uint8_t* row, int from, int to) {
  const void* found = std::memchr(row + from, 0, to - from);
  return found ? static_cast<const std::uint8_t*>(found) - row : to;
}

Runs runs_of(Mask mask, int threads) {
  return runs_in_rows(mask.height, mask.width, threads,
                      [&](int y, std::uint8_t*) { return mask.row(y); });
}

Runs runs_above(View<const float> values, float threshold, int threads) {
  return runs_in_rows(values.height, values.width, threads, [&](int y, std::uint8_t* row) {
    simd_target().above_row(values.row(y), threshold, values.width, row);
    return row;
  });
}

Runs complement(const Runs& runs, int height, int width) {
  Runs gaps;
  auto run = runs.begin();
  for (int y = 0; y < height; ++y) {
    int x = 0;
    for (; run != runs.end() && run->y == y; x = run++->end) {
      if (x < run->begin) gaps.push_back({y, x, run->begin});
    }
    if (x < width) gaps.push_back({y, x, width});
  }
  return gaps;
}

void paint(std::span<const Run> runs, std::uint8_t value, View<std::uint8_t> out) {
  for (const Run& run : runs)
    std::fill(out.row(run.y) + run.begin, out.row(run.y) + run.end, value);
}

void draw(const Runs& runs, View<std::uint8_t> out, int threads) {
  constexpr int kBytesPerWork = 8;
  parallel_rows(out.height, out.width / kBytesPerWork, threads, [&](int first, int last) {
    std::fill(out.row(first), out.row(last), 0);
    paint(rows_between(runs, first, last), 1, out);
  });
}

std::span<const Run> rows_between(const Runs& runs, int first, int last) {
  const auto from = [&](int y) { return std::ranges::lower_bound(runs, y, {}, &Run::y); };
  return {from(first), from(last)};
}

Box bounds(const Runs& runs) {
  if (runs.empty()) return {};
  Box box{runs.front().y, runs.front().begin, runs.back().y + 1, 0};
  for (const Run& run : runs) {
    box.left = std::min(box.left, run.begin);
    box.right = std::max(box.right, run.end);
  }
  return box;
}

std::int64_t area(const Runs& runs) {
  std::int64_t pixels = 0;
  for (const Run& run : runs) pixels += run.end - run.begin;
  return pixels;
}

}  // namespace rf
