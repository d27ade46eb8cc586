#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "common/ids.h"

namespace jethro {

inline constexpr int kBleuOrder = 4;

// Matched n-grams of each order, then all n-grams of each order, then the reference's length.
// They add up over sentences.
inline constexpr int kBleuStatistics = 2 * kBleuOrder + 1;
using BleuStatistics = std::array<std::int32_t, kBleuStatistics>;

// One row of statistics for each translation. Reference i is that of the translations from
// groups[i] up to groups[i + 1]. UNK matches nothing.
std::vector<std::int32_t> bleu_statistics(Sentences translations,
                                          std::span<const std::int64_t> groups,
                                          Sentences references, int threads);

// BLEU (Papineni et al. 2002) from 0 to 100, unsmoothed.
double bleu(const BleuStatistics& statistics);

}  // namespace jethro
