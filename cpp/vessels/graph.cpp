#include "vessels/graph.hpp"

#include "base/parallel.hpp"
#include "vessels/pinholes.hpp"

namespace rf {
namespace {

// For each vessel, the arms by which it enters its branches.
std::vector<std::vector<int>> follow_courses(const Junctions& junctions) {
  std::vector<std::vector<int>> courses;
  std::vector<bool> is_taken = junctions.is_link;
  // A vessel that closes on itself has no unpaired arm to start from, so those come last.
  for (const bool takes_closed : {false, true}) {
    for (int start = 0; start < std::ssize(junctions.arms); ++start) {
      if (junctions.arms[start].partner != kNoPartner && !takes_closed) continue;
      std::vector<int> course;
      for (int arm = start; arm != kNoPartner && !is_taken[arm / 2];
           arm = junctions.arms[arm ^ 1].partner) {
        is_taken[arm / 2] = true;
        course.push_back(arm);
      }
      if (!course.empty()) courses.push_back(std::move(course));
    }
  }
  return courses;
}

}  // namespace

VesselGraph trace_vessels(Mask mask, Box frame, double diameter, int threads) {
  Runs runs;
  for (const Run& run : runs_of(mask)) {
    const int begin = std::max(run.begin, frame.left);
    const int end = std::min(run.end, frame.right);
    if (run.y < frame.top || run.y >= frame.bottom || begin >= end) continue;
    runs.push_back({run.y - frame.top, begin - frame.left, end - frame.left});
  }
  Plane<std::uint8_t> filled(frame.height(), frame.width());
  paint(runs, 1, filled);
  const BranchTree tree = trace_branches(filled, fill_pinholes(filled, runs, diameter));
  const Junctions junctions = find_junctions(filled, tree, diameter);
  const std::vector<std::vector<int>> courses = follow_courses(junctions);
  VesselGraph graph{std::vector<Vessel>(courses.size()), junctions.positions};
  parallel_for(courses.size(), threads, [&](int index, int) {
    graph.vessels[index] = trace_centre_line(filled, tree, junctions, courses[index], diameter);
  });
  return graph;
}

}  // namespace rf
