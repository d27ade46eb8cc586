#include <tuple>

#include "bindings/arrays.h"
#include "smt/alignment/cooccurrences.h"
#include "smt/alignment/inference.h"
#include "smt/alignment/spelling.h"
#include "smt/alignment/symmetrization.h"

namespace jethro::bindings {
namespace {

using namespace nb::literals;

using BitextArrays = std::tuple<Rows<WordId>, Rows<WordId>, Rows<std::int32_t>>;
using ModelArrays =
    std::tuple<Input<float>, Input<float>, Input<float>, Input<double>, float, float>;

alignment::Bitext bitext_of(const BitextArrays& arrays) {
  const auto& [source, target, cells] = arrays;
  return {ragged(source), ragged(target), ragged(cells)};
}

alignment::Model model_of(const ModelArrays& arrays) {
  const auto& [entries, source_words, target_words, jumps, null_probability, smoothing] = arrays;
  const std::size_t each_way = jumps.size() / 2;
  return {view_as<alignment::Entry>(entries),
          view_as<alignment::Word>(source_words),
          view_as<alignment::Word>(target_words),
          view(jumps).first(each_way),
          view(jumps).last(each_way),
          null_probability,
          smoothing};
}

auto cooccurrences(const Rows<WordId>& source, const Rows<WordId>& target) {
  auto found =
      without_gil([&] { return alignment::find_cooccurrences(ragged(source), ragged(target)); });
  return to_arrays(found.source, found.target, found.cells, found.offsets);
}

auto common_letters(const Rows<std::uint8_t>& source_spellings,
                    const Rows<std::uint8_t>& target_spellings, const Input<WordId>& source,
                    const Input<WordId>& target) {
  return to_array(without_gil([&] {
    return alignment::common_letters(ragged(source_spellings), ragged(target_spellings),
                                     view(source), view(target));
  }));
}

auto update_beliefs(const BitextArrays& bitext, const ModelArrays& model, Writable<float> beliefs,
                    float step, int threads) {
  auto counts = without_gil([&] {
    return alignment::update_beliefs(bitext_of(bitext), model_of(model),
                                     {beliefs.data(), beliefs.size()}, step, threads);
  });
  return to_arrays(counts.links, counts.forward_jumps, counts.backward_jumps);
}

auto best_links(const BitextArrays& bitext, const ModelArrays& model, const Input<float>& beliefs,
                double threshold, int threads) {
  auto best = without_gil([&] {
    return alignment::best_links(bitext_of(bitext), model_of(model), view(beliefs), threshold,
                                 threads);
  });
  return to_arrays(best.of_source, best.of_target);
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
  module.def("common_letters", &common_letters, "source_spellings"_a, "target_spellings"_a,
             "source"_a, "target"_a);
  module.def("update_beliefs", &update_beliefs, "bitext"_a, "model"_a, "beliefs"_a.noconvert(),
             "step"_a, "threads"_a);
  module.def("best_links", &best_links, "bitext"_a, "model"_a, "beliefs"_a, "threshold"_a,
             "threads"_a);
  module.def("grow_diag_final", &grow_diag_final, "of_source"_a, "of_target"_a, "final_and"_a);
}

}  // namespace jethro::bindings
