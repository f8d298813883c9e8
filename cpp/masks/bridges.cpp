#include "masks/bridges.hpp"

#include <cmath>
#include <numbers>
#include <queue>
#include <tuple>

#include "base/disjoint_sets.hpp"
#include "base/parallel.hpp"
#include "base/workspace.hpp"
#include "masks/components.hpp"

namespace rf {
namespace {

// A pixel in a piece's territory. It is kept once it has been reached by its cheapest path.
struct Reached {
  double cost;
  int y, x;
  int piece;
  int previous;  // an index into the list of reached pixels, or kInPiece

  auto operator<=>(const Reached&) const = default;
};

constexpr int kInPiece = -1;

struct Bridge {
  double cost;
  int first_rank, second_rank;  // they settle ties
  int first, second;            // the two reached pixels that touch

  auto operator<=>(const Bridge&) const = default;
};

template <class Visit>
void for_neighbours(int y, int x, int height, int width, Visit visit) {
  for (int row = std::max(0, y - 1); row < std::min(height, y + 2); ++row) {
    for (int column = std::max(0, x - 1); column < std::min(width, x + 2); ++column) {
      if (row == y && column == x) continue;
      visit(row, column, row != y && column != x ? std::numbers::sqrt2 : 1.0);
    }
  }
}

int largest_piece(const Runs& runs, const Labels& pieces) {
  std::vector<int> areas(pieces.count);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    areas[pieces.of_run[i]] += runs[i].end - runs[i].begin;
  }
  return std::ranges::max_element(areas) - areas.begin();
}

class Territories {
 public:
  Territories(View<const float> probability, float threshold, float faintest, double max_cost,
              int threads)
      : probability_(probability),
        threshold_(threshold),
        faintest_(faintest),
        max_cost_(max_cost),
        number_{reinterpret_cast<int*>(workspace(probability.size())), probability.height,
                probability.width} {
    parallel_rows(number_.height, number_.width, threads, [&](int first, int last) {
      std::fill(number_.row(first), number_.row(last), 0);
    });
  }

  void grow_from(const Runs& runs, const Labels& pieces) {
    largest_ = largest_piece(runs, pieces);
    for (std::size_t i = 0; i < runs.size(); ++i) {
      if (pieces.of_run[i] == largest_) continue;
      for (int x = runs[i].begin; x < runs[i].end; ++x) {
        claim({0, runs[i].y, x, pieces.of_run[i], kInPiece});
      }
    }
    for (std::size_t i = 0, count = reached.size(); i < count; ++i) spread_from(reached[i]);
    while (!offers_.empty()) {
      const Reached pixel = offers_.top();
      offers_.pop();
      if (number_(pixel.y, pixel.x) > 0) continue;
      claim(pixel);
      spread_from(pixel);
    }
  }

  std::vector<Reached> reached;
  std::vector<Bridge> bridges;

 private:
  void claim(const Reached& pixel) {
    reached.push_back(pixel);
    number_(pixel.y, pixel.x) = reached.size();
  }

  // The pieces' pixels in raster order, and then the others as they were reached.
  int rank(int index) const {
    const Reached& pixel = reached[index];
    if (pixel.previous != kInPiece) return index;
    return pixel.y * number_.width + pixel.x - int(number_.size());
  }

  void spread_from(const Reached pixel) {
    const int index = number_(pixel.y, pixel.x) - 1;
    for_neighbours(pixel.y, pixel.x, number_.height, number_.width, [&](int y, int x, double step) {
      const float value = probability_(y, x);
      // Most of the largest piece is never met, so its pixels are entered only when they are.
      if (value > threshold_ && number_(y, x) == 0) claim({0, y, x, largest_, kInPiece});
      if (const int other = number_(y, x) - 1; other >= 0) {
        const double cost = pixel.cost + reached[other].cost;
        if (reached[other].piece != pixel.piece && cost <= max_cost_) {
          bridges.push_back({cost, rank(other), rank(index), other, index});
        }
      } else if (value > faintest_ && value <= threshold_) {
        const double cost = pixel.cost - step * std::log(double{value});
        int& offer = number_(y, x);
        if (cost <= max_cost_ && (offer == 0 || cost < offered_costs_[-offer - 1])) {
          offered_costs_.push_back(cost);
          offer = -int(offered_costs_.size());
          offers_.push({cost, y, x, pixel.piece, index});
        }
      }
    });
  }

  View<const float> probability_;
  float threshold_, faintest_;
  double max_cost_;
  int largest_ = 0;
  // Counts from 1 in `reached`. Until then it counts from -1 in `offered_costs_`, or is 0.
  View<int> number_;
  std::vector<double> offered_costs_;
  std::priority_queue<Reached, std::vector<Reached>, std::greater<>> offers_;
};

}  // namespace

std::vector<Pixel> find_bridges(View<const float> probability, float threshold, float faintest,
                                double max_cost, int threads) {
  const Runs runs = runs_above(probability, threshold, threads);
  const Labels pieces = label(runs, Connectivity::kEight);
  Territories territories(probability, threshold, faintest, max_cost, threads);
  territories.grow_from(runs, pieces);

  std::vector<Pixel> pixels;
  const std::vector<Reached>& reached = territories.reached;
  DisjointSets trees(pieces.count);
  std::ranges::sort(territories.bridges);
  for (const Bridge& bridge : territories.bridges) {
    if (!trees.join(reached[bridge.first].piece, reached[bridge.second].piece)) continue;
    for (int index : {bridge.first, bridge.second}) {
      for (; reached[index].previous != kInPiece; index = reached[index].previous) {
        pixels.push_back({reached[index].y, reached[index].x});
      }
    }
  }
  return pixels;
}

}  // namespace rf
