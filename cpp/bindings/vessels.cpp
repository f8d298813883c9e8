#include "bindings/folders.hpp"
#include "vessels/graph.hpp"
#include "vessels/width.hpp"

namespace rf::bindings {
namespace {

// The rows of NumPy's structured arrays.
struct PointRow {
  double row, column, tangent_row, tangent_column, curvature_per_px, mask_width_px;
  std::int32_t segment;
};

struct SegmentRow {
  std::int32_t vessel, start_junction, end_junction;
  bool is_ring;
};

struct JunctionRow {
  double row, column;
};

template <class Row>
Array<Row> table_of(const std::vector<Row>& rows) {
  return Array<Row>(rows.size(), rows.data());
}

py::tuple trace(const Array<bool>& vessels, std::array<int, 4> box, double diameter, int threads) {
  const Box frame{box[0], box[1], box[2], box[3]};
  require(frame.height() > 0 && frame.width() > 0, "the box is empty");
  require(diameter >= 1, "expected a diameter of a pixel or more");
  const Mask mask = view(vessels);
  const VesselGraph graph =
      without_gil([&] { return trace_vessels(mask, frame, diameter, threads); });
  std::vector<PointRow> points;
  std::vector<SegmentRow> segments;
  std::vector<JunctionRow> junctions;
  for (int vessel = 0; vessel < std::ssize(graph.vessels); ++vessel) {
    for (const Segment& segment : graph.vessels[vessel]) {
      for (const auto& [position, tangent, curvature, width] : segment.points) {
        points.push_back({position.imag(), position.real(), tangent.imag(), tangent.real(),
                          curvature, width, int(segments.size())});
      }
      segments.push_back({vessel, segment.from, segment.to, segment.is_ring});
    }
  }
  for (const Point position : graph.junctions)
    junctions.push_back({position.imag(), position.real()});
  return py::make_tuple(table_of(points), table_of(segments), table_of(junctions));
}

// `table` has a row for each site: row, column, the tangent's row and column, width and blur.
Array<WidthFit> widths_at(const py::object& source, const Array<bool>& vessels,
                          const Array<bool>& fov, const Array<double>& table, double length,
                          bool fits_blur, int threads) {
  const Photograph photo = photograph(source);
  const Mask mask = view_like(vessels, photo);
  const Mask field = view_like(fov, photo);
  const auto rows = view(table);
  require(rows.width == 6, "expected six columns");
  std::vector<Site> sites;
  for (int index = 0; index < rows.height; ++index) {
    const double* row = rows.row(index);
    require(std::all_of(row, row + 6, [](double value) { return std::isfinite(value); }),
            "sites must be finite");
    require(row[4] > 0 && row[5] > 0, "widths and blurs must be positive");
    sites.push_back({{row[1], row[0]}, {row[3], row[2]}, row[4], row[5]});
  }
  return table_of(without_gil(
      [&] { return fit_widths(photo, mask, field, sites, length, fits_blur, threads); }));
}

}  // namespace

void bind_vessels(py::module_& module) {
  PYBIND11_NUMPY_DTYPE(PointRow, row, column, tangent_row, tangent_column, curvature_per_px,
                       mask_width_px, segment);
  PYBIND11_NUMPY_DTYPE(SegmentRow, vessel, start_junction, end_junction, is_ring);
  PYBIND11_NUMPY_DTYPE(JunctionRow, row, column);
  PYBIND11_NUMPY_DTYPE(WidthFit, width, blur, contrast, signal_to_noise);
  module.def("trace_vessels", trace);
  module.def("fit_widths", widths_at);
}

}  // namespace rf::bindings
