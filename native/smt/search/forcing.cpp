#include "smt/search/forcing.h"

#include <algorithm>
#include <limits>

namespace jethro {
namespace {

// The best derivation of a span of the target from a span of the source.
struct Item {
  Span target;
  float score;
  UsedRule used;
  std::array<const Item*, kMaxGaps> tails{};
};

class Forcer {
 public:
  Forcer(const ForcingRules& rules, std::span<const WordId> source, std::span<const WordId> target)
      : rules_(rules), source_(source), target_(target), chart_(source.size()) {}

  std::vector<UsedRule> run() && {
    const int length = static_cast<int>(source_.size());
    const auto matches = find_matches(rules_.table, source_, rules_.max_span);
    std::vector<std::vector<Item>> starts;
    for (const Match& match : matches) starts.push_back(unfinished_items(match));
    const auto applications = find_applications(matches, length, rules_.max_span);
    for (int end = 1; end <= length; ++end) {
      for (int begin = end - 1; begin >= 0; --begin) {
        for (const Application& application : applications[{begin, end}]) {
          for (const Item& start : starts[application.match]) {
            for (int at = 0; at <= std::ssize(target_); ++at) {
              Item item = start;
              item.target = {at, at};
              read(item, rules_.table.target(item.used.rule), application, chart_[{begin, end}]);
            }
          }
        }
      }
    }
    return glue();
  }

 private:
  // One for each rule of the match whose words all occur in the target.
  std::vector<Item> unfinished_items(const Match& match) const {
    const auto occurs = [&](WordId symbol) {
      return is_gap(symbol) || std::ranges::find(target_, symbol) != target_.end();
    };
    const auto [first, end] = rules_.table.rules(match.node);
    std::vector<Item> items;
    std::size_t i = std::ranges::lower_bound(rules_.rules, first) - rules_.rules.begin();
    for (; i < rules_.rules.size() && rules_.rules[i] < end; ++i) {
      if (!std::ranges::all_of(rules_.table.target(rules_.rules[i]), occurs)) continue;
      require_gaps_fit(rules_.table.target(rules_.rules[i]), match.side);
      items.push_back({{}, rules_.scores[i], {rules_.rules[i], match.side}});
    }
    return items;
  }

  // Extends an item over the symbols that its rule has yet to write.
  void read(Item item, std::span<const WordId> symbols, const Application& application,
            std::vector<Item>& cell) {
    for (; !symbols.empty() && !is_gap(symbols[0]); symbols = symbols.subspan(1)) {
      if (item.target.end == std::ssize(target_) || target_[item.target.end++] != symbols[0])
        return;
    }
    if (symbols.empty()) return keep(item, cell);
    const int gap = gap_of(symbols[0]);
    for (const Item& tail : chart_[application.gaps[gap]]) {
      if (tail.target.begin != item.target.end) continue;
      Item longer = item;
      longer.target.end = tail.target.end;
      longer.score += tail.score;
      longer.tails[gap] = &tail;
      read(longer, symbols.subspan(1), application, cell);
    }
  }

  static void keep(const Item& item, std::vector<Item>& cell) {
    const auto rival = std::ranges::find(cell, item.target, &Item::target);
    if (rival == cell.end()) return cell.push_back(item);
    if (item.score > rival->score) *rival = item;
  }

  // The best path through pairs of a source prefix and a target prefix.
  std::vector<UsedRule> glue() const {
    struct Step {
      float score = -std::numeric_limits<float>::infinity();
      int from = 0;
      const Item* item = nullptr;
    };
    const int width = static_cast<int>(target_.size()) + 1;
    std::vector<Step> steps((source_.size() + 1) * width);
    steps[0].score = 0;
    const auto move = [&](int from, int to, float score, const Item* item) {
      score += steps[from].score;
      if (score > steps[to].score) steps[to] = {score, from, item};
    };
    for (int end = 0; end <= std::ssize(source_); ++end) {
      for (int begin = 0; begin < end; ++begin) {
        for (const Item& item : chart_[{begin, end}]) {
          move(begin * width + item.target.begin, end * width + item.target.end, item.score, &item);
        }
      }
      for (int at = end * width; at < (end + 1) * width; ++at) {
        if (end > 0) move(at - width, at, rules_.skip_score, nullptr);
        if (at > end * width) move(at - 1, at, rules_.skip_score, nullptr);
      }
    }
    std::vector<UsedRule> used;
    for (std::size_t at = steps.size() - 1; at > 0; at = steps[at].from)
      collect(steps[at].item, used);
    return used;
  }

  static void collect(const Item* item, std::vector<UsedRule>& used) {
    if (!item) return;
    used.push_back(item->used);
    for (const Item* tail : item->tails) collect(tail, used);
  }

  const ForcingRules& rules_;
  std::span<const WordId> source_, target_;
  SpanTable<std::vector<Item>> chart_;
};

}  // namespace

std::vector<UsedRule> force(const ForcingRules& rules, std::span<const WordId> source,
                            std::span<const WordId> target) {
  return Forcer(rules, source, target).run();
}

}  // namespace jethro
