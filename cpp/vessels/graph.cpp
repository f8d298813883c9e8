#include "vessels/graph.hpp"

#include <bit>
#include <cmath>
#include <map>

#include "base/disjoint_sets.hpp"
#include "masks/skeleton.hpp"

namespace rf {
namespace {

using Path = std::vector<Pixel>;

// Round the compass, so that step k + 4 undoes step k and the odd steps are diagonal.
constexpr Pixel kSteps[8] = {{0, 1}, {1, 1}, {1, 0}, {1, -1}, {0, -1}, {-1, -1}, {-1, 0}, {-1, 1}};

class Skeleton {
 public:
  explicit Skeleton(Mask mask)
      : runs_(skeletonize(runs_of(mask), mask.height, mask.width)),
        state_(mask.height + 2, mask.width + 2) {
    each([&](Pixel pixel) { state(pixel) = kPresent; });
  }

  void erase(Pixel pixel) { state(pixel) = 0; }
  int degree(Pixel pixel) const { return std::popcount(links(pixel)); }

  // Every path between two pixels of a degree other than 2, and then every ring.
  std::vector<Path> paths() {
    std::vector<Path> found;
    each([&](Pixel pixel) { state(pixel) &= kPresent; });
    for (const bool rings : {false, true}) {
      each([&](Pixel start) {
        if (!state(start) || (degree(start) == 2) != rings) return;
        while (unwalked(start)) found.push_back(walk(start));
      });
    }
    return found;
  }

 private:
  static constexpr std::uint16_t kPresent = 1 << 8;  // the bits below it mark walked steps

  template <class Visit>
  void each(Visit visit) {
    for (const Run& run : runs_) {
      for (int x = run.begin; x < run.end; ++x) visit(Pixel{run.y, x});
    }
  }

  std::uint16_t& state(Pixel pixel) const { return state_(pixel.y + 1, pixel.x + 1); }

  // A diagonal step counts only where no two straight ones make it, so corners form no triangles.
  unsigned links(Pixel pixel) const {
    unsigned present = 0;
    for (int k = 0; k < 8; ++k) {
      present |= unsigned{state({pixel.y + kSteps[k].y, pixel.x + kSteps[k].x}) != 0} << k;
    }
    const unsigned straight = present & 0x55;
    return present & ~(straight << 1 | straight >> 1 | straight << 7);
  }

  unsigned unwalked(Pixel pixel) const { return links(pixel) & ~state(pixel); }

  Path walk(Pixel at) {
    Path path{at};
    do {
      const int k = std::countr_zero(unwalked(at));
      state(at) |= 1 << k;
      at = {at.y + kSteps[k].y, at.x + kSteps[k].x};
      state(at) |= 1 << (k + 4) % 8;
      path.push_back(at);
    } while (degree(at) == 2 && unwalked(at));
    return path;
  }

  Runs runs_;
  Plane<std::uint16_t> state_;
};

double length_of(const Path& path) {
  double length = 0;
  for (std::size_t i = 1; i < path.size(); ++i) {
    length += path[i].y != path[i - 1].y && path[i].x != path[i - 1].x ? std::sqrt(2) : 1;
  }
  return length;
}

// Thinning grows a spur into each corner and bump of a vessel's outline.
bool prune_spurs(Skeleton& skeleton, std::vector<Path> paths, Mask mask) {
  std::vector<Path> spurs;
  for (Path& path : paths) {
    if (skeleton.degree(path.front()) == 1) std::ranges::reverse(path);
    if (skeleton.degree(path.front()) > 2 && skeleton.degree(path.back()) == 1 &&
        length_of(path) < 1.6 * clearance(mask, path.front()) + 1) {
      spurs.push_back(std::move(path));
    }
  }
  for (const Path& spur : spurs) {
    for (std::size_t i = 1; i < spur.size(); ++i) skeleton.erase(spur[i]);
  }
  return !spurs.empty();
}

}  // namespace

double clearance(Mask mask, Pixel pixel) {
  const int to_frame =
      1 + std::min({pixel.y, pixel.x, mask.height - 1 - pixel.y, mask.width - 1 - pixel.x});
  std::int64_t min_square = std::int64_t{to_frame} * to_frame;
  for (std::int64_t ring = 1; ring * ring < min_square; ++ring) {
    for (std::int64_t along = -ring; along <= ring; ++along) {
      if (!mask(pixel.y - ring, pixel.x + along) || !mask(pixel.y + ring, pixel.x + along) ||
          !mask(pixel.y + along, pixel.x - ring) || !mask(pixel.y + along, pixel.x + ring)) {
        min_square = std::min(min_square, ring * ring + along * along);
      }
    }
  }
  return std::sqrt(min_square);
}

VesselGraph trace_vessels(Mask mask) {
  Skeleton skeleton(mask);
  std::vector<Path> paths = skeleton.paths();
  if (prune_spurs(skeleton, paths, mask)) paths = skeleton.paths();

  std::map<std::pair<int, int>, int> forks;
  const auto fork_at = [&](Pixel pixel) {
    if (skeleton.degree(pixel) < 3) return kFreeEnd;
    return forks.try_emplace({pixel.y, pixel.x}, forks.size()).first->second;
  };
  VesselGraph graph{};
  for (Path& path : paths) {
    const Pixel first = path.front(), last = path.back();
    const int from = fork_at(first), to = fork_at(last);
    const bool is_link = from != kFreeEnd && to != kFreeEnd &&
                         length_of(path) < clearance(mask, first) + clearance(mask, last);
    graph.end_points += (skeleton.degree(first) == 1) + (skeleton.degree(last) == 1);
    graph.branches.push_back({std::move(path), from, to, is_link});
  }

  DisjointSets junctions(forks.size());
  for (const Branch& branch : graph.branches) {
    if (branch.is_link) junctions.join(branch.from, branch.to);
  }
  const std::vector<int> numbers = std::move(junctions).labels(graph.junctions);
  for (Branch& branch : graph.branches) {
    for (int* end : {&branch.from, &branch.to}) *end = *end == kFreeEnd ? kFreeEnd : numbers[*end];
  }
  return graph;
}

}  // namespace rf
