#pragma once

#include <algorithm>
#include <array>
#include <cmath>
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
template <typename Count>
double bleu(const std::array<Count, kBleuStatistics>& statistics) {
  double precisions = 1;
  for (int n = 0; n < kBleuOrder; ++n) {
    if (statistics[n] == 0) return 0;
    precisions *= static_cast<double>(statistics[n]) / statistics[kBleuOrder + n];
  }
  const double shortfall = static_cast<double>(statistics.back()) / statistics[kBleuOrder] - 1;
  return 100 * std::exp(std::log(precisions) / kBleuOrder - std::max(shortfall, 0.0));
}

}  // namespace jethro
