#include "smt/rules/rule_table.h"

#include <ranges>

#include "common/interruption.h"

namespace jethro {

RuleTable::RuleTable(const Arrays& arrays) : arrays_(arrays) {
  const std::size_t nodes = arrays.node_words.size(), count = arrays.rule_targets.size();
  require(nodes > 0 && std::in_range<Node>(nodes) && std::in_range<RuleId>(arrays.targets.size()));
  require(arrays.first_child.size() == nodes + 1 && arrays.first_rule.size() == nodes + 1);
  require(arrays.rule_alignments.size() == count && arrays.translation_scores.size() == 4 * count);
  require(arrays.extra_count < 256 && arrays.extra_scores.size() == arrays.extra_count * count);
  require(arrays.reordering_scores.empty() || arrays.reordering_scores.size() == 6 * count);
}

bool RuleTable::precedes(std::int32_t target, std::span<const WordId> words) const {
  const auto held = arrays_.targets[target];
  if (held.size() != words.size()) return held.size() < words.size();
  return std::ranges::lexicographical_compare(held, words);
}

std::int32_t RuleTable::find_target(std::span<const WordId> words) const {
  const auto count = static_cast<std::int32_t>(arrays_.targets.size());
  const auto all = std::views::iota(0, count);
  const auto found =
      std::ranges::partition_point(all, [&](int each) { return precedes(each, words); });
  return found != all.end() && std::ranges::equal(arrays_.targets[*found], words) ? *found
                                                                                  : kMissing;
}

RuleTable::Node RuleTable::find(std::span<const WordId> source) const {
  Node node = kRoot;
  for (std::size_t i = 0; i < source.size() && node != kMissing; ++i) node = child(node, source[i]);
  return node;
}

RuleId RuleTable::find(Node node, std::span<const WordId> words) const {
  if (node == kMissing) return kMissing;
  const auto is_before = [&](std::int32_t phrase) { return precedes(phrase, words); };
  const auto [first, end] = rules(node);
  const std::int32_t* phrases = arrays_.rule_targets.data();
  const auto rule = static_cast<RuleId>(
      std::partition_point(phrases + first, phrases + end, is_before) - phrases);
  return rule < end && std::ranges::equal(target(rule), words) ? rule : kMissing;
}

std::vector<RuleId> RuleTable::locate(const RuleTable& other) const {
  const Arrays& theirs = other.arrays_;
  std::vector<RuleId> found(theirs.rule_targets.size(), kMissing);
  std::vector<Node> ours(theirs.node_words.size(), kMissing);
  ours[kRoot] = kRoot;
  // Parents come before their children, so one pass matches every node.
  for (Node node = kRoot; node < std::ssize(ours); ++node) {
    Interruption::check_at(node);
    if (ours[node] == kMissing) continue;
    for (auto [next, end] = other.children(node); next < end; ++next) {
      ours[next] = child(ours[node], theirs.node_words[next]);
    }
    for (auto [rule, end] = other.rules(node); rule < end; ++rule) {
      found[rule] = find(ours[node], other.target(rule));
    }
  }
  return found;
}

}  // namespace jethro
