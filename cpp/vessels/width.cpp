#include "vessels/width.hpp"

#include <numbers>

#include "base/parallel.hpp"
#include "vessels/profile_model.hpp"

namespace rf {
namespace {

// Gaussian elimination for the first `unknowns`; the others do not move.
std::optional<ProfileModel> solve(NormalEquations equations, int unknowns) {
  auto& [matrix, right, squares] = equations;
  for (int i = 0; i < unknowns; ++i) {
    if (!(matrix[i][i] > 0)) return std::nullopt;
    const double inverse = 1 / matrix[i][i];
    for (int below = i + 1; below < unknowns; ++below) {
      const double factor = matrix[i][below] * inverse;
      for (int j = below; j < unknowns; ++j) matrix[below][j] -= factor * matrix[i][j];
      right[below] -= factor * right[i];
    }
  }
  ProfileModel step{};
  for (int i = unknowns - 1; i >= 0; --i) {
    for (int j = i + 1; j < unknowns; ++j) right[i] -= matrix[i][j] * step[j];
    step[i] = right[i] / matrix[i][i];
  }
  return step;
}

// Draws a parameter towards `mean`, as one more sample would.
void add_prior(NormalEquations& equations, const ProfileModel& model, Parameter parameter,
               double mean, double weight) {
  equations.matrix[parameter][parameter] += weight;
  equations.right[parameter] += weight * (mean - model[parameter]);
}

// Blur can hide a reflex, and a thin vessel's width. Priors then decide: a faint reflex, and the
// site's width. They count for more as the residuals grow.
std::optional<ProfileModel> gauss_newton_step(NormalEquations equations, const ProfileModel& model,
                                              double variance, double expected_width,
                                              int unknowns) {
  constexpr double kReflexMean = 0.13;  // depths
  constexpr double kReflexSpread = 0.2;
  constexpr double kMinMisfit = 0.03;
  constexpr double kHeld = 1e9;
  const double depth = model[kDepth];
  // No real profile follows the model more closely, however smooth blur has made it.
  variance = std::max(variance, std::pow(kMinMisfit * depth, 2));
  const double reflex_spread = kReflexSpread * depth;
  add_prior(equations, model, kReflex, kReflexMean * depth,
            variance / (reflex_spread * reflex_spread));
  add_prior(equations, model, kWidth, expected_width, variance / (expected_width * expected_width));
  const std::optional<ProfileModel> step = solve(equations, unknowns);
  if (!step || (model[kReflex] + (*step)[kReflex]) * depth >= 0) return step;
  // A reflex never deepens the dip.
  add_prior(equations, model, kReflex, 0, kHeld);
  return solve(equations, unknowns);
}

// The residuals' sum of squares after a step, to first order in the model.
double squares_after(const NormalEquations& equations, const ProfileModel& step) {
  double squares = equations.squares;
  for (int i = 0; i < kParameters; ++i) {
    squares += step[i] * (equations.matrix[i][i] * step[i] - 2 * equations.right[i]);
    for (int j = i + 1; j < kParameters; ++j)
      squares += 2 * step[i] * equations.matrix[i][j] * step[j];
  }
  return std::max(0.0, squares);
}

WidthFit result_of(const ProfileModel& model, const Site& site, double variance) {
  constexpr double kMinSignalToNoise = 3;
  constexpr double kMinNoise = 1e-6;
  const double blurred_share = std::erf(model[kWidth] / (2 * std::numbers::sqrt2 * model[kBlur]));
  const double noise = std::max(kMinNoise, std::sqrt(variance));
  const double signal_to_noise = std::abs(model[kDepth]) * blurred_share / noise;
  const bool is_in_place = std::abs(model[kCentre]) < site.width / 2 + site.blur;
  if (!(signal_to_noise > kMinSignalToNoise && model[kLevel] > 0 && is_in_place)) return {};
  return {model[kWidth], model[kBlur], model[kDepth] / model[kLevel], signal_to_noise};
}

WidthFit fit_site(const Photograph& photo, Mask vessels, Mask field, Site site, double length,
                  bool fits_blur) {
  constexpr double kMaxGrowth = 1.4;
  const auto fit_here = [&] {
    const std::optional<Profile> profile = sample_profile(photo, vessels, field, site, length);
    return profile ? fit_width(*profile, site, fits_blur) : WidthFit{};
  };
  const WidthFit fit = fit_here();
  if (!(fit.width > kMaxGrowth * site.width)) return fit;
  // The mask was too thin, so the profile showed too little background.
  site.width = fit.width;
  return fit_here();
}

}  // namespace

WidthFit fit_width(const Profile& profile, const Site& site, bool fits_blur) {
  constexpr int kMaxSteps = 8;
  constexpr double kMinDepth = 1e-4;
  // Of the width and the blur, in one step:
  constexpr double kMaxChange = 0.3;
  constexpr double kSettled = 0.02;
  ProfileModel model{1, 0, 0, 0, 0, site.width, site.blur};
  // With the shape held, the model is linear.
  const std::optional<ProfileModel> start = solve(linearise(profile, model), kReflex);
  if (!start) return {};
  for (int i = 0; i < kParameters; ++i) model[i] += (*start)[i];

  double variance = 0;
  for (int steps = 0; steps < kMaxSteps; ++steps) {
    if (!(std::abs(model[kDepth]) > kMinDepth)) return {};
    const NormalEquations equations = linearise(profile, model);
    variance = equations.squares / profile.count;
    const auto step =
        gauss_newton_step(equations, model, variance, site.width, fits_blur ? kParameters : kBlur);
    if (!step) return {};
    const ProfileModel& by = *step;
    const double change =
        std::max({std::abs(by[kWidth]) / model[kWidth], std::abs(by[kCentre]) / model[kWidth],
                  std::abs(by[kBlur]) / model[kBlur]});
    if (!std::isfinite(change)) return {};
    const double share = kMaxChange / std::max(kMaxChange, change);
    for (int i = 0; i < kParameters; ++i) model[i] += share * by[i];
    if (change >= kSettled) continue;
    variance = squares_after(equations, by) / profile.count;
    break;
  }
  return result_of(model, site, variance);
}

std::vector<WidthFit> fit_widths(const Photograph& photo, Mask vessels, Mask field,
                                 const std::vector<Site>& sites, double length, bool fits_blur,
                                 int threads) {
  constexpr int kWorkPerSite = 2000;
  std::vector<WidthFit> fits(sites.size());
  parallel_rows(sites.size(), kWorkPerSite, threads, [&](int first, int last) {
    for (int index = first; index < last; ++index) {
      if (index + 1 < last) prefetch_profile(photo, vessels, sites[index + 1], length);
      fits[index] = fit_site(photo, vessels, field, sites[index], length, fits_blur);
    }
  });
  return fits;
}

}  // namespace rf
