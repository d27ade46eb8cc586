#include <nanobind/stl/optional.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <optional>

#include "bindings/arrays.h"
#include "common/parallel.h"
#include "smt/forest/kbest.h"
#include "smt/hiero/search.h"
#include "smt/phrase/search.h"
#include "smt/search/forcing.h"

namespace jethro::bindings {
namespace {

using namespace nb::literals;

// Sentences with their shortlisted rules, to be searched under any number of weights.
struct Batch {
  const RuleTable& table;
  const NgramModel& language_model;
  int decoder_features_end;
  Shortlists shortlists;
};

void construct_batch(Batch* batch, const RuleTable& table, const NgramModel& language_model,
                     Rows<WordId> sources, Input<double> ranking, bool is_hierarchical,
                     std::size_t table_limit, int max_span, int threads) {
  const int end = is_hierarchical ? int{hiero::kFeaturesEnd} : int{phrase::kFeaturesEnd};
  without_gil([&] {
    const RuleModel model(table, language_model, view(ranking), end);
    new (batch) Batch{table, language_model, end,
                      Shortlists(model, ragged(sources), table_limit, max_span, threads)};
  });
}

auto candidates(const Batch& batch, std::size_t sentence) {
  std::vector<Side> sides;
  std::vector<std::int32_t> matches, rules;
  for (const Match& match : batch.shortlists.matches(sentence)) {
    for (const Option& option : batch.shortlists.of(match)) {
      matches.push_back(sides.size());
      rules.push_back(option.rule);
    }
    sides.push_back(match.side);
  }
  return std::tuple(to_bytes(std::move(sides)), to_array(std::move(matches)),
                    to_array(std::move(rules)));
}

// The tables of a joint model, and the source windows of each sentence.
using Joint = std::tuple<Input<float>, Input<float>, Input<float>, std::vector<Input<float>>>;

auto arrays_of(Translations&& from) {
  return to_arrays(from.scores, from.features, from.words, from.copy_of, from.word_counts,
                   from.links, from.link_counts);
}

// `given` has a matrix for each sentence, unless no feature was scored before the search.
template <typename Limits>
auto decode(const Batch& batch, const Limits& limits, Rows<WordId> copy_rows, Input<double> weights,
            const std::vector<Input<float>>& given, const std::optional<Joint>& joint,
            std::size_t nbest, int threads) {
  const Sentences copy_ids = ragged(copy_rows);
  std::vector<Translations> lists(copy_ids.size());
  without_gil([&] {
    const RuleModel model(batch.table, batch.language_model, view(weights),
                          batch.decoder_features_end);
    parallel_for(lists.size(), threads, [&](std::size_t i) {
      SentenceContext context;
      if (!given.empty()) context = {view(given[i]), given[i].shape(1)};
      std::optional<JointScorer> scorer;
      if (joint) {
        const auto& [history, output, biases, windows] = *joint;
        const JointModel tables{view(history), view(output), view(biases)};
        context.joint = &scorer.emplace(tables, view(windows[i]));
      }
      const SentenceOptions options(model, batch.shortlists, i, copy_ids[i], context);
      lists[i] = k_best(search(options, limits, /*best_only=*/nbest == 1), nbest);
    });
  });
  std::vector<decltype(arrays_of({}))> arrays;
  for (Translations& list : lists) arrays.push_back(arrays_of(std::move(list)));
  return arrays;
}

template <typename Limits>
void bind_search(nb::class_<Batch>& batch) {
  batch.def("decode", &decode<Limits>, "limits"_a, "copy_ids"_a, "weights"_a, "given"_a,
            "joint"_a.none(), "nbest"_a, "threads"_a);
}

// Sides lie in the flat array of the sources.
auto force_decode(const RuleTable& table, Input<RuleId> rules, Input<float> scores,
                  Rows<WordId> source_rows, Rows<WordId> target_rows, int max_span,
                  float skip_score, int threads) {
  const Sentences sources = ragged(source_rows), targets = ragged(target_rows);
  const ForcingRules allowed{table, view(rules), view(scores), max_span, skip_score};
  std::vector<std::vector<UsedRule>> used(sources.size());
  without_gil([&] {
    parallel_for(used.size(), threads,
                 [&](std::size_t i) { used[i] = force(allowed, sources[i], targets[i]); });
  });
  std::vector<Side> sides;
  std::vector<RuleId> ids;
  for (std::size_t i = 0; i < used.size(); ++i) {
    for (auto [rule, side] : used[i]) {
      side.start += sources.offsets[i];
      sides.push_back(side);
      ids.push_back(rule);
    }
  }
  return std::tuple(to_bytes(std::move(sides)), to_array(std::move(ids)));
}

}  // namespace

void bind_decoder(nb::module_& module) {
  module.attr("MAX_SOURCE_WORDS") = kMaxSourceWords;
  module.attr("MAX_FEATURES") = kMaxFeatures;
  nb::class_<phrase::SearchLimits>(module, "StackLimits")
      .def(nb::init<int, std::size_t, std::size_t>(), "distortion"_a, "pops"_a, "stack"_a);
  nb::class_<hiero::SearchLimits>(module, "ChartLimits")
      .def(nb::init<int, std::size_t>(), "span"_a, "pops"_a);

  nb::class_<Batch> batch(module, "Batch");
  batch
      .def("__init__", &construct_batch, "table"_a, "language_model"_a, "sources"_a, "ranking"_a,
           "is_hierarchical"_a, "table_limit"_a, "max_span"_a, "threads"_a, nb::keep_alive<1, 2>(),
           nb::keep_alive<1, 3>())
      .def("candidates", &candidates, "sentence"_a);
  bind_search<phrase::SearchLimits>(batch);
  bind_search<hiero::SearchLimits>(batch);

  module.def("force_decode", &force_decode, "table"_a, "rules"_a, "scores"_a, "sources"_a,
             "targets"_a, "max_span"_a, "skip_score"_a, "threads"_a);
}

}  // namespace jethro::bindings
