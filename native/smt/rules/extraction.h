#pragma once

#include <cstdint>
#include <vector>

#include "common/ids.h"

namespace jethro {

struct SentenceLink {
  std::int16_t source, target;
};

// Sentence i has the links links[i], sorted and within its bounds.
struct LinkedCorpus {
  Sentences source, target;
  Ragged<SentenceLink> links;
};

// One column per property and one row per occurrence of a phrase pair, in corpus order.
struct Occurrences {
  std::vector<std::int32_t> source_starts, target_starts;  // in the corpus' flat arrays
  std::vector<std::uint8_t> source_lengths, target_lengths;
  std::vector<std::uint8_t> previous, next;  // 0 monotone, 1 swap, 2 discontinuous
  std::vector<std::int32_t> alignments;

  // The distinct inner alignments, numbered as they first occur: source, target, source, ...
  std::vector<std::uint8_t> links;
  std::vector<std::int64_t> link_offsets{0};
};

// Every phrase pair that is consistent with the links (Koehn, Och and Marcu 2003) and has at
// most `max_length` words a side.
Occurrences extract_phrases(const LinkedCorpus& corpus, int max_length, int threads);

}  // namespace jethro
