#include "scoring/cal.hpp"

#include <cmath>

#include "base/parallel.hpp"
#include "masks/components.hpp"
#include "masks/morphology.hpp"
#include "masks/skeleton.hpp"

namespace rf {
namespace {

constexpr int kTolerance = 2;  // the paper's alpha and beta

struct Tree {
  Runs pixels, widened, skeleton;
  int components;
};

double ratio(double part, double whole) { return whole > 0 ? part / whole : NAN; }

double common(const Runs& first, const Runs& second) { return area(intersect(first, second)); }

// The share of both trees' `part` that lies near the other tree.
double coincidence(const Tree& first, const Tree& second, Runs Tree::* part) {
  const double shared = common(first.*part, second.*part);  // which both other terms count
  return ratio(common(first.*part, second.widened) + common(second.*part, first.widened) - shared,
               area(first.*part) + area(second.*part) - shared);
}

}  // namespace

CalTerms cal_terms(Mask prediction, Mask truth, Mask region, int threads) {
  Tree found, wanted;
  parallel_for(2, truth.size() < 256 * 256 ? 1 : std::min(threads, 2), [&](int index, int) {
    Tree& tree = index ? wanted : found;
    tree.pixels = runs_of(index ? truth : prediction);
    if (region.data) tree.pixels = intersect(tree.pixels, runs_of(region));
    tree.widened = dilate(tree.pixels, kTolerance, truth.height, truth.width);
    tree.skeleton = skeletonize(tree.pixels, truth.height, truth.width);
    tree.components = label(tree.pixels, Connectivity::kEight).count;
  });
  const double surplus = ratio(std::abs(found.components - wanted.components), area(wanted.pixels));
  const double precision = ratio(common(found.skeleton, wanted.pixels), area(found.skeleton));
  const double recall = ratio(common(wanted.skeleton, found.pixels), area(wanted.skeleton));
  return {
      .connectivity = surplus > 1 ? 0 : 1 - surplus,
      .area = coincidence(found, wanted, &Tree::pixels),
      .length = coincidence(found, wanted, &Tree::skeleton),
      // A harmonic mean with a zero in it is zero, whatever the other term.
      .cl_dice = precision == 0 || recall == 0 ? 0 : 2 * precision * recall / (precision + recall)};
}

}  // namespace rf
