#include "masks/morphology.hpp"

#include <cmath>

namespace rf {
namespace {

// A disc's half width at each distance from its middle row.
std::vector<int> half_widths(int radius) {
  std::vector<int> widths;
  for (int dy = 0; dy <= radius; ++dy) widths.push_back(std::sqrt(radius * radius - dy * dy));
  return widths;
}

// Most fields of view have at most one run in a row, and so has what is left of them.
Runs erode_single_runs(const Runs& runs, int radius, int height, int width) {
  std::vector<int> begins(height, width), ends(height, 0);
  for (const Run& run : runs) {
    begins[run.y] = run.begin == 0 ? -radius : run.begin;
    ends[run.y] = run.end == width ? width + radius : run.end;
  }
  const std::vector<int> half_width = half_widths(radius);
  std::vector<int> lefts(height, 0), rights(height, width);
  for (int dy = -radius; dy <= radius; ++dy) {
    const int inset = half_width[std::abs(dy)], last = std::min(height, height - dy);
    for (int y = std::max(0, -dy); y < last; ++y) {
      lefts[y] = std::max(lefts[y], begins[y + dy] + inset);
      rights[y] = std::min(rights[y], ends[y + dy] - inset);
    }
  }
  Runs eroded;
  for (int y = 0; y < height; ++y) {
    if (lefts[y] < rights[y]) eroded.push_back({y, lefts[y], rights[y]});
  }
  return eroded;
}

}  // namespace

Runs dilate(const Runs& runs, int radius, int height, int width) {
  std::vector<int> row_start(height + 1);
  for (const Run& run : runs) ++row_start[run.y + 1];
  for (int y = 0; y < height; ++y) row_start[y + 1] += row_start[y];
  const std::vector<int> half_width = half_widths(radius);

  Runs dilated, row, merged;
  for (int y = 0; y < height; ++y) {
    row.clear();
    for (int from = std::max(0, y - radius); from <= std::min(height - 1, y + radius); ++from) {
      merged.clear();
      const auto add = [&](int begin, int end) {
        if (!merged.empty() && begin <= merged.back().end) {
          merged.back().end = std::max(merged.back().end, end);
        } else {
          merged.push_back({y, begin, end});
        }
      };
      const int grow = half_width[std::abs(from - y)];
      auto kept = row.begin();
      for (int index = row_start[from]; index < row_start[from + 1]; ++index) {
        const int begin = std::max(0, runs[index].begin - grow);
        for (; kept != row.end() && kept->begin <= begin; ++kept) add(kept->begin, kept->end);
        add(begin, std::min(width, runs[index].end + grow));
      }
      for (; kept != row.end(); ++kept) add(kept->begin, kept->end);
      row.swap(merged);
    }
    dilated.insert(dilated.end(), row.begin(), row.end());
  }
  return dilated;
}

Runs erode(const Runs& runs, int radius, int height, int width) {
  if (std::ranges::adjacent_find(runs, {}, &Run::y) == runs.end()) {
    return erode_single_runs(runs, radius, height, width);
  }
  return complement(dilate(complement(runs, height, width), radius, height, width), height, width);
}

Runs intersect(const Runs& first, const Runs& second) {
  Runs common;
  for (auto a = first.begin(), b = second.begin(); a != first.end() && b != second.end();) {
    const int begin = std::max(a->begin, b->begin), end = std::min(a->end, b->end);
    if (a->y == b->y && begin < end) common.push_back({a->y, begin, end});
    ++(a->y < b->y || (a->y == b->y && a->end < b->end) ? a : b);
  }
  return common;
}

}  // namespace rf
