#pragma once

#include <vector>

#include "smt/forest/forest.h"
#include "smt/phrase/features.h"

namespace jethro::phrase {

// What the search leaves behind: partial translations, and every way in which each was reached.
// Most of them lead nowhere, so they carry scores only.
struct Lattice {
  static constexpr int kNone = -1;

  struct Hypothesis {
    Model::State state;
    double score = 0;
    int group = 0;
    int best_arc = kNone;  // The start of a list of arcs. The empty translation has none.
  };

  struct Arc {
    int from;
    const Option* option;
    Span source;
    double score;
    int next = kNone;
  };

  // Hypotheses of one group can be extended by the same phrases.
  struct Group {
    Coverage coverage;
    int last_end = 0;
    double future_score = 0;
  };

  std::vector<Hypothesis> hypotheses;  // The first is the empty translation, the last the goal.
  std::vector<Arc> arcs;
  std::vector<Group> groups;

  // Records another way to reach a hypothesis.
  void add_arc(int to, Arc arc) {
    Hypothesis& head = hypotheses[to];
    const double score = hypotheses[arc.from].score + arc.score;
    const bool is_best = head.best_arc == kNone || score > head.score;
    if (is_best) head.score = score;
    int& link = is_best ? head.best_arc : arcs[head.best_arc].next;
    arc.next = std::exchange(link, static_cast<int>(arcs.size()));
    arcs.push_back(arc);
  }
};

// The part of a lattice that leads to its goal, with feature values, words and links.
// With `best_only`, just the best path.
Forest to_forest(const Lattice& lattice, const Model& model, bool best_only);

}  // namespace jethro::phrase
