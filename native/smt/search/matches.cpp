#include "smt/search/matches.h"

#include <algorithm>

namespace jethro {
namespace {

struct Matcher {
  const RuleTable& table;
  std::span<const WordId> sentence;
  int max_span;
  std::vector<Match> found{};

  void extend(const Match& match) {
    const int at = match.side.end();
    const int limit = std::min<int>(sentence.size(), match.side.start + max_span);
    if (at == limit) return;
    require(match.side.size + 1 < Side::kNoGap);
    Match longer = match;
    ++longer.side.size;
    longer.node = table.child(match.node, sentence[at]);
    if (longer.node != RuleTable::kMissing) {
      record(longer);
      extend(longer);
    }

    const int gap = match.side.gaps();
    if (gap == kMaxGaps) return;
    longer.node = table.child(match.node, gap_symbol(gap));
    if (longer.node == RuleTable::kMissing) return;
    longer.side.gap_at[gap] = match.side.size;
    longer.side.gap_lengths[gap] = 1;
    record(longer);
    // Only a gap between words has a length of its own.
    const int longest = match.side.size == 0 ? 1 : limit - at - 1;
    for (int length = 1; length <= longest; ++length) {
      longer.side.gap_lengths[gap] = length;
      extend(longer);
    }
  }

  void record(const Match& match) {
    const auto [first, end] = table.rules(match.node);
    if (first < end) found.push_back(match);
  }
};

}  // namespace

std::vector<Match> find_matches(const RuleTable& table, std::span<const WordId> sentence,
                                int max_span) {
  Matcher matcher{table, sentence, max_span};
  for (int start = 0; start < std::ssize(sentence); ++start) {
    matcher.extend({RuleTable::kRoot, {.start = start}});
  }
  return std::move(matcher.found);
}

SpanTable<std::vector<Application>> find_applications(std::span<const Match> matches, int length,
                                                      int max_span) {
  SpanTable<std::vector<Application>> found(length);
  for (int id = 0; id < std::ssize(matches); ++id) {
    const Side& side = matches[id].side;
    const int gaps = side.gaps();
    Application application{id, {}};
    for (int gap = 0; gap < gaps; ++gap) {
      application.gaps[gap] = {side.position(side.gap_at[gap]),
                               side.position(side.gap_at[gap] + 1)};
    }
    const bool opens_left = side.gap_at[0] == 0;
    const bool opens_right = gaps > 0 && side.gap_at[gaps - 1] == side.size - 1;
    const Span least = matches[id].span();
    for (int begin = least.begin; begin >= (opens_left ? 0 : least.begin); --begin) {
      const int last_end = std::min(begin + max_span, opens_right ? length : least.end);
      for (int end = least.end; end <= last_end; ++end) {
        if (opens_left) application.gaps[0].begin = begin;
        if (opens_right) application.gaps[gaps - 1].end = end;
        found[{begin, end}].push_back(application);
      }
    }
  }
  return found;
}

}  // namespace jethro
