#pragma once

#include <array>
#include <cstdlib>

#include "smt/search/graph.h"

namespace jethro::phrase {

enum Feature {
  kDistortion = kDecoderFeatures,
  kPreviousOrientation,  // Monotone, swap, discontinuous.
  kNextOrientation = kPreviousOrientation + 3,
  kFeaturesEnd = kNextOrientation + 3,
};

// Distance and lexicalised (msd, bidirectional) reordering. Koehn et al. (2005), "Edinburgh system
// description for the 2005 IWSLT speech translation evaluation".
struct Reordering {
  static constexpr int kNoSwap = -1;

  // What matters of the last phrase.
  int begin = kNoSwap;  // Forgotten when no phrase can end there, so that more states are equal.
  int end = 0;
  std::array<float, 3> next{};

  bool operator==(const Reordering&) const = default;
  std::uint64_t hash() const { return std::bit_cast<std::uint32_t>(next[0]) + 31 * begin + end; }

  Reordering advance(const Option& option, Span source, auto& sink) const {
    const auto& scores = option.reordering;
    const int orientation = source.begin == end   ? kMonotone
                            : source.end == begin ? kSwap
                                                  : kDiscontinuous;
    sink.add(kDistortion, -std::abs(source.begin - end));
    sink.add(kPreviousOrientation + orientation, scores[orientation]);
    sink.add(kNextOrientation + orientation, next[orientation]);
    return {source.begin, source.end, {scores[3], scores[4], scores[5]}};
  }
};

// The stateful features of Moses' default phrase-based model, and the joint model if there is one.
class Model {
 public:
  // All that the features need of the past. Partial translations with equal states are recombined.
  struct State {
    LmState language;
    Reordering reordering;
    History history;

    bool operator==(const State&) const = default;
    std::uint64_t hash() const {
      return hash_with(language.hash() + history.words[0], reordering.hash());
    }
  };
  using Graph = SearchGraph<State>;

  explicit Model(const SentenceOptions& options)
      : options_(options),
        language_model_(options.model().language_model()),
        joint_(options.joint()) {}

  State start(auto&) const { return {language_model_.begin_sentence(), {}, History::of_start()}; }

  State advance(State state, const Option& option, Span source, auto& sink) const {
    for (const WordId word : option.target) {
      const LmState context = state.language;
      sink.add(kLanguageModel, language_model_.score(context, word, state.language));
    }
    state.reordering = state.reordering.advance(option, source, sink);
    for (int i = 0; joint_ && i < std::ssize(option.target); ++i) {
      const WordId word = joint_->known(option.target[i]);
      const int position = options_.affiliated(option, {.start = source.begin}, i);
      sink.add(options_.model().joint_model(), joint_->score(state.history, word, position));
      state.history.push(word);
    }
    return state;
  }

  void finish(const State& state, auto& sink) const {
    LmState after;
    sink.add(kLanguageModel, language_model_.score(state.language, kEos, after));
    if (!joint_) return;
    sink.add(options_.model().joint_model(), joint_->score(state.history, kEos, options_.length()));
  }

  State follow(const Graph& graph, const Graph::Arc& arc, auto& sink) const {
    const Span source = options_.matches()[arc.match].span();
    return advance(graph.hypotheses[arc.tails[0]].state, *arc.option, source, sink);
  }

  // An edge writes its tail, and then the option's words.
  void write(const Graph::Arc& arc, Forest& forest) const {
    forest.add_symbol({.tail = 0});
    options_.write(*arc.option, options_.matches()[arc.match].side, 1, forest);
  }

 private:
  const SentenceOptions& options_;
  const NgramModel& language_model_;
  JointScorer* joint_;
};

}  // namespace jethro::phrase
