#pragma once

#include <cstdint>
#include <span>

#include "smt/tuning/bleu.h"

namespace jethro {

// Sentence i has the candidates from offsets[i] up to offsets[i + 1], and at least one.
struct Candidates {
  std::span<const float> features;           // [feature, candidate]
  std::span<const std::int32_t> statistics;  // [candidate, kBleuStatistics]
  std::span<const std::int64_t> offsets;
};

// Moves `weights` along each of `directions` ([direction, feature]) in turn, by the step in
// [-1, 1] that gives `sentences` their highest BLEU: the exact line search of Och (2003),
// section 5. It stays put where no step gains.
void climb(const Candidates& candidates, std::span<const std::int64_t> sentences,
           std::span<const double> directions, std::span<double> weights);

}  // namespace jethro
