// Oriented filtering: the maximum over angles and the mean over scales (equations 11 and 12).
#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "bank/fourier_plan.hpp"
#include "bank/two_level_plan.hpp"
#include "base/limits.hpp"
#include "pixels/mirror.hpp"

namespace rf {

// In magnitude: the image rule's limit, with as much again to spare.
constexpr double kMaxFloat = 1 + 2 * kFloatOvershoot;

// Safe to use from many threads at once.
class Bank {
 public:
  explicit Bank(Kernels kernels);

  bool is_two_level() const { return two_level_.has_value(); }
  int radius() const { return kernels_.size / 2; }

  // Correlates with a mirrored border, in 0-1 units. `image` and `wanted` have the size of `out`.
  // Pixels outside `wanted` may be left unwritten. The bits do not depend on `threads`.
  void respond(GreyImage image, Mask wanted, int threads, View<float> out) const;

 private:
  void respond_by_sums(GreyImage image, Mask wanted, int threads, View<float> out) const;
  void respond_by_fourier(GreyImage image, Mask wanted, int threads, View<float> out) const;
  std::shared_ptr<const FourierSpectra> spectra_for(int size, int threads) const;

  Kernels kernels_;
  std::optional<TwoLevelPlan> two_level_;
  mutable std::mutex spectra_lock_;
  mutable std::shared_ptr<const FourierSpectra> last_spectra_;
};

}  // namespace rf
