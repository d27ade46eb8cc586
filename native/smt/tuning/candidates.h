#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "smt/tuning/bleu.h"

namespace jethro {

// Sentence i has the candidates from offsets[i] up to offsets[i + 1], and at least one.
struct Candidates {
  std::span<const float> features;           // [feature, candidate]
  std::span<const std::int32_t> statistics;  // [candidate, kBleuStatistics]
  std::span<const std::int64_t> offsets;

  std::size_t size() const { return offsets.back(); }
  float feature(std::size_t index, std::int64_t candidate) const {
    return features[index * size() + candidate];
  }

  // Writes, for each of a sentence's candidates, the dot product of its features with `vector`.
  void project(std::int64_t sentence, std::span<const double> vector, std::span<double> out) const {
    const std::int64_t first = offsets[sentence], last = offsets[sentence + 1];
    std::fill(out.begin() + first, out.begin() + last, 0.0);
    for (std::size_t index = 0; index < vector.size(); ++index) {
      const double weight = vector[index];
      if (weight == 0) continue;
      const auto values = features.subspan(index * size());
      for (std::int64_t i = first; i < last; ++i) out[i] += weight * values[i];
    }
  }

  void add_statistics(auto& total, std::int64_t candidate, int sign = 1) const {
    const auto row = statistics.subspan(candidate * kBleuStatistics);
    for (int i = 0; i < kBleuStatistics; ++i) total[i] += sign * row[i];
  }
};

}  // namespace jethro
