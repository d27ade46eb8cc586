#pragma once

#include "smt/hiero/fragments.h"
#include "smt/search/graph.h"

namespace jethro::hiero {

enum Feature { kGlue = kDecoderFeatures, kFeaturesEnd };

// The stateful features of a hierarchical model, and its glue.
class Model {
 public:
  // Partial translations of one span with equal states are recombined.
  struct State {
    LmFragment language;
    JointFragment joint;

    bool operator==(const State&) const = default;
    std::uint64_t hash() const { return hash_with(language.hash(), joint.hash()); }
  };
  using Graph = SearchGraph<State>;

  explicit Model(const SentenceOptions& options)
      : options_(options),
        rules_(options.model()),
        language_model_(rules_.language_model()),
        joint_(options.joint()) {}

  // Moses counts the two ends of a sentence as words, and as rules.
  State start(auto& sink) const {
    sink.add(rules_.word_penalty(), -2);
    sink.add(rules_.phrase_penalty(), 2);
    return {LmFragment::of_start(language_model_), JointFragment::of_start()};
  }

  State follow(const Graph& graph, const Graph::Arc& arc, auto& sink) const {
    State state;
    const auto target = arc.option->target;
    const auto filling = [&](WordId gap) -> auto& {
      return graph.hypotheses[arc.tails[gap_of(gap)]].state;
    };
    if (arc.option->rule == Option::kGlue) sink.add(kGlue, 1);

    double change = 0;
    for (const WordId symbol : target) {
      change += is_gap(symbol) ? state.language.append(language_model_, filling(symbol).language)
                               : state.language.append(language_model_, symbol);
    }
    sink.add(kLanguageModel, change);
    if (!joint_) return state;

    change = 0;
    for (int i = 0; i < std::ssize(target); ++i) {
      change += is_gap(target[i])
                    ? state.joint.append(*joint_, filling(target[i]).joint)
                    : state.joint.append(*joint_, joint_->known(target[i]),
                                         options_.affiliated(*arc.option, source_of(arc), i));
    }
    sink.add(rules_.joint_model(), change);
    return state;
  }

  void finish(State state, auto& sink) const {
    sink.add(kLanguageModel, state.language.append(language_model_, kEos));
    if (!joint_) return;
    sink.add(rules_.joint_model(), state.joint.append(*joint_, kEos, options_.length()));
  }

  void write(const Graph::Arc& arc, Forest& forest) const {
    options_.write(*arc.option, source_of(arc), 0, forest);
  }

 private:
  Side source_of(const Graph::Arc& arc) const {
    return arc.match == Graph::kNone ? Side{} : options_.matches()[arc.match].side;
  }

  const SentenceOptions& options_;
  const RuleModel& rules_;
  const NgramModel& language_model_;
  JointScorer* joint_;
};

}  // namespace jethro::hiero
