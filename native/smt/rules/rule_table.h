#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "smt/rules/side.h"

namespace jethro {

using RuleId = std::int32_t;

// How a phrase lies to its neighbour, in the order of the reordering scores.
enum Orientation : std::uint8_t { kMonotone, kSwap, kDiscontinuous };

// A link between two words of a rule, by their places among its symbols.
struct RuleLink {
  std::uint8_t source, target;
};

// A read-only view of the arrays that jethro.smt.rules.table describes.
class RuleTable {
 public:
  using Node = std::int32_t;
  static constexpr Node kRoot = 0;
  static constexpr Node kMissing = -1;

  struct Arrays {
    std::span<const WordId> node_words;
    std::span<const Node> first_child;
    std::span<const RuleId> first_rule;
    std::span<const std::int32_t> rule_targets, rule_alignments;
    std::span<const float> translation_scores, extra_scores, reordering_scores;
    std::size_t extra_count;
    Sentences targets;
    Ragged<RuleLink> alignments;
  };

  // It checks the sizes of the arrays. Their values are checked as they are read.
  explicit RuleTable(const Arrays& arrays);

  // The source phrase of `node`, which is not kMissing, extended by `word`.
  Node child(Node node, WordId word) const {
    const WordId* words = arrays_.node_words.data();
    const auto [first, last] = children(node);
    const WordId* end = words + last;
    const WordId* found = std::lower_bound(words + first, end, word);
    return found != end && *found == word ? static_cast<Node>(found - words) : kMissing;
  }

  // A half-open range. It is empty where the phrase only begins longer ones.
  std::pair<RuleId, RuleId> rules(Node node) const {
    const RuleId first = arrays_.first_rule[node], end = arrays_.first_rule[node + 1];
    require(0 <= first && first <= end && end <= std::ssize(arrays_.rule_targets));
    return {first, end};
  }

  std::span<const WordId> target(RuleId rule) const {
    return arrays_.targets[arrays_.rule_targets[rule]];
  }

  // Logs of p(f|e), lex(f|e), p(e|f), lex(e|f).
  std::span<const float, 4> translation_scores(RuleId rule) const {
    return arrays_.translation_scores.subspan(std::size_t{4} * rule).first<4>();
  }

  std::size_t extra_count() const { return arrays_.extra_count; }
  std::span<const float> extra_scores(RuleId rule) const {
    return arrays_.extra_scores.subspan(extra_count() * rule, extra_count());
  }

  // Logs of monotone, swap and discontinuous: towards the previous phrase, then the next.
  // A hierarchical table has none.
  std::span<const float> reordering_scores(RuleId rule) const {
    if (arrays_.reordering_scores.empty()) return {};
    return arrays_.reordering_scores.subspan(std::size_t{6} * rule, 6);
  }

  // Sorted by source position, then target position.
  std::span<const RuleLink> links(RuleId rule) const {
    return arrays_.alignments[arrays_.rule_alignments[rule]];
  }

  // These three return kMissing for what is not in the table.
  std::int32_t find_target(std::span<const WordId> words) const;
  Node find(std::span<const WordId> source) const;
  RuleId find(Node node, std::span<const WordId> words) const;

  // For each rule of `other`, the rule here with the same two sides, or kMissing.
  std::vector<RuleId> locate(const RuleTable& other) const;

 private:
  std::pair<Node, Node> children(Node node) const {
    const Node first = arrays_.first_child[node], end = arrays_.first_child[node + 1];
    require(node < first && first <= end && end <= std::ssize(arrays_.node_words));
    return {first, end};
  }

  bool precedes(std::int32_t target, std::span<const WordId> words) const;

  Arrays arrays_;
};

}  // namespace jethro
