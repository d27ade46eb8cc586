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

void construct_ranker(Ranker* ranker, const RuleTable& table, const NgramModel& language_model,
                      Input<double> weights, bool is_hierarchical, std::size_t table_limit) {
  const int end = is_hierarchical ? int{hiero::kFeaturesEnd} : int{phrase::kFeaturesEnd};
  new (ranker) Ranker(RuleModel(table, language_model, view(weights), end), table_limit);
}

// Sentences with their shortlisted rules, to be searched under any number of weights.
struct Batch {
  const RuleModel& ranking;
  Shortlists shortlists;
};

void construct_batch(Batch* batch, Ranker& ranker, Rows<WordId> sources, int max_span,
                     int threads) {
  without_gil([&] {
    new (batch) Batch{ranker.model(), Shortlists(ranker, ragged(sources), max_span, threads)};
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

// As jethro.smt.amendments.Amendments.native lays them out.
struct BatchAmendments {
  Rows<std::uint8_t> rules;  // Its offsets count records.
  Rows<WordId> targets;
  Rows<std::uint8_t> links;  // Its offsets count pairs.
  const NgramCounts* counts;
  Input<float> shares;

  Amendments of(std::size_t sentence) const {
    const auto offsets = view(std::get<1>(rules));
    const std::size_t first = offsets[sentence], count = offsets[sentence + 1] - first;
    const auto part = [&](const auto& rows) {
      return view(std::get<1>(rows)).subspan(first, count + 1);
    };
    return {view_as<AddedRule>(std::get<0>(rules)).subspan(first, count),
            {view(std::get<0>(targets)), part(targets)},
            {view_as<RuleLink>(std::get<0>(links)), part(links)}};
  }

  NgramModel mixed(const NgramModel& model, std::size_t sentence) const {
    const float share = view(shares)[sentence];
    return counts && share > 0 ? model.mixed_with(*counts, share) : model;
  }
};
static_assert(sizeof(AddedRule) == 56);

auto arrays_of(Steps&& from) {
  return std::tuple(
      to_bytes(std::move(from.sources)),
      to_arrays(from.counts, from.rules, from.targets, from.target_sizes, from.features));
}

auto arrays_of(Translations&& from) {
  std::optional<decltype(arrays_of(Steps{}))> steps;
  if (!from.steps.counts.empty()) steps = arrays_of(std::move(from.steps));
  return std::tuple_cat(to_arrays(from.scores, from.features, from.words, from.copy_of,
                                  from.word_counts, from.links, from.link_counts),
                        std::tuple(std::move(steps)));
}

// `given` has a matrix for each sentence, unless no feature was scored before the search.
template <typename Limits>
auto decode(const Batch& batch, const Limits& limits, Rows<WordId> copy_rows, Input<double> weights,
            const std::vector<Input<float>>& given, const std::optional<Joint>& joint,
            const BatchAmendments* amendments, std::size_t nbest, std::size_t with_steps,
            int threads) {
  const Sentences copy_ids = ragged(copy_rows);
  std::vector<Translations> lists(copy_ids.size());
  without_gil([&] {
    const auto length = [&](std::size_t i) { return copy_ids[i].size(); };
    parallel_for_largest_first(lists.size(), threads, length, [&](std::size_t i) {
      const NgramModel language_model = amendments
                                            ? amendments->mixed(batch.ranking.language_model(), i)
                                            : batch.ranking.language_model();
      const RuleModel model(batch.ranking.table(), language_model, view(weights),
                            batch.ranking.word_penalty());
      SentenceContext context;
      if (!given.empty()) {
        context.given = view(given[i]);
        context.given_count = given[i].shape(1);
      }
      if (amendments) context.amendments = amendments->of(i);
      std::optional<JointScorer> scorer;
      if (joint) {
        const auto& [history, output, biases, windows] = *joint;
        const JointModel tables{view(history), view(output), view(biases)};
        context.joint = &scorer.emplace(tables, view(windows[i]), copy_ids[i].size());
      }
      const SentenceOptions options(model, batch.shortlists, i, copy_ids[i], context);
      lists[i] = k_best(search(options, limits, /*best_only=*/nbest == 1), nbest, with_steps);
    });
  });
  std::vector<decltype(arrays_of(Translations{}))> arrays;
  for (Translations& list : lists) arrays.push_back(arrays_of(std::move(list)));
  return arrays;
}

template <typename Limits>
void bind_search(nb::class_<Batch>& batch) {
  batch.def("decode", &decode<Limits>, "limits"_a, "copy_ids"_a, "weights"_a, "given"_a,
            "joint"_a.none(), "amendments"_a.none(), "nbest"_a, "with_steps"_a, "threads"_a);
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

  nb::class_<BatchAmendments>(module, "Amendments")
      .def(nb::init<Rows<std::uint8_t>, Rows<WordId>, Rows<std::uint8_t>, const NgramCounts*,
                    Input<float>>(),
           "rules"_a, "targets"_a, "links"_a, "counts"_a.none(), "shares"_a,
           nb::keep_alive<1, 5>());

  nb::class_<Ranker>(module, "Ranker")
      .def("__init__", &construct_ranker, "table"_a, "language_model"_a, "weights"_a,
           "is_hierarchical"_a, "table_limit"_a, nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>());

  nb::class_<Batch> batch(module, "Batch");
  batch
      .def("__init__", &construct_batch, "ranker"_a, "sources"_a, "max_span"_a, "threads"_a,
           nb::keep_alive<1, 2>())
      .def("candidates", &candidates, "sentence"_a);
  bind_search<phrase::SearchLimits>(batch);
  bind_search<hiero::SearchLimits>(batch);

  module.def("force_decode", &force_decode, "table"_a, "rules"_a, "scores"_a, "sources"_a,
             "targets"_a, "max_span"_a, "skip_score"_a, "threads"_a);
}

}  // namespace jethro::bindings
