#include "fov.hpp"

#include <cmath>

#include "fov_fit.hpp"
#include "morphology.hpp"

namespace rf {
namespace {

constexpr int kSmallestSide = 12;  // cells; the test for a step alone spans nine

// Medians over a region of the thumbnail.
struct Look {
  Look(const Thumbnail& thumbnail, const Runs& region) {
    const int stride = area(region) / 300 + 1;
    const auto median = [&](View<const float> plane) {
      std::vector<float> values;
      int x = 0;
      for (const Run& run : region) {
        for (x += run.begin; x < run.end; x += stride) {
          // The frame's outermost cells have no slope.
          values.push_back(
              plane(std::clamp(run.y, 1, plane.height - 2), std::clamp(x, 1, plane.width - 2)));
        }
        x -= run.end;
      }
      return quantile(std::move(values), 0.5);
    };
    for (int channel = 0; channel < 3; ++channel)
      colour[channel] = median(thumbnail.channels[channel]);
    slope = median(thumbnail.slope);
  }

  float brightness() const { return std::ranges::max(colour); }
  bool is_reddish() const { return colour[0] > 1.2f * colour[2] && colour[0] > colour[1]; }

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

Runs enlarge(const Runs& cells, int cell, int height, int width) {
  Runs pixels;
  for (const Run& run : cells) {
    for (int y = run.y * cell; y < std::min(height, (run.y + 1) * cell); ++y) {
      pixels.push_back({y, run.begin * cell, std::min(width, run.end * cell)});
    }
  }
  std::ranges::stable_sort(pixels, {}, &Run::y);
  return pixels;
}

// An outline, with the evidence for it.
struct Candidate {
  Outline outline;
  Runs cells;
  Look surround;
  float step;  // across the border
  std::vector<EdgePoint> border;
  double support;  // the share of the visible border that has an edge point
};

std::optional<Candidate> examine(const std::optional<Outline>& outline, const Thumbnail& thumbnail,
                                 const std::vector<EdgePoint>& points) {
  if (!outline) return std::nullopt;
  const int height = thumbnail.height, width = thumbnail.width;
  const Runs cells = outline->rasterise(1, height, width);
  const Runs outside = complement(dilate(cells, 2, height, width), height, width);
  if (area(cells) < 100 || area(outside) < 4) return std::nullopt;

  const auto border = outline->explained(points);
  const double perimeter = area(cells) - area(erode(cells, 1, height, width));
  const Look field(thumbnail, cells), surround(thumbnail, outside);
  const Candidate found{
      *outline, cells, surround, median_step(border), border, border.size() / perimeter};
  // An optic disc or a wide vessel in a crop has an edge too, but a ragged one, with retina behind.
  // The less of the border there is to see, the more the outside must look like a surround.
  const float light = surround.brightness() / field.brightness(),
              texture = surround.slope / found.step;
  const bool is_dark = light < 0.45f && texture < 0.02f && surround.slope <= 0.7f * field.slope;
  const bool is_blank =
      !surround.is_reddish() && texture < 0.01f && surround.slope < 0.7f * field.slope;
  const bool is_exact = found.support > 0.8 && border.size() > 1.3 * std::max(height, width) &&
                        area(cells) > 0.3 * height * width &&
                        (light < 0.6f || !surround.is_reddish());
  const double least_support = area(cells) < 0.2 * height * width && texture > 0.002f ? 0.7 : 0.3;
  if (found.support < least_support || !(is_dark || is_blank || is_exact)) return std::nullopt;
  return found;
}

// Small, sharp-edged pieces of surround that reach into the outline: notches and masked labels.
Runs bites(const Candidate& found, const Thumbnail& thumbnail) {
  const int height = thumbnail.height, width = thumbnail.width;
  const auto is_surround = [&](int y, int x) {
    for (int channel = 0; channel < 3; ++channel) {
      const float difference = thumbnail.channels[channel](y, x) - found.surround.colour[channel];
      if (std::abs(difference) > 0.1f * found.step) return false;
    }
    return true;
  };
  const Runs within = erode(found.cells, 1, height, width);
  const Runs rim = intersect(within, complement(erode(within, 1, height, width), height, width));
  if (area(cells_where(thumbnail, rim, is_surround)) < 3) return {};

  Plane<std::uint8_t> bitten(height, width);
  for (const Runs& part :
       components(cells_where(thumbnail, within, is_surround), Connectivity::kFour)) {
    if (area(part) < 6 || area(part) > 0.05 * area(within) || intersect(part, rim).empty())
      continue;
    const Runs grown = dilate(part, 2, height, width);
    const Runs fringe = intersect(intersect(grown, within), complement(part, height, width));
    if (Look(thumbnail, fringe).slope > 0.1f * found.step) paint(grown, 1, bitten);
  }
  return runs_of(bitten);
}

// For apertures of no known shape, and slivers of rim: what stands out sharply from a dark corner.
Runs lit_cells(const Thumbnail& thumbnail) {
  const int height = thumbnail.height, width = thumbnail.width;
  std::vector<float> sampled;
  for (int i = 0; i < height * width; i += 7)
    sampled.push_back(thumbnail.brightness(i / width, i % width));
  const float bright = quantile(std::move(sampled), 0.9);
  const float dark =
      std::min({thumbnail.brightness(0, 0), thumbnail.brightness(0, width - 1),
                thumbnail.brightness(height - 1, 0), thumbnail.brightness(height - 1, width - 1)});
  if (dark >= 0.35f * bright) return {};
  const auto is_lit = [&](int y, int x) {
    return thumbnail.brightness(y, x) > dark + 0.15f * (bright - dark);
  };
  const Runs lit =
      largest_solid(cells_where(thumbnail, complement({}, height, width), is_lit), height, width);
  const Runs within = erode(lit, 1, height, width);
  const Runs edge = intersect(lit, complement(within, height, width));
  const bool is_sharp = Look(thumbnail, edge).slope > 0.08f * (bright - dark);
  // A vessel across a corner is dark and sharp too, but it is neither black nor flat.
  const Look rest(thumbnail, complement(lit, height, width));
  const bool is_empty = dark < 0.1f * bright || rest.slope < 0.02f * (bright - dark);
  return is_sharp && is_empty ? within : Runs{};
}

Fov whole_frame(const Photograph& photo) {
  return fov_from_runs(complement({}, photo.height, photo.width), FovStatus::kNoBorder);
}

}  // namespace

Fov fov_from_runs(Runs inside, FovStatus status) {
  const Box box = bounds(inside);
  return {std::move(inside), status, (box.top + box.bottom - 1) / 2.0,
          (box.left + box.right - 1) / 2.0, std::max(box.height(), box.width()) / 2.0};
}

Fov detect_fov(const Photograph& photo, int threads) {
  const Thumbnail thumbnail(photo, threads);
  const int height = thumbnail.height, width = thumbnail.width, cell = thumbnail.cell;
  if (std::min(height, width) < kSmallestSide) return whole_frame(photo);

  const auto points = find_steps(thumbnail);
  auto found = examine(fit_ellipse(points, height, width), thumbnail, points);
  if (!found || found->support < 0.85) {
    // A panel around the eye is a rectangle too, so a rival must explain the same edge, or far
    // more.
    const auto rival = examine(fit_rectangle(points, height, width), thumbnail, points);
    const auto is_better = [&] {
      const double own = found->border.size(), more = rival->border.size() / own;
      return more > 3 || (more > 1 && rival->outline.explained(found->border).size() > 0.7 * own);
    };
    if (rival && (!found || is_better())) found = rival;
  }
  if (!found) {
    const Runs lit = lit_cells(thumbnail);
    if (lit.empty()) return whole_frame(photo);
    return fov_from_runs(enlarge(lit, cell, photo.height, photo.width), FovStatus::kDoubtful);
  }

  const Runs bitten = enlarge(bites(*found, thumbnail), cell, photo.height, photo.width);
  Runs inside = intersect(found->outline.rasterise(cell, photo.height, photo.width),
                          complement(bitten, photo.height, photo.width));
  const Oval& oval = found->outline.oval;
  return {std::move(inside), found->support < 0.45 ? FovStatus::kDoubtful : FovStatus::kOk,
          oval.y * cell - 0.5, oval.x * cell - 0.5,
          cell * std::max(oval.radius_x + oval.straight_x, oval.radius_y + oval.straight_y)};
}

}  // namespace rf
