#pragma once

#include <cstdint>
#include <vector>

#include "smt/rules/link_grid.h"
#include "smt/rules/side.h"

namespace jethro {

// Sentence i has the links links[i], sorted and within its bounds.
struct LinkedCorpus {
  Sentences source, target;
  Ragged<SentenceLink> links;
};

struct RuleLimits {
  int length;   // Words on either side of the phrase pair that a rule is made from.
  int symbols;  // In a rule's source.
  int gaps;
  int gap_length;                    // The fewest source words that a gap stands for.
  std::span<const bool> may_vanish;  // By source id: has a rule with no target where unlinked.
};

// One column per property and one row per occurrence of a rule, in corpus order.
struct Occurrences {
  std::vector<Side> source, target;  // In the corpus' flat arrays.
  std::vector<float> shares;         // Fractional counts.
  std::vector<std::int32_t> alignments;
  std::vector<std::uint8_t> previous, next;  // Orientations, unless rules may have gaps.

  // The distinct inner alignments, numbered as they first occur: source, target, source, ...
  std::vector<std::uint8_t> links;
  std::vector<std::int64_t> link_offsets{0};
};

// Every phrase pair that is consistent with the links (Koehn, Och and Marcu 2003), and every rule
// that is left of one when smaller pairs become gaps (Chiang 2007, section 3.2).
Occurrences extract_rules(const LinkedCorpus& corpus, const RuleLimits& limits);

}  // namespace jethro
