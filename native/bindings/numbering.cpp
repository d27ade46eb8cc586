#include "common/numbering.h"

#include "bindings/arrays.h"

namespace jethro::bindings {

void bind_numbering(nb::module_& module) {
  using namespace nb::literals;
  module.def(
      "number_pairs",
      [](Input<std::int32_t> left, Input<std::int32_t> right, int threads) {
        auto result = without_gil([&] { return number_pairs(view(left), view(right), threads); });
        return to_arrays(result.numbers, result.firsts);
      },
      "left"_a, "right"_a, "threads"_a);
}

}  // namespace jethro::bindings
