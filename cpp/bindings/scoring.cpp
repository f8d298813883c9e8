#include "bindings/folders.hpp"
#include "scoring/cal.hpp"
#include "scoring/confusion.hpp"

namespace rf::bindings {
namespace {

CalTerms cal_terms_of(const Array<bool>& prediction, const Array<bool>& truth,
                      const std::optional<Array<bool>>& region, int threads) {
  const Mask wanted = view(truth);
  const Mask found = view_like(prediction, wanted);
  const Mask inside = view_like(region, wanted);
  return without_gil([&] { return cal_terms(found, wanted, inside, threads); });
}

Confusion confusion_of(const Array<bool>& prediction, const Array<bool>& truth,
                       const Array<bool>& region) {
  const Mask inside = view(region);
  const Mask found = view_like(prediction, inside);
  const Mask wanted = view_like(truth, inside);
  return without_gil([&] { return count_confusion(found, wanted, inside); });
}

}  // namespace

void bind_scoring(py::module_& module) {
  py::class_<CalTerms>(module, "CalTerms")
      .def_readonly("connectivity", &CalTerms::connectivity)
      .def_readonly("area", &CalTerms::area)
      .def_readonly("length", &CalTerms::length)
      .def_readonly("cl_dice", &CalTerms::cl_dice);
  py::class_<Confusion>(module, "Confusion")
      .def_readonly("true_positives", &Confusion::true_positives)
      .def_readonly("false_positives", &Confusion::false_positives)
      .def_readonly("false_negatives", &Confusion::false_negatives)
      .def_readonly("true_negatives", &Confusion::true_negatives);
  module.def("cal_terms", cal_terms_of);
  module.def("count_confusion", confusion_of);
  module.def("cal", [](const Array<bool>& prediction, const Array<bool>& truth,
                       const std::optional<Array<bool>>& region, int threads) {
    const CalTerms terms = cal_terms_of(prediction, truth, region, threads);
    return std::tuple(terms.connectivity, terms.area, terms.length, terms.cl_dice);
  });
  module.def("confusion", [](const Array<bool>& prediction, const Array<bool>& truth,
                             const Array<bool>& region) {
    const Confusion counts = confusion_of(prediction, truth, region);
    return std::tuple(counts.true_positives, counts.false_positives, counts.false_negatives,
                      counts.true_negatives);
  });
}

}  // namespace rf::bindings
