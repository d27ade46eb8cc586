#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "smt/phrase/features.h"

namespace jethro::phrase {

// The best options of every source phrase in a batch. A common word has thousands of rules, so
// they are ranked once, not once a sentence.
class Shortlists {
 public:
  Shortlists(const Model& model, const Sentences& sources, std::size_t limit, int threads);

  std::span<const Option> of(RuleTable::Node phrase) const { return lists_.at(phrase); }

 private:
  std::unordered_map<RuleTable::Node, std::vector<Option>> lists_;
};

// The options of one sentence by span. Every single word has at least one.
class SentenceOptions {
 public:
  SentenceOptions(const Model& model, const Shortlists& shortlists, std::span<const WordId> source,
                  std::span<const WordId> copy_ids);
  SentenceOptions(const SentenceOptions&) = delete;

  int length() const { return length_; }
  int longest_phrase() const { return longest_phrase_; }

  // Best estimate first.
  std::span<const Option> of(Span span) const { return options_[cell(span)]; }

  // The estimated score of translating a span in the best way: Moses' future cost.
  double future_score(Span span) const { return future_scores_[cell(span)]; }

 private:
  std::size_t cell(Span span) const { return span.begin * (length_ + 1) + span.end; }
  void estimate_future_scores();

  int length_;
  int longest_phrase_ = 1;
  std::vector<Option> copies_;
  std::vector<std::span<const Option>> options_;
  std::vector<double> future_scores_;
};

}  // namespace jethro::phrase
