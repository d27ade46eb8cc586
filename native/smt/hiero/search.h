#pragma once

#include "smt/hiero/model.h"

namespace jethro::hiero {

struct SearchLimits {
  int span;  // The most source words under one rule.
  std::size_t pops;
};

// CKY with cube pruning (Chiang 2007, "Hierarchical phrase-based translation", section 5).
// It always reaches a goal.
Forest search(const SentenceOptions& options, const SearchLimits& limits, bool best_only);

}  // namespace jethro::hiero
