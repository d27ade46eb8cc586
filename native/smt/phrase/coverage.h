#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "common/hash_index.h"
#include "smt/search/matches.h"

namespace jethro::phrase {

// The source positions that have been translated.
class Coverage {
 public:
  Coverage with(Span span) const {
    Coverage wider = *this;
    for (int i = span.begin; i < span.end; ++i) {
      wider.blocks_[i / kBits] |= std::uint64_t{1} << (i % kBits);
    }
    return wider;
  }

  // The first run of untranslated words at or after `from`. It is empty if there is none.
  Span next_gap(int from, int length) const {
    const int begin = find(false, from, length);
    return {begin, find(true, begin, length)};
  }

  bool operator==(const Coverage&) const = default;

  std::uint64_t hash() const {
    std::uint64_t seed = 0;
    for (const std::uint64_t block : blocks_) seed = hash_with(seed, block);
    return seed;
  }

 private:
  static constexpr int kBits = 64;

  int find(bool covered, int from, int length) const {
    for (; from < length; from += kBits - from % kBits) {
      const std::uint64_t block = blocks_[from / kBits];
      const std::uint64_t ahead = (covered ? block : ~block) >> (from % kBits);
      if (ahead != 0) return std::min(from + std::countr_zero(ahead), length);
    }
    return length;
  }

  std::array<std::uint64_t, kMaxSourceWords / kBits> blocks_{};
};

}  // namespace jethro::phrase
