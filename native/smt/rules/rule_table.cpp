#include "smt/rules/rule_table.h"

namespace jethro {

RuleTable::Node RuleTable::find(std::span<const WordId> source) const {
  Node node = kRoot;
  for (std::size_t i = 0; i < source.size() && node != kMissing; ++i) node = child(node, source[i]);
  return node;
}

RuleId RuleTable::find(Node node, std::span<const WordId> words) const {
  if (node == kMissing) return kMissing;
  const auto precedes = [&](std::int32_t phrase, std::span<const WordId> sought) {
    const auto held = arrays_.targets[phrase];
    if (held.size() != sought.size()) return held.size() < sought.size();
    return std::ranges::lexicographical_compare(held, sought);
  };
  const auto [first, end] = rules(node);
  const std::int32_t* phrases = arrays_.rule_targets.data();
  const auto rule = static_cast<RuleId>(
      std::lower_bound(phrases + first, phrases + end, words, precedes) - phrases);
  return rule < end && std::ranges::equal(target(rule), words) ? rule : kMissing;
}

std::vector<RuleId> RuleTable::locate(const RuleTable& other) const {
  const Arrays& theirs = other.arrays_;
  std::vector<RuleId> found(theirs.rule_targets.size(), kMissing);
  std::vector<Node> ours(theirs.node_words.size(), kMissing);
  ours[kRoot] = kRoot;
  // Parents come before their children, so one pass matches every node.
  for (Node node = kRoot; node < std::ssize(ours); ++node) {
    if (ours[node] == kMissing) continue;
    for (Node next = theirs.first_child[node]; next < theirs.first_child[node + 1]; ++next) {
      ours[next] = child(ours[node], theirs.node_words[next]);
    }
    for (auto [rule, end] = other.rules(node); rule < end; ++rule) {
      found[rule] = find(ours[node], other.target(rule));
    }
  }
  return found;
}

}  // namespace jethro
