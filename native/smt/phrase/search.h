#pragma once

#include "smt/phrase/lattice.h"
#include "smt/phrase/options.h"

namespace jethro::phrase {

struct SearchLimits {
  int distortion;
  std::size_t pops;
  std::size_t stack;
};

// Stack decoding (Koehn 2004, "Pharaoh") with cube pruning (Huang and Chiang 2007, "Forest
// rescoring"). The lattice always reaches a goal, and points into `options`.
Lattice search(const Model& model, const SentenceOptions& options, const SearchLimits& limits);

}  // namespace jethro::phrase
