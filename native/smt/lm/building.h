#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "smt/lm/ngram_model.h"

namespace jethro {

// Where an n-gram has been put.
struct Placed {
  std::uint64_t hash;
  std::int32_t slot;
};

// Lays out the table of an NgramModel. The suffix of each of `ngrams` is an index into the order
// below. Every range of `offsets` but the first must be longer than its order's list.
// `scratch` has room for the n-grams of all orders but the last.
void fill_table(const std::vector<std::span<const Ngram>>& ngrams,
                std::span<const std::int64_t> offsets, std::span<Ngram> table,
                std::span<Placed> scratch);

}  // namespace jethro
