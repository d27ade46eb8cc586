#include <nanobind/stl/array.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

#include "advice/mixer.h"
#include "advice/recommender.h"
#include "bindings/arrays.h"
#include "common/parallel.h"

namespace jethro::bindings {
namespace {

using namespace nb::literals;

// Recommendations as arrays of [rows, limit]. An empty slot has the position -1.
class Slots {
 public:
  Slots(std::size_t rows, std::size_t limit)
      : rows_(rows),
        limit_(checked(limit)),
        words_(rows * limit, kUnk),
        positions_(rows * limit, -1),
        scores_(rows * limit, -std::numeric_limits<float>::infinity()),
        features_(rows * limit * kAdviceFeatures) {}

  void fill(std::size_t index, const std::vector<Recommendation>& recommendations) {
    for (std::size_t slot = index * limit_; const Recommendation& each : recommendations) {
      words_[slot] = each.word;
      positions_[slot] = each.position;
      scores_[slot] = each.score;
      std::ranges::copy(each.features, &features_[slot++ * kAdviceFeatures]);
    }
  }

  auto release() {
    return std::tuple(to_array(std::move(words_), {rows_, limit_}),
                      to_array(std::move(positions_), {rows_, limit_}),
                      to_array(std::move(scores_), {rows_, limit_}),
                      to_array(std::move(features_), {rows_, limit_, kAdviceFeatures}));
  }

 private:
  static std::size_t checked(std::size_t limit) {
    require(0 < limit && std::in_range<std::int32_t>(limit));
    return limit;
  }

  std::size_t rows_, limit_;
  std::vector<WordId> words_;
  std::vector<std::int32_t> positions_;
  std::vector<float> scores_, features_;
};

auto recommend(const Recommender& recommender, const Input<WordId>& sources,
               const Input<bool>& covered, const Input<float>& attention,
               const Input<WordId>& histories, std::size_t limit) {
  Slots slots(sources.shape(0), limit);
  without_gil([&] {
    for (std::size_t i = 0; i < sources.shape(0); ++i) {
      const AdviceContext context{row(sources, i), row(covered, i), row(attention, i),
                                  recommender.read(row(histories, i))};
      slots.fill(i, recommender.recommend(context, limit));
    }
  });
  return slots.release();
}

auto follow_references(const std::vector<const Recommender*>& recommenders,
                       const Input<WordId>& sources, const Input<WordId>& targets,
                       const Input<float>& attention, std::size_t limit, int threads) {
  Slots slots(targets.size(), limit);
  without_gil([&] {
    parallel_for(recommenders.size(), threads, [&](std::size_t i) {
      const auto steps =
          recommenders[i]->follow(row(sources, i), row(targets, i), row(attention, i), limit);
      for (std::size_t t = 0; t < steps.size(); ++t) slots.fill(i * targets.shape(1) + t, steps[t]);
    });
  });
  return slots.release();
}

using LayerArrays = std::tuple<Input<float>, Input<float>, Input<float>>;
using MixerArrays = std::tuple<Input<float>, Input<float>, LayerArrays, LayerArrays, float>;

UpperLayers upper_layers(const LayerArrays& arrays) {
  const auto& [weights, biases, output] = arrays;
  return {view(weights), view(biases), view(output)};
}

auto weigh_advice(const MixerArrays& arrays, const Input<float>& first_layers,
                  const Input<float>& attention, const Input<WordId>& words,
                  const Input<std::int32_t>& positions, const Input<float>& features) {
  const auto& [of_words, of_evidence, classifier, gate, impossible] = arrays;
  const Mixer mixer{view(of_words), view(of_evidence), upper_layers(classifier), upper_layers(gate),
                    impossible};
  const std::size_t rows = words.shape(0), slots = words.shape(1);
  std::vector<float> log_probabilities(rows * slots), gates(rows);
  without_gil([&] {
    for (std::size_t i = 0; i < rows; ++i) {
      const MixerInput input{row(first_layers, i), row(attention, i), row(words, i),
                             row(positions, i),
                             view_as<AdviceFeatures>(features).subspan(i * slots, slots)};
      gates[i] = mixer.weigh(input, std::span(log_probabilities).subspan(i * slots, slots));
    }
  });
  return std::tuple(to_array(std::move(log_probabilities), {rows, slots}),
                    to_array(std::move(gates)));
}

}  // namespace

void bind_advice(nb::module_& module) {
  nb::class_<Recommender>(module, "Recommender")
      .def(
          "__init__",
          [](Recommender* self, const Input<WordId>& words, const Input<std::int64_t>& offsets,
             const Input<float>& scores, const NgramModel& lm, WordId lm_size,
             const AdviceFeatures& weights) {
            new (self) Recommender(view(words, offsets), view(scores), lm, lm_size, weights);
          },
          "words"_a.noconvert(), "offsets"_a.noconvert(), "scores"_a.noconvert(), "lm"_a,
          "lm_size"_a, "weights"_a, nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>(),
          nb::keep_alive<1, 4>(), nb::keep_alive<1, 5>())
      .def("recommend", &recommend, "sources"_a, "covered"_a, "attention"_a, "histories"_a,
           "limit"_a);
  module.def("follow_references", &follow_references, "recommenders"_a, "sources"_a, "targets"_a,
             "attention"_a, "limit"_a, "threads"_a);
  module.def("weigh_advice", &weigh_advice, "mixer"_a, "first_layers"_a, "attention"_a, "words"_a,
             "positions"_a, "features"_a);
  module.attr("MIXER_LANES") = UpperLayers::kLanes;
}

}  // namespace jethro::bindings
