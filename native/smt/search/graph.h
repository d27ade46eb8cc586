#pragma once

#include <array>
#include <span>
#include <utility>
#include <vector>

#include "smt/search/options.h"

namespace jethro {

// What a search leaves behind: partial translations, and every way in which each was reached.
// Most of them lead nowhere, so they carry scores only.
template <typename State>
struct SearchGraph {
  static constexpr int kNone = -1;

  struct Hypothesis {
    State state;
    double score = 0;
    int best_arc = kNone;  // The start of a list of arcs. The empty translation has none.
  };

  struct Arc {
    std::array<int, Forest::kMaxTails> tails;  // Hypotheses, or kNone.
    const Option* option;
    int match;
    double score;
    int next = kNone;
  };

  std::vector<Hypothesis> hypotheses;  // The first is the empty translation, the last the goal.
  std::vector<Arc> arcs;

  int size() const { return static_cast<int>(hypotheses.size()); }

  // Records another way to reach a hypothesis.
  void add_arc(int to, Arc arc) {
    Hypothesis& head = hypotheses[to];
    double score = arc.score;
    for (const int tail : arc.tails) score += tail == kNone ? 0 : hypotheses[tail].score;
    require_ordinary(score);
    const bool is_best = head.best_arc == kNone || score > head.score;
    if (is_best) head.score = score;
    int& link = is_best ? head.best_arc : arcs[head.best_arc].next;
    arc.next = std::exchange(link, static_cast<int>(arcs.size()));
    arcs.push_back(arc);
  }
};

// Makes a forest of the part of a graph that leads to its goal. With `best_only`, of just the best
// derivation. The model gives each edge its feature values, words and links.
template <typename Model>
class ForestBuilder {
 public:
  using Graph = SearchGraph<typename Model::State>;

  ForestBuilder(const Graph& graph, const Model& model, const RuleModel& rules, bool best_only)
      : graph_(graph),
        model_(model),
        rules_(rules),
        best_only_(best_only),
        goal_(graph.size() - 1),
        nodes_(graph.size(), Forest::kNone),
        forest_(rules.feature_count()) {}

  Forest build() && {
    add_start();
    add_node(goal_);
    return std::move(forest_);
  }

 private:
  void add_start() {
    FeatureValues features;
    WeightedSum score{rules_.weights()};
    const auto start = [&](auto& sink) {
      const auto state = model_.start(sink);
      if (goal_ == 0) model_.finish(state, sink);
    };
    start(features);
    start(score);
    forest_.add_edge({}, score.total, features.values);
    nodes_[0] = forest_.add_node();
  }

  void add_node(int hypothesis) {
    if (nodes_[hypothesis] != Forest::kNone) return;
    for_each_arc(hypothesis, [&](const Graph::Arc& arc) {
      for (const int tail : arc.tails) {
        if (tail != Graph::kNone) add_node(tail);
      }
    });
    for_each_arc(hypothesis, [&](const Graph::Arc& arc) { add_edge(arc, hypothesis == goal_); });
    nodes_[hypothesis] = forest_.add_node();
  }

  void add_edge(const Graph::Arc& arc, bool is_last) {
    std::array<Forest::NodeId, Forest::kMaxTails> tails{};
    std::size_t arity = 0;
    for (const int tail : arc.tails) {
      if (tail != Graph::kNone) tails[arity++] = nodes_[tail];
    }
    FeatureValues features;
    rules_.stateless(*arc.option, features);
    const auto state = model_.follow(graph_, arc, features);
    if (is_last) model_.finish(state, features);
    forest_.add_edge(std::span(tails).first(arity), arc.score, features.values);
    model_.write(arc, forest_);
  }

  void for_each_arc(int hypothesis, const auto& visit) const {
    int arc = graph_.hypotheses[hypothesis].best_arc;
    for (; arc != Graph::kNone; arc = best_only_ ? Graph::kNone : graph_.arcs[arc].next) {
      visit(graph_.arcs[arc]);
    }
  }

  const Graph& graph_;
  const Model& model_;
  const RuleModel& rules_;
  bool best_only_;
  int goal_;
  std::vector<Forest::NodeId> nodes_;
  Forest forest_;
};

// The queue of cube pruning (Chiang 2007, section 5.3.4): scored cells of cubes, best first.
template <typename Candidate>
class CandidateQueue {
 public:
  bool empty() const { return heap_.empty(); }

  void clear() {
    candidates_.clear();
    heap_.clear();
  }

  void push(double priority, const Candidate& candidate) {
    heap_.push_back({static_cast<float>(priority), static_cast<int>(candidates_.size())});
    std::ranges::push_heap(heap_, {}, &Entry::priority);
    candidates_.push_back(candidate);
  }

  Candidate pop() {
    std::ranges::pop_heap(heap_, {}, &Entry::priority);
    const int best = heap_.back().candidate;
    heap_.pop_back();
    return candidates_[best];
  }

 private:
  struct Entry {
    float priority;
    int candidate;
  };

  std::vector<Candidate> candidates_;
  std::vector<Entry> heap_;
};

}  // namespace jethro
