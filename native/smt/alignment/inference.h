#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/ids.h"
#include "smt/alignment/emissions.h"

namespace jethro::alignment {

struct Bitext {
  Sentences source, target;
  Ragged<std::int32_t> cells;  // see Cooccurrences
};

struct Counts {
  std::vector<double> links;  // by entry
  std::vector<double> forward_jumps, backward_jumps;
};

// Moves each cell's belief, by the share `step`, towards the product of its two posteriors.
Counts update_beliefs(const Bitext& bitext, const Model& model, std::span<float> beliefs,
                      float step, int threads);

// For each token, its likeliest position on the other side, or -1 if that is below `threshold`.
struct BestLinks {
  std::vector<std::int16_t> of_source, of_target;
};

BestLinks best_links(const Bitext& bitext, const Model& model, std::span<const float> beliefs,
                     double threshold, int threads);

}  // namespace jethro::alignment
