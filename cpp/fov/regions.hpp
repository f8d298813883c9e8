// Regions of the thumbnail, and what they look like.
#pragma once

#include "fov/thumbnail.hpp"
#include "masks/runs.hpp"

namespace rf {

// Medians over a region.
struct Appearance {
  Appearance(const Thumbnail& thumbnail, const Runs& region);

  float brightness() const { return std::ranges::max(colour); }
  bool is_reddish() const;

  std::array<float, 3> colour;
  float slope;
};

template <class Test>
Runs cells_where(const Thumbnail& thumbnail, const Runs& among, Test test) {
  Plane<std::uint8_t> chosen(thumbnail.height, thumbnail.width);
  for (const Run& run : among) {
    for (int x = run.begin; x < run.end; ++x) chosen(run.y, x) = test(run.y, x);
  }
  return runs_of(chosen);
}

// Small, sharp-edged pieces of surround that reach into the field: notches and masked labels.
// `step` is the change of level across the field's border.
Runs find_notches(const Thumbnail& thumbnail, const Runs& field, const Appearance& surround,
                  float step);

// For apertures of no known shape, and slivers of rim: what stands out sharply from a dark corner.
// Empty if nothing does.
Runs find_lit_region(const Thumbnail& thumbnail);

}  // namespace rf
