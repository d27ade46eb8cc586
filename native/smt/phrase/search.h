#pragma once

#include "smt/phrase/model.h"

namespace jethro::phrase {

struct SearchLimits {
  int distortion;
  std::size_t pops;
  std::size_t stack;
};

// Stack decoding (Koehn 2004, "Pharaoh") with cube pruning (Huang and Chiang 2007, "Forest
// rescoring"). It always reaches a goal. The table has no gaps.
Forest search(const SentenceOptions& options, const SearchLimits& limits, bool best_only);

}  // namespace jethro::phrase
