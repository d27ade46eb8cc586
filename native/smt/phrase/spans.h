#pragma once

#include <algorithm>
#include <limits>

#include "smt/search/options.h"

namespace jethro::phrase {

// A sentence's options, by the span that they translate.
class SpanOptions {
 public:
  struct Cell {
    std::span<const Option> options;
    int match = 0;
    // The estimated score of translating the span in the best way: Moses' future cost.
    double future_score = 0;
  };

  explicit SpanOptions(const SentenceOptions& options) : cells_(options.length()) {
    for (int match = 0; match < std::ssize(options.matches()); ++match) {
      require(options.matches()[match].side.gaps() == 0);
      const Span span = options.matches()[match].span();
      if (cells_[span].options.empty()) cells_[span] = {options.of(match), match};
      longest_phrase_ = std::max(longest_phrase_, span.size());
    }
    for (int begin = options.length() - 1; begin >= 0; --begin) {
      for (int end = begin + 1; end <= options.length(); ++end) estimate({begin, end});
    }
  }

  const Cell& operator[](Span span) const { return cells_[span]; }
  int longest_phrase() const { return longest_phrase_; }

 private:
  // The best cover of a span is some first phrase, then the best cover of the rest.
  void estimate(Span span) {
    double best = -std::numeric_limits<double>::infinity();
    const int last_split = std::min(span.end, span.begin + longest_phrase_);
    for (int split = span.begin + 1; split <= last_split; ++split) {
      const auto first = cells_[{span.begin, split}].options;
      if (first.empty()) continue;
      best = std::max(best, first[0].estimate + cells_[{split, span.end}].future_score);
    }
    cells_[span].future_score = best;
  }

  SpanTable<Cell> cells_;
  int longest_phrase_ = 1;
};

}  // namespace jethro::phrase
