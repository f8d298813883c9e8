#include "bank/dolph_chebyshev.hpp"

#include <cmath>
#include <numbers>
#include <sstream>
#include <stdexcept>

namespace rf {
namespace {

using std::numbers::pi;

// Calls visit(y, x, distance across the vessel) for each pixel of the support within `radius`.
template <class Visit>
void for_support(double width, double length, double angle, int radius, Visit visit) {
  constexpr double kTieSlack = 1e-9;  // pixels lie exactly on the edge at 30 and 60 degrees
  const double cos = std::cos(angle), sin = std::sin(angle);
  for (int y = -radius; y <= radius; ++y) {
    for (int x = -radius; x <= radius; ++x) {
      const double across = x * cos - y * sin, along = x * sin + y * cos;
      if (std::abs(across) <= width / 2 + kTieSlack && std::abs(along) <= length / 2 + kTieSlack) {
        visit(y, x, across);
      }
    }
  }
}

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw std::invalid_argument(message.str());
}

}  // namespace

int dolph_chebyshev_size(double width, double length, int angles) {
  int radius = 0;
  for (int index = 0; index < angles; ++index) {
    for_support(width, length, index * pi / angles, int(std::hypot(width, length) / 2) + 1,
                [&](int y, int x, double) { radius = std::max({radius, y, x}); });
  }
  return 2 * radius + 1;
}

void dolph_chebyshev_kernel(double scale, double width, double length, int index, int angles,
                            View<double> kernel) {
  if (!(scale > 2.0 / 3 && scale <= width / 2)) {
    refuse("scales must lie above 2/3 and at most at width / 2 = ", width / 2, "; got ", scale);
  }
  const double cutoff = (width + 1) / 2 - 0.75 * scale;
  const double z = (width - 1) * std::acosh(1 / std::abs(std::cos(pi * cutoff / width)));
  const double beta = std::cosh(z / width);
  const double ripple = 2 * std::exp(-z) / (1 + std::exp(-2 * z));  // 1 / cosh z, without overflow

  const int radius = kernel.height / 2;
  const auto each = [&](auto visit) {
    for_support(width, length, index * pi / angles, radius, [&](int y, int x, double across) {
      visit(kernel(y + radius, x + radius), across);
    });
  };
  std::fill_n(kernel.data, kernel.size(), 0.0);
  double sum = 0, positive = 0;
  int pixels = 0, plateau = 0;
  each([&](double& weight, double across) {
    // The paper's cosine as a sine, which is exactly 0 on the centre line however large beta is.
    const double a = -beta * std::sin(pi * across / (width + 1));
    plateau += std::abs(a) > 1;
    weight = std::abs(a) > 1 ? 1 : std::abs(std::cos(width * std::acos(a))) * ripple;
    sum += weight;
    ++pixels;
  });
  if (plateau == 0) {
    refuse("scales holds ", scale, ", which leaves no plateau pixel at ", 180.0 * index / angles,
           " degrees with width ", width, " and length ", length, "; use a smaller scale");
  }
  each([&](double& weight, double) { positive += std::max(0.0, weight -= sum / pixels); });
  each([&](double& weight, double) { weight /= positive; });
}

}  // namespace rf
