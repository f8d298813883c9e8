// Rewrites many sums of pixels so that they share work.
//
// Two terms that recur at the same displacement, wherever they stand, become one term of a new
// plane that holds their sum at every pixel. Digital lines repeat few patterns, so a few such
// planes shorten all the edges of a filter bank severalfold.
#pragma once

#include <vector>

namespace rf {

// The value of `plane`, `lag` rows above and `shift` columns right of the pixel at hand.
// Plane 0 is the image; plane i + 1 is partial sum i.
struct Term {
  int plane, lag, shift;
  bool negative;
};

using Sum = std::vector<Term>;

// first + second, where `first` is never negative. No lag or shift is negative.
struct Partial {
  Term first, second;
};

// Rewrites `sums` in place, and returns the partial sums, each after those that it reads.
std::vector<Partial> share_sums(std::vector<Sum>& sums);

}  // namespace rf
