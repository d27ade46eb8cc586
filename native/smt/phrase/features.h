#pragma once

// The features of Moses' default phrase-based model, with its values and signs. Each reports to a
// sink: the search keeps only the weighted sum, and the few edges that survive get the values.

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>

#include "smt/lm/ngram_model.h"
#include "smt/phrase/coverage.h"
#include "smt/rules/rule_table.h"

namespace jethro::phrase {

// In the order of jethro.smt.features.PHRASE_FEATURES.
enum Feature {
  kTranslation = 0,  // Four scores.
  kLanguageModel = 4,
  kDistortion,
  kPreviousOrientation,  // Monotone, swap, discontinuous.
  kNextOrientation = kPreviousOrientation + 3,
  kWordPenalty = kNextOrientation + 3,
  kPhrasePenalty,
  kUnknownWord,
  kExtraScores,  // As many as the table has.
};

inline constexpr int kMaxExtraScores = 16;
using FeatureVector = std::array<double, kExtraScores + kMaxExtraScores>;

struct WeightedSum {
  const FeatureVector& weights;
  double total = 0;

  void add(int feature, double value) { total += weights[feature] * value; }
};

struct FeatureValues {
  FeatureVector values{};

  void add(int feature, double value) { values[feature] += value; }
};

// One way to translate a source phrase: a rule, or a word copied through.
struct Option {
  static constexpr RuleId kCopy = -1;

  RuleId rule = kCopy;
  std::span<const WordId> target;
  std::array<float, 6> reordering{};
  double score = 0;     // Of the stateless features.
  double estimate = 0;  // The same, plus a guess at the stateful ones.
};

// The use of an option to extend a partial translation.
struct Step {
  const Option& option;
  Span source;
  const Coverage& before;
};

// A stateful feature has a State (with == and hash) that holds all it needs of the past: partial
// translations with equal states are recombined.

class LanguageModelFeature {
 public:
  using State = LmState;

  explicit LanguageModelFeature(const NgramModel& model) : model_(model) {}

  State start() const { return model_.begin_sentence(); }
  void estimate(const Option& option, auto& sink) const {
    read(model_.no_context(), option.target, sink);
  }
  State advance(const State& state, const Step& step, auto& sink) const {
    return read(state, step.option.target, sink);
  }
  void finish(const State& state, auto& sink) const { read(state, {&kEos, 1}, sink); }

 private:
  State read(State state, std::span<const WordId> words, auto& sink) const {
    for (const WordId word : words) {
      const State context = state;
      sink.add(kLanguageModel, model_.score(context, word, state));
    }
    return state;
  }

  const NgramModel& model_;
};

// Distance and lexicalised (msd, bidirectional) reordering. Koehn et al. (2005), "Edinburgh system
// description for the 2005 IWSLT speech translation evaluation".
struct ReorderingFeature {
  enum Orientation { kMonotone, kSwap, kDiscontinuous };
  static constexpr int kNoSwap = -1;

  // What matters of the last phrase.
  struct State {
    int begin = kNoSwap;  // Forgotten when no phrase can end there, so that more states are equal.
    int end = 0;
    std::array<float, 3> next{};

    bool operator==(const State&) const = default;
    std::uint64_t hash() const { return std::bit_cast<std::uint32_t>(next[0]) + 31 * begin + end; }
  };

  static State advance(const State& last, const Step& step, auto& sink) {
    const auto [begin, end] = step.source;
    const auto& scores = step.option.reordering;
    const int orientation = begin == last.end   ? kMonotone
                            : end == last.begin ? kSwap
                                                : kDiscontinuous;
    sink.add(kDistortion, -std::abs(begin - last.end));
    sink.add(kPreviousOrientation + orientation, scores[orientation]);
    sink.add(kNextOrientation + orientation, last.next[orientation]);
    const bool can_swap = begin > 0 && !step.before.covers(begin - 1);
    return {can_swap ? begin : kNoSwap, end, {scores[3], scores[4], scores[5]}};
  }
};

// All the features together. The search knows nothing else of them.
class Model {
 public:
  struct State {
    LanguageModelFeature::State language;
    ReorderingFeature::State reordering;

    bool operator==(const State&) const = default;
    std::uint64_t hash() const { return hash_with(language.hash(), reordering.hash()); }
  };

  Model(const RuleTable& table, const NgramModel& language_model, std::span<const double> weights)
      : table_(table), language_(language_model) {
    std::ranges::copy(weights, weights_.begin());
  }

  std::size_t feature_count() const { return kExtraScores + table_.extra_count(); }

  const RuleTable& table() const { return table_; }
  const FeatureVector& weights() const { return weights_; }

  void stateless(const Option& option, auto& sink) const {
    sink.add(kWordPenalty, -static_cast<double>(option.target.size()));
    sink.add(kPhrasePenalty, 1);
    if (option.rule == Option::kCopy) return sink.add(kUnknownWord, kCopyValue);
    int feature = kTranslation;
    for (const float score : table_.translation_scores(option.rule)) sink.add(feature++, score);
    feature = kExtraScores;
    for (const float score : table_.extra_scores(option.rule)) sink.add(feature++, score);
  }

  // What the stateful features can tell of an option without its context.
  void estimate(const Option& option, auto& sink) const { language_.estimate(option, sink); }

  State start() const { return {language_.start(), {}}; }

  State advance(const State& state, const Step& step, auto& sink) const {
    return {language_.advance(state.language, step, sink),
            ReorderingFeature::advance(state.reordering, step, sink)};
  }

  void finish(const State& state, auto& sink) const { language_.finish(state.language, sink); }

 private:
  static constexpr double kCopyValue = -100;

  const RuleTable& table_;
  LanguageModelFeature language_;
  FeatureVector weights_{};
};

}  // namespace jethro::phrase
