#include "enhance.hpp"

#include "bindings/arrays.hpp"
#include "clahe.hpp"
#include "fov.hpp"
#include "grey.hpp"
#include "surround.hpp"

namespace rf::bindings {
namespace {

template <Fov (*kDetect)(const Photograph&, int)>
py::tuple find_fov(const py::object& source, int threads) {
  constexpr const char* kStatusNames[] = {"ok", "no_border", "doubtful"};
  const Photograph photo = photograph(source);
  auto mask = allocate_like<bool>(photo);
  const auto out = writable(mask);
  const Fov fov = without_gil([&] {
    Fov found = kDetect(photo, threads);
    draw(found.inside, out);
    return found;
  });
  return py::make_tuple(mask, std::pair(fov.center_y, fov.center_x), fov.radius,
                        kStatusNames[int(fov.status)]);
}

}  // namespace

void bind_enhance(py::module_& module) {
  using py::arg;
  module.def("detect_fov", find_fov<detect_fov>);
  module.def("detect_fov_by_log", find_fov<detect_fov_by_log>);
  module.def("detect_fov_by_color", find_fov<detect_fov_by_color>);
  module.def("centre_and_radius", [](const Array<bool>& mask) {
    const Mask inside = view(mask);
    const Fov fov = without_gil([&] { return fov_from_runs(runs_of(inside), FovStatus::kOk); });
    return std::pair(std::pair(fov.center_y, fov.center_x), fov.radius);
  });
  module.def("to_grey", [](const py::object& source, GreyWeights weights, int threads) {
    const Photograph photo = photograph(source);
    return produce<std::uint8_t>(photo, [&](auto out) { to_grey(photo, weights, threads, out); });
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
  module.def(
      "fill_surround",
      [](Array<std::uint8_t> grey, const Array<bool>& mask, int trim, int reach) {
        const auto out = writable(grey);
        const Mask inside = view_like(mask, out);
        without_gil([&] { fill_surround(out, inside, trim, reach); });
      },
      arg("grey").noconvert(), arg("mask"), arg("trim"), arg("reach"));
  module.def(
      "finish_response",
      [](Array<float> response, const std::optional<Array<std::uint8_t>>& equalised,
         const Array<bool>& mask, int threads) {
        const auto out = writable(response);
        const auto grey = view_like(equalised, out);
        const Mask inside = view_like(mask, out);
        without_gil([&] { finish_response(grey, inside, threads, out); });
      },
      arg("response").noconvert(), arg("equalised"), arg("mask"), arg("threads"));
}

}  // namespace rf::bindings
