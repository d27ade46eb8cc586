#pragma once

#include <span>
#include <vector>

#include "smt/search/matches.h"

namespace jethro {

// The rules that forced decoding may use, in order, and their scores.
struct ForcingRules {
  const RuleTable& table;
  std::span<const RuleId> rules;
  std::span<const float> scores;
  int max_span;
  float skip_score;  // Of a word, on either side, that no rule accounts for.
};

struct UsedRule {
  RuleId rule;
  Side source;
};

// The rules of the best derivation of a given translation. Few pairs can be derived whole, so
// the glue may skip words.
std::vector<UsedRule> force(const ForcingRules& rules, std::span<const WordId> source,
                            std::span<const WordId> target);

}  // namespace jethro
