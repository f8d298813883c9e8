#include "masks/components.hpp"

#include "base/disjoint_sets.hpp"

namespace rf {

Labels label(const Runs& runs, Connectivity connectivity) {
  const int count = runs.size(), slack = connectivity == Connectivity::kEight;
  DisjointSets sets(count);
  for (int index = 0, above = 0; index < count; ++index) {
    const Run& run = runs[index];
    while (runs[above].y < run.y - 1 ||
           (runs[above].y < run.y && runs[above].end + slack <= run.begin)) {
      ++above;
    }
    for (int other = above; runs[other].y < run.y && runs[other].begin < run.end + slack; ++other) {
      sets.join(index, other);
    }
  }
  Labels labels;
  labels.of_run = std::move(sets).labels(labels.count);
  return labels;
}

std::vector<Runs> components(const Runs& runs, Connectivity connectivity) {
  const Labels labels = label(runs, connectivity);
  std::vector<Runs> parts(labels.count);
  for (std::size_t i = 0; i < runs.size(); ++i) parts[labels.of_run[i]].push_back(runs[i]);
  return parts;
}

Runs without_islands(const Runs& runs, int min_area) {
  const Labels labels = label(runs, Connectivity::kEight);
  std::vector<int> areas(labels.count);
  for (std::size_t i = 0; i < runs.size(); ++i)
    areas[labels.of_run[i]] += runs[i].end - runs[i].begin;
  Runs kept;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (areas[labels.of_run[i]] >= min_area) kept.push_back(runs[i]);
  }
  return kept;
}

Runs largest_solid(const Runs& runs, int height, int width) {
  Runs largest;
  std::int64_t largest_area = 0;
  for (Runs& part : components(runs, Connectivity::kFour)) {
    if (area(part) <= largest_area) continue;
    largest_area = area(part);
    largest = std::move(part);
  }
  const Runs gaps = complement(largest, height, width);
  const Labels labels = label(gaps, Connectivity::kFour);
  std::vector<bool> is_open(labels.count);
  for (std::size_t i = 0; i < gaps.size(); ++i) {
    const Run& gap = gaps[i];
    if (gap.y == 0 || gap.y == height - 1 || gap.begin == 0 || gap.end == width) {
      is_open[labels.of_run[i]] = true;
    }
  }
  Runs outside;
  for (std::size_t i = 0; i < gaps.size(); ++i) {
    if (is_open[labels.of_run[i]]) outside.push_back(gaps[i]);
  }
  return complement(outside, height, width);
}

}  // namespace rf
