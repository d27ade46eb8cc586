#pragma once

#include <array>
#include <span>
#include <vector>

#include "smt/rules/rule_table.h"

namespace jethro {

inline constexpr int kMaxSourceWords = 256;

// Positions from `begin` up to, but not including, `end`.
struct Span {
  int begin = 0, end = 0;

  bool operator==(const Span&) const = default;
  int size() const { return end - begin; }
  bool holds(int position) const { return begin <= position && position < end; }
};

// A source phrase of the table, where its words lie in a sentence. A gap at either end is one word
// long here, and can be stretched outwards.
struct Match {
  RuleTable::Node node;
  Side side;

  Span span() const { return {side.start, side.end()}; }
};

// Those that have rules, and span at most `max_span` words.
std::vector<Match> find_matches(const RuleTable& table, std::span<const WordId> sentence,
                                int max_span);

// A search indexes by the gaps of a target, which must have each of its source's once.
inline void require_gaps_fit(std::span<const WordId> target, const Side& source) {
  std::array<int, kMaxGaps> uses{};
  for (const WordId symbol : target) {
    if (!is_gap(symbol)) continue;
    require(gap_of(symbol) < source.gaps());
    ++uses[gap_of(symbol)];
  }
  for (int gap = 0; gap < source.gaps(); ++gap) require(uses[gap] == 1);
}

// A value for every span of a sentence.
template <typename T>
class SpanTable {
 public:
  explicit SpanTable(int length) : width_(length + 1), cells_(width_ * width_) {}

  T& operator[](Span span) { return cells_[span.begin * width_ + span.end]; }
  const T& operator[](Span span) const { return cells_[span.begin * width_ + span.end]; }

 private:
  int width_;
  std::vector<T> cells_;
};

// A match, stretched over one span.
struct Application {
  int match;
  std::array<Span, kMaxGaps> gaps;
};

SpanTable<std::vector<Application>> find_applications(std::span<const Match> matches, int length,
                                                      int max_span);

}  // namespace jethro
