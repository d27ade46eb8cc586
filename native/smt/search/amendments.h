#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "smt/search/features.h"
#include "smt/search/matches.h"

namespace jethro {

// A rule without gaps for one span of one sentence, as jethro.smt.amendments.ADDED_RULE says.
struct AddedRule {
  Span source;
  std::array<float, 4> translation;
  std::array<float, 6> reordering;
  float dilution;
  std::int32_t is_term;
};

// The added rules of one sentence. The forms of a term are consecutive, and terms do not overlap.
struct Amendments {
  std::span<const AddedRule> rules;
  Sentences targets;
  Ragged<RuleLink> links;

  Option option(std::size_t rule) const;
};

// Leaves only options that write a form of each term that they translate any word of. One that has
// other words for a term is rewritten, since it still knows where the term goes.
class TermEnforcer {
 public:
  explicit TermEnforcer(const Amendments& amendments);

  bool touch(const Side& source) const;

  // The options that it rewrites borrow from it.
  void enforce(std::vector<Option>& options, const Side& source);

 private:
  struct Term {
    Span source;
    Span forms;  // Among the added rules.
  };

  struct Rewritten {
    std::vector<WordId> target;
    std::vector<RuleLink> links;
  };

  const Term* first_unwritten(std::span<const Term> terms, const Option& option,
                              const Side& source) const;
  Option rewritten(Option option, const Side& source, Span run, int form);

  Amendments amendments_;
  std::vector<Term> terms_;
  std::vector<Rewritten> rewritten_;
};

}  // namespace jethro
