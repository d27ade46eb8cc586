#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "common/ids.h"
#include "common/interruption.h"

namespace jethro::alignment {

// Words of up to 64 bytes.
using Spellings = Ragged<std::uint8_t>;

// The length of the longest common subsequence of each pair of words, by the bit-parallel
// algorithm of Crochemore et al. (2001). It is fastest when equal source words are together.
inline std::vector<std::uint8_t> common_letters(Spellings source_spellings,
                                                Spellings target_spellings,
                                                std::span<const WordId> source,
                                                std::span<const WordId> target) {
  std::vector<std::uint8_t> lengths(source.size());
  std::array<std::uint64_t, 256> places{};  // of each letter in the source word
  for (std::size_t i = 0; i < source.size(); ++i) {
    Interruption::check_at(i);
    if (i == 0 || source[i] != source[i - 1]) {
      places.fill(0);
      int place = 0;
      for (const std::uint8_t letter : source_spellings[source[i]]) {
        places[letter] |= std::uint64_t{1} << place++;
      }
    }
    std::uint64_t unmatched = ~std::uint64_t{0};
    for (const std::uint8_t letter : target_spellings[target[i]]) {
      const std::uint64_t matches = unmatched & places[letter];
      unmatched = (unmatched + matches) | (unmatched - matches);
    }
    lengths[i] = static_cast<std::uint8_t>(std::popcount(~unmatched));
  }
  return lengths;
}

}  // namespace jethro::alignment
