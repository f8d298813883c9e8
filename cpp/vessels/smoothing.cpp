#include "vessels/smoothing.hpp"

namespace rf {
namespace {

constexpr double kMinLength = 1e-9;

}  // namespace

void Polyline::add(Point point) {
  distances_.push_back(points_.empty() ? 0 : length() + length_of(point - points_.back()));
  points_.push_back(point);
}

std::vector<Point> Polyline::resample(int pieces) const {
  std::vector<Point> samples;
  std::size_t after = 0;
  for (int piece = 0; piece <= pieces; ++piece) {
    const double distance = length() * piece / pieces;
    while (after + 1 < points_.size() && distances_[after] < distance) ++after;
    const std::size_t before = after == 0 ? 0 : after - 1;
    const double gap = std::max(kMinLength, distances_[after] - distances_[before]);
    const double share = (distance - distances_[before]) / gap;
    samples.push_back(points_[before] + share * (points_[after] - points_[before]));
  }
  return samples;
}

SmoothCurve::SmoothCurve(const Polyline& line, double sigma) {
  constexpr int kSamplesPerSigma = 6;
  constexpr int kMinPieces = 2;  // a parabola needs three points
  constexpr double kReach = 3;   // sigmas
  const int pieces = std::max<int>(kMinPieces, std::ceil(kSamplesPerSigma * line.length() / sigma));
  step_ = std::max(kMinLength, line.length() / pieces);
  samples_ = line.resample(pieces);
  for (int offset = 0; offset <= pieces && offset * step_ <= kReach * sigma; ++offset) {
    const double sigmas = offset * step_ / sigma;
    weights_.push_back(std::exp(-sigmas * sigmas / 2));
  }
}

CurvePoint SmoothCurve::at(double distance) const {
  constexpr double kAlmostHalf = 0.499;  // a stretch's middle often lies just between two samples
  const int last = samples_.size() - 1;
  const int centre = std::min<int>(last, distance / step_ + kAlmostHalf);
  const int reach = weights_.size() - 1;
  // The normal equations for a + b t + c t^2, where t counts samples from the centre.
  double moments[5] = {};
  Point sums[3] = {};
  for (int index = std::max(0, centre - reach); index <= std::min(last, centre + reach); ++index) {
    const double t = index - centre;
    const double weight = weights_[std::abs(index - centre)];
    const double terms[5] = {weight, weight * t, weight * t * t, weight * t * t * t,
                             weight * t * t * t * t};
    const Point offset = samples_[index] - samples_[centre];
    for (int power = 0; power < 5; ++power) moments[power] += terms[power];
    for (int power = 0; power < 3; ++power) sums[power] += terms[power] * offset;
  }
  // Cramer's rule, from the cofactors of the symmetric matrix.
  const auto [m0, m1, m2, m3, m4] = moments;
  const double c00 = m2 * m4 - m3 * m3;
  const double c01 = m2 * m3 - m1 * m4;
  const double c02 = m1 * m3 - m2 * m2;
  const double c11 = m0 * m4 - m2 * m2;
  const double c12 = m1 * m2 - m0 * m3;
  const double c22 = m0 * m2 - m1 * m1;
  const double determinant = m0 * c00 + m1 * c01 + m2 * c02;
  const Point a = (c00 * sums[0] + c01 * sums[1] + c02 * sums[2]) / determinant;
  const Point b = (c01 * sums[0] + c11 * sums[1] + c12 * sums[2]) / determinant;
  const Point c = (c02 * sums[0] + c12 * sums[1] + c22 * sums[2]) / determinant;

  const double t = distance / step_ - centre;
  const Point velocity = b + 2 * t * c;
  const double speed = length_of(velocity);
  const double curvature =
      speed > kMinLength ? cross(velocity, 2.0 * c) / (speed * speed * speed) : 0;
  return {samples_[centre] + a + t * b + t * t * c, unit(velocity), curvature};
}

}  // namespace rf
