// A function of two features, kept as a table.
#pragma once

#include "base/image.hpp"

namespace rf {

// Interpolates bilinearly. The table has at least 2 x 2 entries, which span -reach to reach in both
// features; rows follow `first`. Beyond that the edge's values hold.
void look_up(View<const float> table, float reach, View<const float> first,
             View<const float> second, int threads, View<float> out);

}  // namespace rf
