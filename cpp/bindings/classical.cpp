#include "bindings/arrays.hpp"
#include "decision_table.hpp"
#include "frangi.hpp"
#include "line_detector.hpp"
#include "opening.hpp"
#include "surround.hpp"

namespace rf::bindings {
namespace {

template <class Value>
Array<float> frangi_of(const Array<Value>& grey, const std::vector<double>& sigmas, double beta,
                       double gamma, bool bright_vessels, int threads) {
  const auto in = view(grey);
  return produce<float>(in, [&](View<float> out) {
    frangi({in.data, kSampleOf<Value>}, sigmas, {beta, gamma, bright_vessels}, threads, out);
  });
}

template <class Value>
Array<Value> opened(const Array<Value>& grey, int radius, int threads) {
  const auto in = view(grey);
  return produce<Value>(in, [&](View<Value> out) { open_by_disc(in, radius, threads, out); });
}

}  // namespace

void bind_classical(py::module_& module) {
  module.def("frangi", frangi_of<std::uint8_t>);
  module.def("frangi", frangi_of<std::uint16_t>);
  module.def("frangi", frangi_of<float>);
  module.def("open_by_disc", opened<std::uint8_t>);
  module.def("open_by_disc", opened<std::uint16_t>);
  module.def("open_by_disc", opened<float>);
  module.def(
      "reflect_border", [](const Array<std::uint8_t>& grey, const Array<bool>& mask, int depth) {
        const auto in = view(grey);
        const Mask inside = view_like(mask, in);
        return produce<std::uint8_t>(in, [&](auto out) { reflect_border(in, inside, depth, out); });
      });
  module.def("continual_line_response", [](const Array<std::uint8_t>& grey,
                                           const Array<std::int32_t>& offsets, int threads) {
    const auto in = view(grey);
    const auto lines = view(offsets);
    require(lines.height <= simd::kMostAngles, "too many angles");
    return produce<float>(in, [&](auto out) { continual_line_response(in, lines, threads, out); });
  });
  module.def("look_up", [](const Array<float>& table, float reach, const Array<float>& first,
                           const Array<float>& second, int threads) {
    const auto entries = view(table), rows = view(first), columns = view_like(second, rows);
    require(entries.height > 1 && entries.width > 1, "the table is too small");
    return produce<float>(rows,
                          [&](auto out) { look_up(entries, reach, rows, columns, threads, out); });
  });
}

}  // namespace rf::bindings
