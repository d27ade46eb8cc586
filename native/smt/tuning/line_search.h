#pragma once

#include <cstdint>
#include <span>

#include "smt/tuning/candidates.h"

namespace jethro {

// Moves `weights` along each of `directions` ([direction, feature]) in turn, by the step in
// [-1, 1] that gives `sentences` their highest BLEU: the exact line search of Och (2003),
// section 5. It stays put where no step gains.
void climb(const Candidates& candidates, std::span<const std::int64_t> sentences,
           std::span<const double> directions, std::span<double> weights);

}  // namespace jethro
