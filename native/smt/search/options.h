#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "smt/forest/forest.h"
#include "smt/search/amendments.h"
#include "smt/search/features.h"
#include "smt/search/joint_model.h"
#include "smt/search/matches.h"

namespace jethro {

// The matches of each sentence in a batch, and the best rules of their source phrases. A common
// phrase has thousands of rules, so they are ranked once, not once a sentence.
class Shortlists {
 public:
  Shortlists(const RuleModel& ranking, const Sentences& sources, std::size_t limit, int max_span,
             int threads);

  std::span<const Match> matches(std::size_t sentence) const { return matches_[sentence]; }
  std::span<const Option> of(const Match& match) const { return lists_.at(match.node); }

 private:
  std::vector<std::vector<Match>> matches_;
  std::unordered_map<RuleTable::Node, std::vector<Option>> lists_;
};

// What features outside the table know of one sentence.
struct SentenceContext {
  // [candidates, given_count]: a row for each shortlisted rule of each match.
  std::span<const float> given;
  std::size_t given_count = 0;
  JointScorer* joint = nullptr;
  Amendments amendments;
};

// The options of one sentence, by match. Every word outside a term has a match of its own.
class SentenceOptions {
 public:
  SentenceOptions(const RuleModel& model, const Shortlists& shortlists, std::size_t sentence,
                  std::span<const WordId> copy_ids, const SentenceContext& context);
  SentenceOptions(const SentenceOptions&) = delete;

  const RuleModel& model() const { return model_; }
  JointScorer* joint() const { return joint_; }
  int length() const { return length_; }
  std::span<const Match> matches() const { return matches_; }

  // Best estimate first.
  std::span<const Option> of(int match) const { return options_[match]; }

  // The position in the sentence that one of an option's target words is affiliated with.
  int affiliated(const Option& option, const Side& source, int target) const {
    return source.position(affiliation(option.links, target));
  }

  // Gives the forest's last edge the option's target, after `written` symbols of its own.
  void write(const Option& option, const Side& source, int written, Forest& forest) const;

 private:
  void add_copies(std::span<const WordId> copy_ids);
  void rescore(SentenceContext context);
  void amend(const Amendments& amendments);
  std::vector<Option>& list_of(Span span);
  double joint_estimate(const Option& option, const Side& source) const;

  const RuleModel& model_;
  JointScorer* joint_;
  int length_;
  std::vector<Match> matches_;
  std::vector<std::span<const Option>> options_;
  TermEnforcer terms_;
  std::vector<Option> copies_;
  std::vector<std::vector<Option>> rescored_;
};

}  // namespace jethro
