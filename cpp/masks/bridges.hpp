// Joins the pieces of a thresholded probability map along its most probable paths.
#pragma once

#include "base/image.hpp"

namespace rf {

// The pieces are the eight-connected components above `threshold`. A path may cross other pixels
// that are above `faintest`. Each costs -log(probability) times the length of the step onto it.
//
// Every pixel goes to the piece that reaches it most cheaply (Dijkstra). The largest piece takes
// none: the others come to it, which is far less work. Where two pieces' territories touch, their
// paths make a bridge that costs the sum of both. Bridges up to `max_cost` are then built cheapest
// first, between pieces that are not yet joined (Kruskal).
//
// Returns the bridges' pixels, some more than once. `faintest` must not be negative.
std::vector<Pixel> find_bridges(View<const float> probability, float threshold, float faintest,
                                double max_cost, int threads);

}  // namespace rf
