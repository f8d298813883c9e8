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
}

}  // namespace rf::bindings
