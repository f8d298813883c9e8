#include "base/limits.hpp"
#include "bindings/folders.hpp"
#include "filters/clahe.hpp"
#include "filters/decision_table.hpp"
#include "filters/frangi.hpp"
#include "filters/grey_opening.hpp"
#include "filters/line_detector.hpp"
#include "filters/log_contrast.hpp"
#include "filters/response.hpp"
#include "filters/surround.hpp"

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

void log_contrast_into(Array<float> planes, const Array<std::uint16_t>& levels,
                       const Array<bool>& mask, int threads) {
  const Mask inside = view(mask);
  const int channels = levels.ndim() == 3 && levels.shape(2) == 3 ? 3 : 1;
  require(levels.ndim() == 2 || channels == 3, "expected (H, W) or (H, W, 3)");
  require(levels.shape(0) == inside.height && levels.shape(1) == inside.width &&
              planes.size() == levels.size(),
          "shapes differ");
  const View<const std::uint16_t> in{levels.data(), inside.height, channels * inside.width};
  const View<float> out{planes.mutable_data(), channels * inside.height, inside.width};
  without_gil([&] { log_contrast(in, inside, threads, out); });
}

}  // namespace

void bind_filters(py::module_& module) {
  using py::arg;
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
    require(lines.height <= kMaxKernels, "too many angles");
    return produce<float>(in, [&](auto out) { continual_line_response(in, lines, threads, out); });
  });
  module.def("look_up", [](const Array<float>& table, float reach, const Array<float>& first,
                           const Array<float>& second, int threads) {
    const auto entries = view(table), rows = view(first), columns = view_like(second, rows);
    require(entries.height > 1 && entries.width > 1, "the table is too small");
    return produce<float>(rows,
                          [&](auto out) { look_up(entries, reach, rows, columns, threads, out); });
  });
  module.def("fill_surround", [](const Array<std::uint8_t>& grey, const Array<bool>& mask, int trim,
                                 int reach, int threads) {
    const auto in = view(grey);
    const Mask inside = view_like(mask, in);
    return produce<std::uint8_t>(
        in, [&](auto out) { fill_surround(in, inside, trim, reach, threads, out); });
  });
  // These work in place, so a converted copy of the first argument would lose the result.
  module.def(
      "clahe",
      [](Array<std::uint8_t> grey, const Array<bool>& mask, double clip, int tiles, int threads) {
        const auto out = writable(grey);
        const Mask inside = view_like(mask, out);
        without_gil([&] { clahe(out, inside, clip, tiles, threads); });
      },
      arg("grey").noconvert(), arg("mask"), arg("clip"), arg("tiles"), arg("threads"));
  module.def("log_contrast", log_contrast_into, arg("planes").noconvert(), arg("levels"),
             arg("mask"), arg("threads"));
  module.def(
      "clear_outside",
      [](Array<float> plane, const Array<bool>& mask, int threads) {
        const auto out = writable(plane);
        const Mask inside = view_like(mask, out);
        without_gil([&] { clear_outside(out, inside, threads); });
      },
      arg("plane").noconvert(), arg("mask"), arg("threads"));
  module.def(
      "subtract_response",
      [](Array<float> response, const Array<std::uint8_t>& equalised, const Array<bool>& mask,
         int threads) {
        const auto out = writable(response);
        const auto grey = view_like(equalised, out);
        const Mask inside = view_like(mask, out);
        without_gil([&] { subtract_response(out, grey, inside, threads); });
      },
      arg("response").noconvert(), arg("equalised"), arg("mask"), arg("threads"));
}

}  // namespace rf::bindings
