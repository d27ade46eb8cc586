#include "smt/phrase/lattice.h"

namespace jethro::phrase {
namespace {

class ForestBuilder {
 public:
  ForestBuilder(const Lattice& lattice, const Model& model, bool best_only)
      : lattice_(lattice),
        model_(model),
        best_only_(best_only),
        goal_(static_cast<int>(lattice.hypotheses.size()) - 1),
        nodes_(lattice.hypotheses.size(), Forest::kNone) {}

  Forest build() && {
    add_start();
    add_node(goal_);
    return std::move(forest_);
  }

 private:
  void add_start() {
    FeatureValues features;
    WeightedSum score{model_.weights()};
    if (goal_ == 0) {
      model_.finish(model_.start(), features);
      model_.finish(model_.start(), score);
    }
    forest_.add_edge({}, score.total, features.values);
    nodes_[0] = forest_.add_node();
  }

  void add_node(int hypothesis) {
    if (nodes_[hypothesis] != Forest::kNone) return;
    for_each_arc(hypothesis, [&](const Lattice::Arc& arc) { add_node(arc.from); });
    for_each_arc(hypothesis, [&](const Lattice::Arc& arc) {
      forest_.add_edge({&nodes_[arc.from], 1}, arc.score, features_of(arc, hypothesis == goal_));
      add_output(*arc.option, arc.source.begin);
    });
    nodes_[hypothesis] = forest_.add_node();
  }

  void for_each_arc(int hypothesis, const auto& visit) const {
    int arc = lattice_.hypotheses[hypothesis].best_arc;
    for (; arc != Lattice::kNone; arc = best_only_ ? Lattice::kNone : lattice_.arcs[arc].next) {
      visit(lattice_.arcs[arc]);
    }
  }

  FeatureVector features_of(const Lattice::Arc& arc, bool is_last) const {
    const Lattice::Hypothesis& from = lattice_.hypotheses[arc.from];
    const Step step{*arc.option, arc.source, lattice_.groups[from.group].coverage};
    FeatureValues features;
    model_.stateless(step.option, features);
    const Model::State state = model_.advance(from.state, step, features);
    if (is_last) model_.finish(state, features);
    return features.values;
  }

  // The edge writes its tail, as symbol 0, and then the option's words.
  void add_output(const Option& option, int begin) {
    forest_.add_symbol({.tail = 0});
    if (option.rule == Option::kCopy) {
      forest_.add_symbol({.word = option.target[0], .copy_of = begin});
      forest_.add_link({begin, 1});
      return;
    }
    for (const WordId word : option.target) forest_.add_symbol({.word = word});
    for (const auto& link : model_.table().links(option.rule)) {
      forest_.add_link({begin + link.source, 1 + link.target});
    }
  }

  const Lattice& lattice_;
  const Model& model_;
  bool best_only_;
  int goal_;
  std::vector<Forest::NodeId> nodes_;
  Forest forest_{model_.feature_count()};
};

}  // namespace

Forest to_forest(const Lattice& lattice, const Model& model, bool best_only) {
  return ForestBuilder(lattice, model, best_only).build();
}

}  // namespace jethro::phrase
