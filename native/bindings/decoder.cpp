#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "bindings/arrays.h"
#include "common/parallel.h"
#include "smt/forest/kbest.h"
#include "smt/phrase/search.h"

namespace jethro::bindings {
namespace {

using namespace nb::literals;

auto arrays_of(Translations&& from) {
  return to_arrays(from.scores, from.features, from.words, from.copy_of, from.word_counts,
                   from.links, from.link_counts);
}

auto decode_phrases(const RuleTable& table, const NgramModel& language_model,
                    const Input<WordId>& source_ids, const Input<WordId>& copy_ids,
                    const Input<std::int64_t>& offsets, const Input<double>& weights,
                    std::size_t table_limit, int distortion_limit, std::size_t pop_limit,
                    std::size_t stack_size, std::size_t nbest, int threads) {
  const Sentences sources = view(source_ids, offsets), copies = view(copy_ids, offsets);
  std::vector<Translations> lists(sources.size());
  without_gil([&] {
    const phrase::Model model(table, language_model, view(weights));
    const phrase::Shortlists shortlists(model, sources, table_limit, threads);
    parallel_for(sources.size(), threads, [&](std::size_t i) {
      const phrase::SentenceOptions options(model, shortlists, sources[i], copies[i]);
      const auto lattice = search(model, options, {distortion_limit, pop_limit, stack_size});
      lists[i] = k_best(to_forest(lattice, model, /*best_only=*/nbest == 1), nbest);
    });
  });
  std::vector<decltype(arrays_of({}))> arrays;
  for (Translations& list : lists) arrays.push_back(arrays_of(std::move(list)));
  return arrays;
}

}  // namespace

void bind_decoder(nb::module_& module) {
  module.attr("MAX_SOURCE_WORDS") = phrase::kMaxSourceWords;
  module.attr("MAX_EXTRA_SCORES") = phrase::kMaxExtraScores;
  module.def("decode_phrases", &decode_phrases, "table"_a, "language_model"_a, "source_ids"_a,
             "copy_ids"_a, "offsets"_a, "weights"_a, "table_limit"_a, "distortion_limit"_a,
             "pop_limit"_a, "stack_size"_a, "nbest"_a, "threads"_a);
}

}  // namespace jethro::bindings
