#include "vessels/junctions.hpp"

#include <numbers>
#include <tuple>

#include "base/disjoint_sets.hpp"
#include "vessels/distances.hpp"

namespace rf {
namespace {

constexpr double kDegree = std::numbers::pi / 180;

// How an arm leaves its fork, judged on a stretch just clear of it.
struct Heading {
  Point middle, direction;
  double radius;
};

int margin_of(const Branch& branch, const Fork& fork) {
  constexpr double kMarginRadii = 1.5;
  return std::min<int>(std::ceil(kMarginRadii * fork.radius), (branch.path.size() - 1) / 2);
}

Heading heading_of(Mask mask, const Branch& branch, int side, const Fork& fork, double diameter) {
  constexpr double kStretch = 0.015;  // of the field's diameter
  const int last = branch.path.size() - 1;
  const auto pixel = [&](int index) { return branch.path[side == 0 ? index : last - index]; };
  const int near = margin_of(branch, fork);
  const int far = std::min<int>(last, near + std::ceil(kStretch * diameter));
  const Point from = point_at(pixel(near));
  const Point to = point_at(pixel(far));
  return {(from + to) / 2.0, unit(to - from), clearance(mask, pixel((near + far) / 2))};
}

// The angle through which a vessel would turn to come in by one arm and leave by the other.
double turn(const Heading& in, const Heading& out) {
  const Point across = unit(out.middle - in.middle);
  return angle_between(-in.direction, across) + angle_between(across, out.direction);
}

// Thinning draws a shallow crossing as two forks with a shared stretch between them.
bool is_shallow_crossing(int index, const BranchTree& tree,
                         const std::vector<std::vector<int>>& arms_at_fork,
                         const std::vector<Heading>& headings) {
  constexpr double kMaxLength = 6;  // times the sum of the forks' radii
  constexpr double kMaxTurn = 40 * kDegree;
  const Branch& branch = tree.branches[index];
  const double radii = tree.forks[branch.forks[0]].radius + tree.forks[branch.forks[1]].radius;
  if (path_length(branch.path) > kMaxLength * radii) return false;
  std::vector<Heading> others[2];
  for (const int side : {0, 1}) {
    for (const int arm : arms_at_fork[branch.forks[side]]) {
      if (arm / 2 != index) others[side].push_back(headings[arm]);
    }
    if (others[side].size() != 2) return false;
  }
  const auto passes = [&](int in, int out) {
    return turn(others[0][in], others[1][out]) < kMaxTurn;
  };
  return (passes(0, 0) && passes(1, 1)) || (passes(0, 1) && passes(1, 0));
}

std::vector<bool> find_links(const BranchTree& tree, const std::vector<Heading>& headings) {
  std::vector<std::vector<int>> arms_at_fork(tree.forks.size());
  for (int arm = 0; arm < std::ssize(headings); ++arm) {
    const int fork = tree.branches[arm / 2].forks[arm % 2];
    if (fork != kFreeEnd) arms_at_fork[fork].push_back(arm);
  }
  std::vector<bool> is_link(tree.branches.size());
  for (int index = 0; index < std::ssize(tree.branches); ++index) {
    const Branch& branch = tree.branches[index];
    const auto [first, last] = branch.forks;
    if (first == kFreeEnd || last == kFreeEnd) continue;
    const bool discs_overlap =
        path_length(branch.path) < tree.forks[first].radius + tree.forks[last].radius;
    is_link[index] = discs_overlap || is_shallow_crossing(index, tree, arms_at_fork, headings);
  }
  return is_link;
}

// Greedily, the likeliest pair first.
void pair_arms(const std::vector<int>& meeting, const std::vector<Heading>& headings,
               std::vector<Arm>& arms) {
  constexpr double kMaxTurnAtFork = 55 * kDegree;
  constexpr double kMaxTurnAtCrossing = 100 * kDegree;
  constexpr double kWidthWeight = 1;  // radians for a factor of e
  constexpr int kMaxArms = 12;        // more is a tangle, with no course to follow
  constexpr double kCostSteps = 1e6;  // rounding lets the arms' order settle a tie
  if (meeting.size() > kMaxArms) return;
  const double max_turn = meeting.size() == 3 ? kMaxTurnAtFork : kMaxTurnAtCrossing;
  std::vector<std::tuple<long, int, int>> pairs;
  for (const int in : meeting) {
    for (const int out : meeting) {
      if (in / 2 >= out / 2) continue;
      const double angle = turn(headings[in], headings[out]);
      const double mismatch = std::abs(std::log(headings[in].radius / headings[out].radius));
      const double cost = angle + kWidthWeight * mismatch;
      if (angle < max_turn) pairs.emplace_back(std::lround(kCostSteps * cost), in, out);
    }
  }
  std::ranges::sort(pairs);
  for (const auto& [cost, in, out] : pairs) {
    if (arms[in].partner != kNoPartner || arms[out].partner != kNoPartner) continue;
    arms[in].partner = out;
    arms[out].partner = in;
  }
}

// Numbers the junctions, puts each at the mean of its forks, and returns each fork's junction.
std::vector<int> merge_forks(const BranchTree& tree, Junctions& junctions) {
  DisjointSets sets(tree.forks.size());
  for (std::size_t index = 0; index < tree.branches.size(); ++index) {
    const auto [first, last] = tree.branches[index].forks;
    if (junctions.is_link[index]) sets.join(first, last);
  }
  int count = 0;
  const std::vector<int> junction_of = std::move(sets).labels(count);
  junctions.positions.resize(count);
  std::vector<double> members(count);
  for (std::size_t fork = 0; fork < tree.forks.size(); ++fork) {
    junctions.positions[junction_of[fork]] += point_at(tree.forks[fork].pixel);
    ++members[junction_of[fork]];
  }
  for (int junction = 0; junction < count; ++junction)
    junctions.positions[junction] /= members[junction];
  return junction_of;
}

}  // namespace

Junctions find_junctions(Mask mask, const BranchTree& tree, double diameter) {
  const int arm_count = 2 * tree.branches.size();
  Junctions junctions;
  junctions.arms.resize(arm_count);
  std::vector<Heading> headings(arm_count);
  for (int arm = 0; arm < arm_count; ++arm) {
    const Branch& branch = tree.branches[arm / 2];
    const int fork = branch.forks[arm % 2];
    if (fork == kFreeEnd) continue;
    junctions.arms[arm].margin = margin_of(branch, tree.forks[fork]);
    headings[arm] = heading_of(mask, branch, arm % 2, tree.forks[fork], diameter);
  }
  junctions.is_link = find_links(tree, headings);
  const std::vector<int> junction_of = merge_forks(tree, junctions);

  std::vector<std::vector<int>> arms_at(junctions.positions.size());
  for (int arm = 0; arm < arm_count; ++arm) {
    const int fork = tree.branches[arm / 2].forks[arm % 2];
    if (fork == kFreeEnd || junctions.is_link[arm / 2]) continue;
    junctions.arms[arm].junction = junction_of[fork];
    arms_at[junction_of[fork]].push_back(arm);
  }
  for (const std::vector<int>& meeting : arms_at) pair_arms(meeting, headings, junctions.arms);
  return junctions;
}

}  // namespace rf
