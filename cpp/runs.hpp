// Masks as horizontal runs, and their connected components.
#pragma once

#include <span>
#include <vector>

#include "image.hpp"

namespace rf {

struct Run {
  int y, begin, end;
};

using Runs = std::vector<Run>;  // in raster order

// The first index in [from, to) whose byte is not zero, or is zero; `to` if there is none.
int first_set(const std::uint8_t* row, int from, int to);
int first_clear(const std::uint8_t* row, int from, int to);

Runs runs_of(Mask mask);
Runs complement(const Runs& runs, int height, int width);
void paint(const Runs& runs, std::uint8_t value, View<std::uint8_t> out);
void draw(const Runs& runs, View<std::uint8_t> out);  // 1 on the runs, 0 elsewhere
std::span<const Run> rows_between(const Runs& runs, int first, int last);
Box bounds(const Runs& runs);
std::int64_t area(const Runs& runs);

enum class Connectivity { kFour, kEight };

struct Labels {
  std::vector<int> of_run;  // from 0, in the order of each component's first run
  int count;
};

Labels label(const Runs& runs, Connectivity connectivity);
std::vector<Runs> components(const Runs& runs, Connectivity connectivity);

// The eight-connected components of at least `least` pixels.
Runs without_islands(const Runs& runs, int least);

// The largest four-connected component, with its holes filled.
Runs largest_solid(const Runs& runs, int height, int width);

}  // namespace rf
