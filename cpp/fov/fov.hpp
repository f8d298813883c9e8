// The field of view: the part of the frame that shows retina.
#pragma once

#include "base/image.hpp"
#include "masks/runs.hpp"

namespace rf {

enum class FovStatus { kOk, kNoBorder, kDoubtful };

struct Fov {
  Runs inside;
  FovStatus status;
  double center_y, center_x, radius;  // in pixels; (0, 0) is the first pixel's centre
};

// Takes the centre and the radius from the bounding box.
Fov fov_from_runs(Runs inside, FovStatus status);

// Fits an aperture's outline to the LoG edges, so a gap in the border cannot leak.
Fov detect_fov(const Photograph& photo, int threads);

// The recipe of Dharmawan et al. 2019: LoG, stretch, Otsu, fill, subtract the border.
Fov detect_fov_by_log(const Photograph& photo, int threads);

// The colour rule: bright enough, or colourful enough.
Fov detect_fov_by_color(const Photograph& photo, int threads);

}  // namespace rf
