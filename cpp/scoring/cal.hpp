// Connectivity, area and length (Dharmawan et al. 2019, equations 28-30), and clDice.
#pragma once

#include "base/image.hpp"

namespace rf {

// A score with nothing in its denominator is NaN.
struct CalTerms {
  double connectivity, area, length, cl_dice;
};

// Both masks are first cut to `region`, where it has data.
CalTerms cal_terms(Mask prediction, Mask truth, Mask region, int threads);

}  // namespace rf
