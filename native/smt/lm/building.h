#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "smt/lm/ngram_model.h"

namespace jethro {

// Lays out the table of an NgramModel. The suffix of each of `ngrams` is an index into the order
// below. Every range of `offsets` but the first must be longer than its order's list.
void fill_table(const std::vector<std::span<const Ngram>>& ngrams,
                std::span<const std::int64_t> offsets, std::span<Ngram> table);

}  // namespace jethro
