#include <nanobind/stl/tuple.h>

#include <tuple>

#include "bindings/arrays.h"
#include "smt/alignment/cooccurrences.h"
#include "smt/alignment/inference.h"
#include "smt/alignment/symmetrization.h"

namespace jethro::bindings {
namespace {

using namespace nb::literals;

template <typename T>
using Rows = std::tuple<Input<T>, Input<std::int64_t>>;
using BitextArrays = std::tuple<Rows<WordId>, Rows<WordId>, Rows<std::int32_t>>;
using ModelArrays = std::tuple<Input<float>, Input<float>, Input<double>, double>;

template <typename T>
Ragged<T> ragged(const Rows<T>& rows) {
  return view(std::get<0>(rows), std::get<1>(rows));
}

alignment::Bitext bitext_of(const BitextArrays& arrays) {
  const auto& [source, target, cells] = arrays;
  return {ragged(source), ragged(target), ragged(cells)};
}

alignment::Model model_of(const ModelArrays& arrays) {
  const auto& [translation, from_null, jumps, null_probability] = arrays;
  return {view(translation), view(from_null), view(jumps), null_probability};
}

template <typename... T>
std::tuple<Output<T>...> to_arrays(std::vector<T>&... vectors) {
  return {to_array(std::move(vectors))...};
}

auto cooccurrences(const Rows<WordId>& source, const Rows<WordId>& target) {
  auto found =
      without_gil([&] { return alignment::find_cooccurrences(ragged(source), ragged(target)); });
  return to_arrays(found.source, found.target, found.cells, found.offsets);
}

auto expected_counts(const BitextArrays& bitext, const ModelArrays& forward,
                     const ModelArrays& backward, int threads) {
  auto counts = without_gil([&] {
    return alignment::expected_counts(bitext_of(bitext), model_of(forward), model_of(backward),
                                      threads);
  });
  return to_arrays(counts.links, counts.forward_jumps, counts.backward_jumps);
}

auto best_links(const BitextArrays& bitext, const ModelArrays& model, bool emits_target,
                int threads) {
  auto best = without_gil([&] {
    return alignment::best_links(bitext_of(bitext), model_of(model), emits_target, threads);
  });
  return to_arrays(best.positions, best.posteriors);
}

auto grow_diag_final(const Rows<std::int16_t>& of_source, const Rows<std::int16_t>& of_target,
                     bool final_and) {
  auto links = without_gil(
      [&] { return alignment::grow_diag_final(ragged(of_source), ragged(of_target), final_and); });
  return to_arrays(links.pairs, links.offsets);
}

}  // namespace

void bind_alignment(nb::module_& module) {
  module.def("cooccurrences", &cooccurrences, "source"_a, "target"_a);
  module.def("alignment_counts", &expected_counts, "bitext"_a, "forward"_a, "backward"_a,
             "threads"_a);
  module.def("best_links", &best_links, "bitext"_a, "model"_a, "emits_target"_a, "threads"_a);
  module.def("grow_diag_final", &grow_diag_final, "of_source"_a, "of_target"_a, "final_and"_a);
}

}  // namespace jethro::bindings
