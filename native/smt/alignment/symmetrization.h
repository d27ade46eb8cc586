#pragma once

#include <cstdint>
#include <vector>

#include "common/ids.h"

namespace jethro::alignment {

// For each token of each sentence, the position it links to on the other side, or -1.
using Choices = Ragged<std::int16_t>;

struct Links {
  std::vector<std::int16_t> pairs;  // source position, target position; sorted within a pair
  std::vector<std::int64_t> offsets;
};

// With `final_and`, the last step takes a link only if both of its words are still unlinked.
Links grow_diag_final(Choices of_source, Choices of_target, bool final_and);

}  // namespace jethro::alignment
