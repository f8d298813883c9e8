#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

namespace rf {

class DisjointSets {
 public:
  explicit DisjointSets(int members) : parent_(members) {
    std::iota(parent_.begin(), parent_.end(), 0);
  }

  // Whether they were apart.
  bool join(int first, int second) {
    const int a = root(first), b = root(second);
    parent_[std::max(a, b)] = std::min(a, b);
    return a != b;
  }

  // Numbers the sets from 0, in the order of their first members.
  std::vector<int> labels(int& count) && {
    count = 0;
    // A parent precedes its child, so it has its label by then.
    for (int index = 0; index < int(parent_.size()); ++index) {
      parent_[index] = parent_[index] == index ? count++ : parent_[parent_[index]];
    }
    return std::move(parent_);
  }

 private:
  int root(int member) {
    while (parent_[member] != member) member = parent_[member] = parent_[parent_[member]];
    return member;
  }

  std::vector<int> parent_;
};

}  // namespace rf
