// The photograph's green across a vessel.
#pragma once

#include <optional>

#include "vessels/geometry.hpp"

namespace rf {

// Where to look. Lengths are in pixels.
struct Site {
  Point position, tangent;
  double width;  // roughly the vessel's
  double blur;   // roughly the sigma of its edges
};

constexpr int kMaxProfileSamples = 48;

// Samples along the normal. Levels are in units of their mean.
struct Profile {
  int count;
  float offsets[kMaxProfileSamples];  // from the centre line
  float levels[kMaxProfileSamples];
};

// Averaged over `length` along the vessel. It stops short of other vessels and of the field's edge,
// and is empty if that leaves too little background on a side, or if all is black.
std::optional<Profile> sample_profile(const Photograph& photo, Mask vessels, Mask field,
                                      const Site& site, double length);

// Fetches roughly what `sample_profile` will read, which is scattered over many rows.
void prefetch_profile(const Photograph& photo, Mask vessels, const Site& site, double length);

}  // namespace rf
