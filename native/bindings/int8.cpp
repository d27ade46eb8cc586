#include "neural/int8.h"

#include "bindings/arrays.h"

namespace jethro::bindings {

void bind_int8(nb::module_& module) {
  using namespace nb::literals;
  module.def(
      "round_rows",
      [](Input<float> rows, Writable<std::int8_t> rounded, Writable<float> scales) {
        const std::size_t width = rows.shape(1);
        const nb::gil_scoped_release released;
        for (std::size_t row = 0; row < scales.size(); ++row) {
          scales.data()[row] =
              round_row(view(rows).subspan(row * width, width), rounded.data() + row * width);
        }
      },
      "rows"_a, "rounded"_a, "scales"_a);
  module.def(
      "rescale_rows",
      [](Writable<float> sums, Input<float> scales, Input<float> column_scales, Input<float> bias) {
        const std::size_t width = bias.size();
        const nb::gil_scoped_release released;
        for (std::size_t row = 0; row < scales.size(); ++row) {
          rescale_row({sums.data() + row * width, width}, scales.data()[row], column_scales.data(),
                      bias.data());
        }
      },
      "sums"_a, "scales"_a, "column_scales"_a, "bias"_a);
}

}  // namespace jethro::bindings
