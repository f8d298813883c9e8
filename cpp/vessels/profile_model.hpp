// A model of a vessel's profile: a flat dip with a light reflex along its middle, on a sloping
// background, under Gaussian blur.
#pragma once

#include <array>

#include "vessels/profile.hpp"

namespace rf {

// The reflex is a Gaussian ridge whose sigma is a set share of the width. Lengths are in pixels.
enum Parameter { kLevel, kSlope, kDepth, kReflex, kCentre, kWidth, kBlur, kParameters };

using ProfileModel = std::array<double, kParameters>;

// For the least-squares step from a model.
struct NormalEquations {
  std::array<ProfileModel, kParameters> matrix;  // its upper triangle
  ProfileModel right;
  double squares;  // the sum of the residuals'
};

NormalEquations linearise(const Profile& profile, const ProfileModel& model);

}  // namespace rf
