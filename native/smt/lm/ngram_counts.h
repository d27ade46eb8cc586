#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "common/hash_index.h"
#include "common/ids.h"

namespace jethro {

// A Kneser-Ney model that gains and loses sentences in any order. Its lowest order leans on another
// model's probability. Words and contexts are known by a hash of 64 bits.
class NgramCounts {
 public:
  NgramCounts(int order, float discount) : order_(order), discount_(discount) {}

  // `change` is 1, or -1 for sentences that were added before.
  void count(Sentences sentences, int change);

  // `history` is latest first.
  float probability(std::span<const WordId> history, WordId word, float prior) const {
    std::uint64_t context = kNoWords;
    for (std::size_t length = 0;; ++length) {
      const Tally held = find(context);
      if (held.count == 0) return prior;
      const float kept = std::max(find(followed(context, word)).count - discount_, 0.0F);
      prior = (kept + discount_ * held.followers * prior) / held.count;
      if (length == history.size()) return prior;
      context = preceded(context, history[length]);
    }
  }

 private:
  static constexpr std::uint64_t kNoWords = 0;

  // Of an n-gram, or of all those with one context.
  struct Tally {
    std::uint64_t key = 0;
    std::int32_t count = 0, followers = 0;
  };

  static std::uint64_t preceded(std::uint64_t context, WordId word) {
    return hash_with(context, std::uint64_t{2} * word);
  }
  static std::uint64_t followed(std::uint64_t context, WordId word) {
    return hash_with(context, std::uint64_t{2} * word + 1);
  }

  Tally find(std::uint64_t key) const {
    const int id = index_.find(key, [&](int known) { return tallies_[known].key == key; });
    return id == HashIndex::kAbsent ? Tally{} : tallies_[id];
  }

  Tally& at(std::uint64_t key);

  int order_;
  float discount_;
  std::vector<Tally> tallies_;
  HashIndex index_;
};

}  // namespace jethro
