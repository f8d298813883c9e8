// A vessel's width before the photograph's blur, from a fit of the model in profile_model.hpp.
#pragma once

#include "vessels/profile.hpp"

namespace rf {

// All NaN where the profile shows no such dip.
struct WidthFit {
  double width = NAN, blur = NAN;  // in pixels
  double contrast = NAN;           // the dip's depth over the background; negative for a ridge
  double signal_to_noise = NAN;    // its depth after the blur, over the residuals' root mean square
};

// Least squares, from the site's width and blur. The blur stays as it is unless `fits_blur`.
WidthFit fit_width(const Profile& profile, const Site& site, bool fits_blur);

// Samples each site's profile, over `length` along its vessel, and fits it.
std::vector<WidthFit> fit_widths(const Photograph& photo, Mask vessels, Mask field,
                                 const std::vector<Site>& sites, double length, bool fits_blur,
                                 int threads);

}  // namespace rf
