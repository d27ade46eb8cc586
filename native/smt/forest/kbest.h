#pragma once

#include <cstdint>
#include <vector>

#include "smt/forest/forest.h"

namespace jethro {

// The edges that translate any word, for each of the first `with_steps` translations.
struct Steps {
  std::vector<std::int32_t> counts, rules;
  std::vector<Side> sources;
  // A word's position in the translation, or a gap's symbol.
  std::vector<std::int32_t> targets, target_sizes;
  std::vector<double> features;  // [steps, features]
};

// Translations in flat arrays, best first.
struct Translations {
  std::vector<double> scores;
  std::vector<double> features;  // [translations, features]
  std::vector<WordId> words;
  std::vector<std::int32_t> copy_of;  // Per word: its source position if copied, or Forest::kNone.
  std::vector<std::int32_t> links;    // [links, 2]: source and target positions, sorted.
  std::vector<std::int32_t> word_counts, link_counts;
  Steps steps;
};

// The k best distinct translations, each by its best derivation. Of derivations that tie, the one
// through the earlier edge wins. Huang and Chiang (2005), "Better k-best parsing", Algorithm 3.
Translations k_best(const Forest& forest, std::size_t k, std::size_t with_steps);

}  // namespace jethro
