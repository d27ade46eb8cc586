#pragma once

#include <cstdint>
#include <vector>

#include "common/ids.h"

namespace jethro::alignment {

// Numbers the distinct (source word, target word) entries of a corpus, and records the entry of
// every cell of every pair, so that training never searches for a parameter.
struct Cooccurrences {
  std::vector<WordId> source, target;  // by entry
  std::vector<std::int32_t> cells;     // by pair, then source position, then target position
  std::vector<std::int64_t> offsets;   // where each pair's cells start
};

Cooccurrences find_cooccurrences(Sentences source, Sentences target);

}  // namespace jethro::alignment
