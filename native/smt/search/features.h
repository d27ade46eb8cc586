#pragma once

// What the two decoders score alike, with the values and signs of Moses. A feature reports to a
// sink: the search keeps only the weighted sum, and the few edges that survive get the values.

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "smt/lm/ngram_model.h"
#include "smt/rules/rule_table.h"

namespace jethro {

inline constexpr int kMaxFeatures = 48;
using FeatureVector = std::array<double, kMaxFeatures>;

struct WeightedSum {
  const FeatureVector& weights;
  double total = 0;

  void add(int feature, double value) { total += weights[feature] * value; }
};

struct FeatureValues {
  FeatureVector values{};

  void add(int feature, double value) { values[feature] += value; }
};

// Features are in the order of jethro.smt.features: four translation scores, the language model,
// those of one decoder alone, and then those that RuleModel numbers.
enum Feature { kTranslation = 0, kDirect = 2, kLanguageModel = 4, kDecoderFeatures };

// One way to translate a source phrase.
struct Option {
  static constexpr RuleId kCopy = -1;   // A word is copied through.
  static constexpr RuleId kGlue = -2;   // Two translations are joined.
  static constexpr RuleId kAdded = -3;  // The rule is not the table's.

  RuleId rule = kCopy;
  std::array<float, 4> translation{};
  std::array<float, 6> reordering{};
  std::span<const WordId> target;
  std::span<const RuleLink> links;
  std::span<const float> given;  // The values of the features that were scored before the search.
  double score = 0;              // Of the stateless features.
  double estimate = 0;           // The same, plus a guess at the stateful ones.
};

// The weights, and the features that need no neighbours.
class RuleModel {
 public:
  RuleModel(const RuleTable& table, const NgramModel& language_model,
            std::span<const double> weights, int decoder_features_end)
      : table_(table),
        language_model_(language_model),
        feature_count_(weights.size()),
        word_penalty_(decoder_features_end) {
    require(weights.size() <= kMaxFeatures && first_given() <= std::ssize(weights));
    std::ranges::copy(weights, weights_.begin());
  }

  const RuleTable& table() const { return table_; }
  const NgramModel& language_model() const { return language_model_; }
  const FeatureVector& weights() const { return weights_; }
  std::size_t feature_count() const { return feature_count_; }

  int word_penalty() const { return word_penalty_; }
  int phrase_penalty() const { return word_penalty_ + 1; }
  int unknown_word() const { return word_penalty_ + 2; }
  int first_extra() const { return word_penalty_ + 3; }
  int first_given() const { return first_extra() + static_cast<int>(table_.extra_count()); }
  int joint_model() const { return static_cast<int>(feature_count_) - 1; }

  void stateless(const Option& option, auto& sink) const {
    const auto add_from = [&](int feature, std::span<const float> values) {
      for (const float value : values) sink.add(feature++, value);
    };
    sink.add(word_penalty(),
             std::ranges::count_if(option.target, is_gap) - std::ssize(option.target));
    sink.add(phrase_penalty(), 1);
    if (option.rule == Option::kCopy) sink.add(unknown_word(), kCopyValue);
    add_from(kTranslation, option.translation);
    if (option.rule < 0) return;
    add_from(first_extra(), table_.extra_scores(option.rule));
    add_from(first_given(), option.given);
  }

  // The language model's guess reads each run of words as if nothing came before it.
  // It is left unfinished once the estimate is sure to be under `floor`.
  Option scored(Option option, double floor = -HUGE_VAL) const {
    WeightedSum sum{weights_};
    stateless(option, sum);
    option.score = sum.total;
    LmState state = language_model_.no_context();
    for (const WordId symbol : option.target) {
      // A normalised model has no log probability above 0.
      if (sum.total < floor && weights_[kLanguageModel] >= 0) break;
      const LmState context = std::exchange(state, language_model_.no_context());
      if (!is_gap(symbol)) sum.add(kLanguageModel, language_model_.score(context, symbol, state));
    }
    option.estimate = sum.total;
    require_ordinary(option.estimate);
    return option;
  }

 private:
  static constexpr double kCopyValue = -100;

  const RuleTable& table_;
  const NgramModel& language_model_;
  std::size_t feature_count_;
  int word_penalty_;
  FeatureVector weights_{};
};

}  // namespace jethro
