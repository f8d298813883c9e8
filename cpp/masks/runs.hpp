// Masks as horizontal runs.
#pragma once

#include <span>
#include <vector>

#include "base/image.hpp"

namespace rf {

struct Run {
  int y, begin, end;
};

using Runs = std::vector<Run>;  // in raster order

// The first index in [from, to) whose byte is not zero, or is zero; `to` if there is none.
int first_set(const std::uint8_t* row, int from, int to);
int first_clear(const std::uint8_t* row, int from, int to);

Runs runs_of(Mask mask, int threads = 1);
Runs runs_above(View<const float> values, float threshold, int threads);
Runs complement(const Runs& runs, int height, int width);
void paint(std::span<const Run> runs, std::uint8_t value, View<std::uint8_t> out);
// 1 on the runs, and 0 elsewhere.
void draw(const Runs& runs, View<std::uint8_t> out, int threads = 1);
std::span<const Run> rows_between(const Runs& runs, int first, int last);
Box bounds(const Runs& runs);
std::int64_t area(const Runs& runs);

}  // namespace rf
