#include "masks/skeleton.hpp"

#include <bit>
#include <functional>
#include <utility>

namespace rf {
namespace {

using Word = std::uint64_t;  // 64 pixels of a row, the leftmost in bit 0

// Bit-sliced counts over four conditions.
struct Tally {
  Tally(Word a, Word b, Word c, Word d)
      : any(a | b | c | d),
        two_or_more((a & b) | (c & d) | ((a | b) & (c | d))),
        all(a & b & c & d) {}

  Word any, two_or_more, all;
};

// The pixels of `*word` that one of the two alternating passes removes.
Word removable(const Word* word, int stride, bool is_second_pass) {
  const auto east = [](const Word* at) { return at[0] >> 1 | at[1] << 63; };
  const auto west = [](const Word* at) { return at[0] << 1 | at[-1] >> 63; };
  const Word e = east(word), ne = east(word - stride), n = word[-stride], nw = west(word - stride);
  const Word w = west(word), sw = west(word + stride), s = word[stride], se = east(word + stride);

  const Tally crossings(~e & (ne | n), ~n & (nw | w), ~w & (sw | s), ~s & (se | e));
  const Tally first(e | ne, n | nw, w | sw, s | se), second(ne | n, nw | w, sw | s, se | e);
  const Word keeps_topology = crossings.any & ~crossings.two_or_more;
  const Word is_no_end = first.two_or_more & second.two_or_more & ~(first.all & second.all);
  const Word is_sheltered = is_second_pass ? (sw | s | ~nw) & w : (ne | n | ~se) & e;
  return *word & keeps_topology & is_no_end & ~is_sheltered;
}

// Words with a margin of empty ones all round.
void pack(const Runs& runs, View<Word> words) {
  for (const Run& run : runs) {
    for (int x = run.begin; x < run.end;) {
      const int count = std::min(run.end - x, 64 - x % 64);
      words(run.y + 1, x / 64 + 1) |= ~Word{0} >> (64 - count) << x % 64;
      x += count;
    }
  }
}

Runs unpack(View<const Word> words) {
  Runs runs;
  for (int y = 1; y + 1 < words.height; ++y) {
    for (int column = 1; column + 1 < words.width; ++column) {
      for (Word rest = words(y, column); rest; rest &= rest - 1) {
        const int x = 64 * (column - 1) + std::countr_zero(rest);
        if (runs.empty() || runs.back().y != y - 1 || runs.back().end != x) {
          runs.push_back({y - 1, x, x});
        }
        ++runs.back().end;
      }
    }
  }
  return runs;
}

}  // namespace

Runs skeletonize(const Runs& shape, int height, int width) {
  Plane<Word> words(height + 2, divide_up(width, 64) + 2);
  pack(shape, words);
  const int stride = words.width;

  // A word is settled once both passes have seen it with nothing changing around it.
  // The lists are appended to without branches, which would be mispredicted half the time.
  std::vector<std::uint16_t> passes_due(words.size());  // bytes could alias the other lists
  const auto capacity =
      1 + std::ranges::count_if(words.data, words.data + words.size(), std::identity{});
  std::vector<int> active(capacity), next(capacity);
  std::vector<std::pair<int, Word>> removals(capacity);
  int queued = 0;
  const auto wake = [&](int index) {
    const bool has_pixels = words.data[index] != 0;
    next[queued] = index;
    queued += has_pixels & (passes_due[index] == 0);
    passes_due[index] += has_pixels * (2 - passes_due[index]);
  };
  for (int index = 0; index < int(words.size()); ++index) wake(index);

  for (bool is_second_pass = false; queued > 0; is_second_pass = !is_second_pass) {
    active.swap(next);
    int changed = 0;
    for (const int index : std::span(active).first(std::exchange(queued, 0))) {
      const Word removed = removable(words.data + index, stride, is_second_pass);
      removals[changed] = {index, removed};
      changed += removed != 0;
      next[queued] = index;
      queued += --passes_due[index] != 0;
    }
    for (const auto& [index, removed] : std::span(removals).first(changed)) {
      words.data[index] ^= removed;
      const auto wake_column = [&](int middle) {
        for (const int word : {middle - stride, middle, middle + stride}) wake(word);
      };
      wake_column(index);
      if (removed & 1) wake_column(index - 1);
      if (removed >> 63) wake_column(index + 1);
    }
  }
  return unpack(words);
}

}  // namespace rf
