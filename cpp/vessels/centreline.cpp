#include "vessels/centreline.hpp"

#include "vessels/distances.hpp"
#include "vessels/smoothing.hpp"
#include "vessels/tips.hpp"

namespace rf {
namespace {

// Shares of the field's diameter.
constexpr double kPointSpacing = 0.006;
constexpr double kPositionSigma = 0.006;
constexpr double kCurvatureSigma = 0.016;  // a second derivative needs a wider window

constexpr double kMinCurvatureLength = 4;  // sigmas

// A branch as its vessel passes along it.
struct Stretch {
  std::vector<Point> lead_in;
  std::vector<Point> body;  // the part of the skeleton that junctions and tips leave in place
  std::vector<Point> lead_out;
  double radius;
  // Distances along the vessel.
  double start = 0, body_start = 0, body_end = 0, end = 0;
};

double typical_radius(Mask mask, const Path& path) {
  constexpr int kSamples = 4;
  double sum = 0;
  for (int sample = 1; sample <= kSamples; ++sample) {
    sum += clearance(mask, path[path.size() * sample / (kSamples + 1)]);
  }
  return sum / kSamples;
}

// The way from the last of these points to the vessel's tip.
std::vector<Point> way_to_tip(Mask mask, const std::vector<Point>& body, Point fallback,
                              double radius) {
  const int last = body.size() - 1;
  const int behind = std::max<int>(0, last - 2 * radius - 4);
  const Point outward = unit(last > 0 ? body[last] - body[behind] : fallback);
  return follow_to_tip(mask, body[last], outward, radius);
}

Stretch stretch_from(int entry, Mask mask, const BranchTree& tree, const Junctions& junctions) {
  constexpr double kHookRadii = 1.5;
  const Branch& branch = tree.branches[entry / 2];
  Path path = branch.path;
  if (entry % 2) std::ranges::reverse(path);
  const Arm& in = junctions.arms[entry];
  const Arm& out = junctions.arms[entry ^ 1];
  const bool starts_at_tip = in.junction == kFreeEnd && !branch.is_ring();
  const bool ends_at_tip = out.junction == kFreeEnd && !branch.is_ring();

  Stretch stretch;
  stretch.radius = typical_radius(mask, path);
  const int last = path.size() - 1;
  const int hook = std::min<int>(kHookRadii * stretch.radius + 1, last / 3);
  const int first_kept = starts_at_tip ? hook : in.margin;
  const int last_kept = last - (ends_at_tip ? hook : out.margin);
  for (int index = first_kept; index <= last_kept; ++index)
    stretch.body.push_back(point_at(path[index]));

  const Point chord = point_at(path.back()) - point_at(path.front());
  if (starts_at_tip) {
    stretch.lead_in =
        way_to_tip(mask, {stretch.body.rbegin(), stretch.body.rend()}, -chord, stretch.radius);
    std::ranges::reverse(stretch.lead_in);
  } else if (in.junction != kFreeEnd) {
    stretch.lead_in = {junctions.positions[in.junction]};
  }
  if (ends_at_tip) {
    stretch.lead_out = way_to_tip(mask, stretch.body, chord, stretch.radius);
  } else if (out.junction != kFreeEnd) {
    stretch.lead_out = {junctions.positions[out.junction]};
  }
  return stretch;
}

// A vessel goes straight across the junctions that it passes. Notes where each stretch lies.
Polyline join(std::vector<Stretch>& stretches) {
  for (std::size_t index = 1; index < stretches.size(); ++index) {
    const Point halfway = (stretches[index - 1].body.back() + stretches[index].body.front()) / 2.0;
    stretches[index - 1].lead_out = {halfway};
    stretches[index].lead_in = {};
  }
  Polyline line;
  double reached = 0;
  for (Stretch& stretch : stretches) {
    stretch.start = reached;
    for (const Point point : stretch.lead_in) line.add(point);
    line.add(stretch.body.front());
    stretch.body_start = line.length();
    for (std::size_t i = 1; i < stretch.body.size(); ++i) line.add(stretch.body[i]);
    stretch.body_end = line.length();
    for (const Point point : stretch.lead_out) line.add(point);
    stretch.end = line.length();
    reached = stretch.end;
  }
  return line;
}

double width_across(Mask mask, const CurvePoint& point, double radius) {
  const double limit = 4 * radius + 4;
  const Point normal = normal_to(point.tangent);
  const double width = ray_length(mask, point.position, normal, limit) +
                       ray_length(mask, point.position, -normal, limit);
  return width > 0 ? width : NAN;
}

}  // namespace

std::vector<Segment> trace_centre_line(Mask mask, const BranchTree& tree,
                                       const Junctions& junctions, const std::vector<int>& course,
                                       double diameter) {
  std::vector<Stretch> stretches;
  for (const int entry : course) stretches.push_back(stretch_from(entry, mask, tree, junctions));
  const Polyline line = join(stretches);
  const SmoothCurve curve(line, kPositionSigma * diameter);
  const SmoothCurve smoother(line, kCurvatureSigma * diameter);
  const bool has_curvature = line.length() >= kMinCurvatureLength * kCurvatureSigma * diameter;

  std::vector<Segment> segments;
  for (std::size_t index = 0; index < course.size(); ++index) {
    const int entry = course[index];
    const Stretch& stretch = stretches[index];
    Segment segment{junctions.arms[entry].junction,
                    junctions.arms[entry ^ 1].junction,
                    tree.branches[entry / 2].is_ring(),
                    {}};
    const double length = stretch.end - stretch.start;
    const int pieces = std::max<int>(2, std::ceil(length / (kPointSpacing * diameter)));
    const double step = length / pieces;
    for (int piece = 0; piece <= pieces; ++piece) {
      const double distance = stretch.start + piece * step;
      const CurvePoint point = curve.at(distance);
      // Half a step of slack gives even the shortest body a point.
      const bool is_in_body = distance >= stretch.body_start - 0.501 * step &&
                              distance <= stretch.body_end + 0.501 * step;
      segment.points.push_back({point.position, point.tangent,
                                has_curvature ? smoother.at(distance).curvature : NAN,
                                is_in_body ? width_across(mask, point, stretch.radius) : NAN});
    }
    segments.push_back(std::move(segment));
  }
  return segments;
}

}  // namespace rf
