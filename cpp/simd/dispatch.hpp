// Picks the instruction set at run time.
#pragma once

#include <string>
#include <vector>

#include "simd/table.hpp"

namespace rf {

// Those that this build has and this CPU runs, best first.
std::vector<std::string> simd_targets();

const simd::Table& simd_target();

// The target's kernel for 8-bit convolutions that suits this CPU, or null if it has none.
using ConvolveRow = void (*)(const simd::ConvolutionRow&);
ConvolveRow convolve_row();

// Throws std::invalid_argument for a name that is not in simd_targets().
void set_simd_target(const std::string& name);

// Whether a shuffle of 16-bit lanes costs less than a load that straddles two cache lines.
bool shifts_lanes_quickly();

}  // namespace rf
