// Turns a bank of two-level kernels into a short program of integer sums.
//
// At each angle the kernels share a support and have nested trenches, so a response is
// a * sum(support) + b * sum(trench). The support's sum is the one from the row above plus its
// lower edge less its upper edge; each trench is the previous one plus a rim of pixels, or is a
// running sum too. Those edges and rims then share partial sums (shared_sums.hpp).
#pragma once

#include <optional>
#include <vector>

#include "bank/kernels.hpp"
#include "bank/shared_sums.hpp"
#include "simd/table.hpp"

namespace rf {

struct TwoLevelPlan {
  int scales, angles, size;
  int running_trenches;
  bool fits_short_lanes;  // for 8-bit pixels
  int largest_support;
  std::vector<Partial> partials;
  std::vector<Sum> sums;  // in the order of `regions`; added terms first
  std::vector<simd::RegionSum> regions;
};

// Empty unless the kernels are two-level and nested, to within 2e-6 of a response.
std::optional<TwoLevelPlan> plan_two_level(const Kernels& kernels);

// A plan laid out in a window of rows, for one vector width.
struct TwoLevelLayout {
  TwoLevelLayout(const TwoLevelPlan& plan, int vector_bytes, bool long_lanes, int image_width);
  TwoLevelLayout(const TwoLevelLayout&) = delete;

  int strip_width;
  std::size_t row_bytes, window_bytes;
  std::vector<std::int32_t> terms;
  std::vector<simd::PartialSum> partials;
  simd::TwoLevelProgram program;  // points into this and into the plan
};

}  // namespace rf
