#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "smt/forest/forest.h"
#include "smt/search/amendments.h"
#include "smt/search/features.h"
#include "smt/search/joint_model.h"
#include "smt/search/matches.h"

namespace jethro {

// The best rules of any source phrase. A common one has thousands, so their ranking is remembered.
class Ranker {
 public:
  Ranker(const RuleModel& model, std::size_t limit) : model_(model), limit_(limit) {
    require(limit > 0);
  }

  const RuleModel& model() const { return model_; }
  std::vector<Option> best(RuleTable::Node phrase);

 private:
  RuleModel model_;
  std::size_t limit_;
  std::mutex mutex_;
  std::unordered_map<RuleTable::Node, std::vector<Option>> remembered_;
};

// The matches of each sentence in a batch, and the best rules of their source phrases.
class Shortlists {
 public:
  Shortlists(Ranker& ranker, const Sentences& sources, int max_span, int threads);

  std::span<const Match> matches(std::size_t sentence) const { return matches_[sentence]; }
  std::span<const Option> of(const Match& match) const { return lists_.at(match.node).options; }

 private:
  struct List {
    Side source;  // Where it was first met.
    std::vector<Option> options;
  };

  std::vector<std::vector<Match>> matches_;
  std::unordered_map<RuleTable::Node, List> lists_;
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
  std::vector<Option>& own(std::size_t match);
  void own_all(SentenceContext context);
  void amend(const Amendments& amendments);
  std::vector<Option>& list_of(Span span);
  void rescore();
  double joint_estimate(const Option& option, const Side& source) const;

  const RuleModel& model_;
  JointScorer* joint_;
  int length_;
  std::vector<Match> matches_;
  std::vector<std::span<const Option>> options_;
  TermEnforcer terms_;
  std::vector<Option> copies_;
  // By match. A list is the batch's, until this sentence has to change it.
  std::vector<std::optional<std::vector<Option>>> own_;
};

}  // namespace jethro
