#pragma once

#include <cstdint>
#include <vector>

#include "common/ids.h"
#include "smt/alignment/trellis.h"

namespace jethro::alignment {

struct Bitext {
  Sentences source, target;
  Ragged<std::int32_t> cells;  // see Cooccurrences
};

// The forward model emits target words, and the backward model source words.
struct Counts {
  std::vector<double> links;  // by entry: the product of the two models' posteriors
  std::vector<double> forward_jumps, backward_jumps;
};

Counts expected_counts(const Bitext& bitext, const Model& forward, const Model& backward,
                       int threads);

// For every token of one side, its likeliest position on the other side and that link's posterior.
struct BestLinks {
  std::vector<std::int16_t> positions;
  std::vector<float> posteriors;
};

BestLinks best_links(const Bitext& bitext, const Model& model, bool emits_target, int threads);

}  // namespace jethro::alignment
