#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "smt/lm/ngram_model.h"

namespace jethro {

struct Numbering {
  std::vector<std::int32_t> numbers;  // For each occurrence, the number of its n-gram.
  std::vector<std::int32_t> firsts;   // For each n-gram, its first occurrence.
};

// Numbers the distinct n-grams among occurrences given as a first word and a numbered suffix.
Numbering number_ngrams(std::span<const WordId> words, std::span<const std::int32_t> suffixes,
                        int threads);

// Lays out the table of an NgramModel. The suffix of each of `ngrams` is an index into the order
// below. Every range of `offsets` but the first must be longer than its order's list.
void fill_table(const std::vector<std::span<const Ngram>>& ngrams,
                std::span<const std::int64_t> offsets, std::span<Ngram> table);

}  // namespace jethro
