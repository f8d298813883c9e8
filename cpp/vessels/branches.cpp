#include "vessels/branches.hpp"

#include <bit>
#include <cmath>
#include <map>
#include <utility>

#include "masks/skeleton.hpp"
#include "vessels/distances.hpp"

namespace rf {
namespace {

// Round the compass, so that step k + 4 undoes step k and the odd steps are diagonal.
constexpr Pixel kSteps[8] = {{0, 1}, {1, 1}, {1, 0}, {1, -1}, {0, -1}, {-1, -1}, {-1, 0}, {-1, 1}};

constexpr int kNone = -1;

using Chain = std::vector<int>;  // a path, by the numbers of its pixels

// The skeleton's pixels, numbered in raster order, and the links between them.
class Skeleton {
 public:
  explicit Skeleton(const Runs& runs) {
    nodes_.reserve(area(runs));
    for (const Run& run : runs) {
      for (int x = run.begin; x < run.end; ++x) nodes_.push_back({.pixel = {run.y, x}});
    }
    for (int k = 0; k < 4; ++k) find_neighbours(k);
    for (Node& node : nodes_) renew_links(node);
  }

  Pixel pixel(int number) const { return nodes_[number].pixel; }
  int degree(int number) const { return nodes_[number].degree; }

  Path path_of(const Chain& chain) const {
    Path path;
    path.reserve(chain.size());
    for (const int number : chain) path.push_back(pixel(number));
    return path;
  }

  void erase(int number) {
    Node& node = nodes_[number];
    for (int k = 0; k < 8; ++k) {
      const int other = std::exchange(node.neighbours[k], kNone);
      if (other == kNone) continue;
      nodes_[other].neighbours[opposite(k)] = kNone;
      renew_links(nodes_[other]);
    }
    renew_links(node);
  }

  // Every chain between two pixels of a degree other than 2, and then every ring.
  std::vector<Chain> chains() {
    std::vector<Chain> found;
    for (Node& node : nodes_) node.unwalked = node.links;
    for (const bool rings : {false, true}) {
      for (int start = 0; start < std::ssize(nodes_); ++start) {
        if ((degree(start) == 2) != rings) continue;
        while (nodes_[start].unwalked) found.push_back(walk(start));
      }
    }
    return found;
  }

 private:
  struct Node {
    Pixel pixel;
    int neighbours[8] = {kNone, kNone, kNone, kNone, kNone, kNone, kNone, kNone};
    std::uint8_t links = 0, unwalked = 0;  // a bit for each step
    std::uint8_t degree = 0;
  };

  static int opposite(int k) { return (k + 4) % 8; }

  // A step keeps the raster order, so one sweep finds all the pixels that it joins.
  void find_neighbours(int k) {
    const auto place = [](int y, int x) { return (std::int64_t{y} << 32) + x; };
    const auto place_of = [&](int number) { return place(pixel(number).y, pixel(number).x); };
    const int last = nodes_.size() - 1;
    int other = 0;
    for (int number = 0; number <= last; ++number) {
      const std::int64_t wanted = place_of(number) + place(kSteps[k].y, kSteps[k].x);
      while (other < last && place_of(other) < wanted) ++other;
      if (place_of(other) != wanted) continue;
      nodes_[number].neighbours[k] = other;
      nodes_[other].neighbours[opposite(k)] = number;
    }
  }

  // A diagonal step counts only where no two straight ones make it, so corners form no triangles.
  static void renew_links(Node& node) {
    unsigned present = 0;
    for (int k = 0; k < 8; ++k) present |= unsigned{node.neighbours[k] != kNone} << k;
    const unsigned straight = present & 0b01010101;
    node.links = present & ~(straight << 1 | straight >> 1 | straight << 7);
    node.degree = std::popcount(node.links);
  }

  Chain walk(int at) {
    Chain chain{at};
    do {
      const int k = std::countr_zero(nodes_[at].unwalked);
      nodes_[at].unwalked &= ~(1 << k);
      at = nodes_[at].neighbours[k];
      nodes_[at].unwalked &= ~(1 << opposite(k));
      chain.push_back(at);
    } while (degree(at) == 2 && nodes_[at].unwalked);
    return chain;
  }

  std::vector<Node> nodes_;
};

// Thinning grows a spur into each corner and bump of a vessel's outline.
void prune_spurs(Skeleton& skeleton, Mask mask) {
  constexpr double kMaxSpurRadii = 1.6;
  std::vector<Chain> spurs;
  for (Chain& chain : skeleton.chains()) {
    if (skeleton.degree(chain.front()) == 1) std::ranges::reverse(chain);
    if (skeleton.degree(chain.front()) < 3 || skeleton.degree(chain.back()) != 1) continue;
    const double radius = clearance(mask, skeleton.pixel(chain.front()));
    if (path_length(skeleton.path_of(chain)) < kMaxSpurRadii * radius + 1)
      spurs.push_back(std::move(chain));
  }
  for (const Chain& spur : spurs) {
    for (std::size_t i = 1; i < spur.size(); ++i) skeleton.erase(spur[i]);
  }
}

}  // namespace

double path_length(const Path& path) {
  double length = 0;
  for (std::size_t i = 1; i < path.size(); ++i) {
    length += path[i].y != path[i - 1].y && path[i].x != path[i - 1].x ? std::sqrt(2) : 1;
  }
  return length;
}

BranchTree trace_branches(Mask mask, const Runs& runs) {
  Skeleton skeleton(skeletonize(runs, mask.height, mask.width));
  prune_spurs(skeleton, mask);

  BranchTree tree;
  std::map<int, int> fork_numbers;
  const auto fork_at = [&](int number) {
    if (skeleton.degree(number) < 3) return kFreeEnd;
    const Pixel pixel = skeleton.pixel(number);
    const auto [entry, is_new] = fork_numbers.try_emplace(number, tree.forks.size());
    if (is_new) tree.forks.push_back({pixel, clearance(mask, pixel)});
    return entry->second;
  };
  for (const Chain& chain : skeleton.chains()) {
    const int first = fork_at(chain.front());
    const int last = fork_at(chain.back());
    tree.branches.push_back({skeleton.path_of(chain), {first, last}});
  }
  return tree;
}

}  // namespace rf
