#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "smt/tuning/candidates.h"

namespace jethro {

struct MiraSettings {
  double max_step;  // C
  double decay;     // of the background's statistics
};

// Batch k-best MIRA (Cherry and Foster 2012). `visits` is the order of the sentences
// in each epoch, end to end. Of the averaged weights after each epoch, returns those with the
// highest BLEU.
std::vector<double> batch_mira(const Candidates& candidates, std::span<const std::int64_t> visits,
                               std::size_t epoch_length, std::span<const double> start,
                               MiraSettings settings);

}  // namespace jethro
