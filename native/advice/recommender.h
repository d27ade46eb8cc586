#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "common/ids.h"
#include "smt/lm/ngram_model.h"

namespace jethro {

// Four translation scores, then the language model and reordering.
inline constexpr std::size_t kTranslationScores = 4;
inline constexpr std::size_t kAdviceFeatures = 6;
using AdviceFeatures = std::array<float, kAdviceFeatures>;

struct Recommendation {
  WordId word;
  std::int32_t position;
  float score;
  AdviceFeatures features;
};

// What the recommender knows of one partial translation.
struct AdviceContext {
  std::span<const WordId> source;
  std::span<const bool> covered;
  // The previous step's attention. Empty or all zero at the first step.
  std::span<const float> attention;
  LmState history;
};

// Scores the next word of a neural decoder with SMT features (Wang et al. 2017, Eq. 7 and 9).
class Recommender {
 public:
  // Row f of `candidates` lists the translations of source word f, and `scores` has four values
  // for each. The language model reads every id from `lm_size` up as UNK.
  Recommender(Sentences candidates, std::span<const float> scores, const NgramModel& lm,
              WordId lm_size, const AdviceFeatures& weights)
      : candidates_(candidates), scores_(scores), lm_(lm), lm_size_(lm_size), weights_(weights) {
    require(scores.size() == kTranslationScores * candidates.values.size());
  }

  // The language model's state after the words of a partial translation.
  LmState read(std::span<const WordId> words) const;

  // The `limit` best recommendations for the uncovered source words, best first.
  std::vector<Recommendation> recommend(const AdviceContext& context, std::size_t limit) const;

  // The recommendations before each word of a reference translation, keeping coverage as a
  // search would. `attention` has one row of source.size() weights for each step.
  std::vector<std::vector<Recommendation>> follow(std::span<const WordId> source,
                                                  std::span<const WordId> target,
                                                  std::span<const float> attention,
                                                  std::size_t limit) const;

 private:
  WordId capped(WordId word) const { return word < lm_size_ ? word : kUnk; }

  Sentences candidates_;
  std::span<const float> scores_;
  const NgramModel& lm_;
  WordId lm_size_;
  AdviceFeatures weights_;
};

}  // namespace jethro
