#include "bank/shared_sums.hpp"

#include <algorithm>
#include <cstdint>
#include <tuple>

namespace rf {
namespace {

// A plane costs two loads, a store and room in the cache, so it must save more terms than this.
constexpr int kPlaneCost = 4;
constexpr int kMaxPlanes = 127;
// Pairs are sought among this many following terms, which keeps planning linear in kernel size.
// More saves a few terms, but pairs that span many rows cost more than that in the cache.
constexpr int kReach = 5;
constexpr int kCandidatesPerRound = 12;

// Equal for pairs that differ only by position and overall sign.
std::uint64_t pattern_of(const Term& a, const Term& b) {
  std::uint64_t key = a.negative != b.negative;
  for (const int field : {a.plane, b.plane, b.lag - a.lag, b.shift - a.shift}) {
    key = key << 12 | (field + 2048);
  }
  return key;
}

bool reads_before(const Term& a, const Term& b) {
  return std::tie(a.lag, a.shift, a.plane) < std::tie(b.lag, b.shift, b.plane);
}

std::size_t reach_end(const Sum& sum, std::size_t from) {
  return std::min(sum.size(), from + 1 + kReach);
}

// The commonest patterns, counting pairs that overlap.
std::vector<std::uint64_t> common_patterns(const std::vector<Sum>& sums) {
  struct Count {
    std::uint64_t pattern = 0;
    int pairs = 0;
  };
  std::size_t slots = 1;
  for (const Sum& sum : sums) slots += sum.size() * std::min<std::size_t>(sum.size(), 2 * kReach);
  std::vector<Count> table(slots);
  for (const Sum& sum : sums) {
    for (std::size_t i = 0; i < sum.size(); ++i) {
      for (std::size_t j = i + 1; j < reach_end(sum, i); ++j) {
        const std::uint64_t pattern = pattern_of(sum[i], sum[j]);
        std::size_t slot = (pattern * 0x9e3779b97f4a7c15 >> 32) * slots >> 32;
        while (table[slot].pairs && table[slot].pattern != pattern) slot = (slot + 1) % slots;
        table[slot] = {pattern, table[slot].pairs + 1};
      }
    }
  }
  std::erase_if(table, [](const Count& count) { return count.pairs <= kPlaneCost; });
  std::sort(table.begin(), table.end(), [](const Count& a, const Count& b) {
    return std::tie(b.pairs, a.pattern) < std::tie(a.pairs, b.pattern);
  });
  std::vector<std::uint64_t> patterns;
  for (const Count& count : table) {
    if (patterns.size() < kCandidatesPerRound) patterns.push_back(count.pattern);
  }
  return patterns;
}

// Calls found(i, j) for pairs of the pattern that share no term, and counts them.
template <class Found>
int match(const Sum& sum, std::uint64_t pattern, Found found) {
  int pairs = 0;
  std::uint64_t taken = 0;  // bit k stands for term i + k
  for (std::size_t i = 0; i < sum.size(); ++i) {
    for (std::size_t j = i + 1; !(taken & 1) && j < reach_end(sum, i); ++j) {
      if (taken >> (j - i) & 1 || pattern_of(sum[i], sum[j]) != pattern) continue;
      taken |= 1 | std::uint64_t{1} << (j - i);
      found(i, j);
      ++pairs;
    }
    taken >>= 1;
  }
  return pairs;
}

Partial substitute(std::vector<Sum>& sums, std::uint64_t pattern, int plane) {
  Partial partial{};
  for (Sum& sum : sums) {
    match(sum, pattern, [&](std::size_t i, std::size_t j) {
      Term &a = sum[i], &b = sum[j];
      const int lag = a.lag, shift = std::min(a.shift, b.shift);
      partial = {{a.plane, 0, a.shift - shift, false},
                 {b.plane, b.lag - lag, b.shift - shift, a.negative != b.negative}};
      a = {plane, lag, shift, a.negative};
      b.plane = -1;
    });
    std::erase_if(sum, [](const Term& term) { return term.plane < 0; });
    std::sort(sum.begin(), sum.end(), reads_before);
  }
  return partial;
}

}  // namespace

std::vector<Partial> share_sums(std::vector<Sum>& sums) {
  for (Sum& sum : sums) std::sort(sum.begin(), sum.end(), reads_before);
  std::vector<Partial> partials;
  while (partials.size() < kMaxPlanes) {
    std::uint64_t best = 0;
    int best_saving = kPlaneCost;
    for (const std::uint64_t pattern : common_patterns(sums)) {
      int saved = 0;
      for (const Sum& sum : sums) saved += match(sum, pattern, [](std::size_t, std::size_t) {});
      if (saved > best_saving) {
        best = pattern;
        best_saving = saved;
      }
    }
    if (best_saving == kPlaneCost) break;
    partials.push_back(substitute(sums, best, partials.size() + 1));
  }
  return partials;
}

}  // namespace rf
