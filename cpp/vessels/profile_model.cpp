#include "vessels/profile_model.hpp"

#include <numbers>

namespace rf {
namespace {

// Four samples at a time, which every processor can do, and all with the same rounding.
constexpr int kLanes = 4;
using Floats = float __attribute__((vector_size(kLanes * sizeof(float))));

static_assert(kMaxProfileSamples % kLanes == 0);

constexpr float kReflexSigma = 0.15f;  // widths
constexpr float kPeakDensity = std::numbers::inv_sqrtpi / std::numbers::sqrt2;

Floats load(const float* from) {
  Floats values;
  std::memcpy(&values, from, sizeof values);
  return values;
}

// exp(-z^2 / 2), as the 32nd power of a short series; within 1e-5.
Floats bell(Floats z) {
  constexpr float kMaxSquare = 36;
  const Floats square = z * z;
  const Floats u = (square < kMaxSquare ? square : kMaxSquare) * (1.0f / 64);
  Floats power = 1 - u * (1 - u * (0.5f - u * (1.0f / 6)));
  for (int squarings = 0; squarings < 5; ++squarings) power *= power;
  return power;
}

// A blurred step: the standard normal distribution, by Abramowitz and Stegun's 26.2.16.
struct Edge {
  explicit Edge(Floats distance) : z(distance), density(kPeakDensity * bell(z)) {
    const Floats t = 1 / (1 + 0.33267f * (z < 0 ? -z : z));
    const Floats tail = density * t * (0.4361836f + t * (-0.1201676f + t * 0.9372980f));
    cumulative = z < 0 ? tail : 1 - tail;
  }

  Floats z, density, cumulative;
};

}  // namespace

NormalEquations linearise(const Profile& profile, const ProfileModel& model) {
  constexpr int kResidual = kParameters;
  const float level = model[kLevel];
  const float slope = model[kSlope];
  const float depth = model[kDepth];
  const float reflex = model[kReflex];
  const float centre = model[kCentre];
  const float width = model[kWidth];
  const float blur = model[kBlur];
  const float per_width = 1 / width;
  const float per_blur = 1 / blur;
  // Blur spreads the ridge, and lowers its peak.
  const float own_sigma = kReflexSigma * width;
  const float per_sigma = 1 / std::sqrt(own_sigma * own_sigma + blur * blur);
  const float peak = own_sigma * per_sigma;

  // Each sample's derivatives, and then its residual.
  Floats terms[kParameters + 1][kMaxProfileSamples / kLanes];
  const int blocks = divide_up(profile.count, kLanes);
  for (int block = 0; block < blocks; ++block) {
    const Floats index = Floats{0, 1, 2, 3} + float(block * kLanes);
    const Floats offset = load(profile.offsets + block * kLanes);
    const Edge left((offset - centre + width / 2) * per_blur);
    const Edge right((offset - centre - width / 2) * per_blur);
    const Floats dip = left.cumulative - right.cumulative;
    const Floats z = (offset - centre) * per_sigma;
    const Floats ridge = peak * bell(z);
    const Floats light = reflex * ridge;
    const Floats spreading = light * (z * z - 1);  // by the logarithm of the ridge's sigma
    const Floats observed = load(profile.levels + block * kLanes);
    const auto set = [&](int term, Floats value) {
      terms[term][block] = index < float(profile.count) ? value : 0;
    };
    set(kLevel, Floats{} + 1);
    set(kSlope, offset);
    set(kDepth, -dip);
    set(kReflex, ridge);
    set(kCentre, depth * per_blur * (left.density - right.density) + light * z * per_sigma);
    set(kWidth, (light + spreading * (peak * peak)) * per_width -
                    depth * per_blur / 2 * (left.density + right.density));
    set(kBlur, (depth * (left.z * left.density - right.z * right.density) +
                spreading * (1 - peak * peak)) *
                   per_blur);
    set(kResidual, observed - (level + slope * offset - depth * dip + light));
  }

  NormalEquations equations{};
#pragma GCC unroll 8
  for (int i = 0; i <= kResidual; ++i) {
    Floats products[kResidual + 1] = {};
    for (int block = 0; block < blocks; ++block) {
      for (int j = i; j <= kResidual; ++j) products[j] += terms[i][block] * terms[j][block];
    }
    const auto total = [&](int j) {
      return (products[j][0] + products[j][1]) + (products[j][2] + products[j][3]);
    };
    for (int j = i; j < kParameters; ++j) equations.matrix[i][j] = total(j);
    if (i == kResidual) {
      equations.squares = total(kResidual);
    } else {
      equations.right[i] = total(kResidual);
    }
  }
  return equations;
}

}  // namespace rf
