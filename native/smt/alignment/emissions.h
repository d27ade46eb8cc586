#pragma once

#include <algorithm>
#include <array>
#include <span>

namespace jethro::alignment {

// Words are counted by their short stems, by their long stems, and whole.
inline constexpr int kLevels = 3;

// The rows of the tables that jethro.smt.alignment.model describes.
struct Entry {
  std::array<float, kLevels> links;
  float likeness;
};

struct Word {
  std::array<float, kLevels> links;
  std::array<float, kLevels> share_of_stem;
  float share_of_text;
};

struct Model {
  std::span<const Entry> entries;
  std::span<const Word> source_words, target_words;
  // Weights, centred on a jump of 0; none for IBM 1. The forward model emits target words.
  std::span<const double> forward_jumps, backward_jumps;
  float null_probability, smoothing;
};

// p(emitted | given). Each level backs off to the one before, and the first to frequency and
// spelling. `own` is what this very link has added to the counts: it is no evidence for itself.
inline float emission(const Entry& entry, const Word& emitted, const Word& given, float own,
                      float smoothing) {
  float numerator = emitted.share_of_text + entry.likeness, denominator = 1;
  for (int level = 0; level < kLevels; ++level) {
    const float links = std::max(entry.links[level] - own, 0.0F) * emitted.share_of_stem[level];
    numerator = links * denominator + smoothing * numerator;
    denominator *= std::max(given.links[level] - own, 0.0F) + smoothing;
  }
  return numerator / denominator;
}

}  // namespace jethro::alignment
